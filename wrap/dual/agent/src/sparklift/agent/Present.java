package sparklift.agent;

import org.apache.spark.scheduler.SparkListener;

/** Named in spark.extraListeners, so that a driver whose launcher dropped the agent cannot start a context. */
public final class Present extends SparkListener {}
