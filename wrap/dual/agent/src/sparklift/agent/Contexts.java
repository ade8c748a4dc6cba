package sparklift.agent;

import java.io.File;
import java.io.IOException;
import org.apache.spark.SparkConf;

/** Holds a SparkContext to what was submitted, whatever the job sets in code. */
public final class Contexts {
  private static final String EXECUTOR_OPTIONS = "spark.executor.extraJavaOptions";

  private Contexts() {}

  public static void starting(Call call) throws IOException {
    SparkConf conf = (SparkConf) call.args[0];
    String master = conf.get("spark.master", "");
    if (!master.matches("local(\\[.*\\])?")) {
      if (!master.equals(Options.get("master"))) {
        throw new Refusal("a master that the job sets in its code, for which no isolation was prepared");
      }
      Removals.shared = true;
      conf.set(EXECUTOR_OPTIONS, (conf.get(EXECUTOR_OPTIONS, "") + " " + Options.get("executor_options")).trim());
      if (master.equals("yarn")) {
        String files = conf.get("spark.yarn.dist.files", "");
        conf.set("spark.yarn.dist.files", (files.isEmpty() ? "" : files + ",") + Options.get("agent"));
        conf.set("spark.yarn.stagingDir", Options.get("staging") + "/yarn");
      }
      Staging.get();
    }
    conf.set("spark.eventLog.enabled", "false");
    conf.set("spark.driver.log.persistToDfs.enabled", "false");
    conf.remove("spark.driver.log.localDir");
    // Iceberg rejects a branch together with an id, and Spark 2's runtime knows only the id.
    if (!conf.contains("spark.wap.id") && !conf.contains("spark.wap.branch")) {
      conf.set(org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("2.") ? "spark.wap.id" : "spark.wap.branch", "sparklift_" + Staging.JVM.substring(0, 8));
    }
  }

  public static void taskEnding(Call call) throws IOException {
    Staging.get();
    Journal.ship();
  }

  /** Shuffle and cache files go to folders that are the run's own. */
  public static void localDirs(Call call) {
    for (String folder : (String[]) call.result) {
      if (!Scratch.isWritable(new File(folder))) {
        call.result = new String[] {Scratch.dir().getPath()};
      }
    }
  }

  /** The worker of a local-cluster master would write into the installation. */
  public static void workerDir(Call call) {
    call.result = new File(Scratch.dir(), "work");
  }
}
