package sparklift.agent;

import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;

/**
 * Refuses what goes round Hadoop: writes with java.io and NIO, subprocesses, and connections.
 *
 * <p>The JDK asks here through its {@link JdkGuards}.
 */
public final class Sandbox {
  /** --packages fills Ivy's cache, which holds no data. */
  static final String[] IVY = {"org.apache.ivy.", "org.apache.spark.deploy.SparkSubmitUtils", "org.apache.spark.util.MavenUtils"};

  /** A connection made anywhere beneath these serves Hadoop or the metastore, whose writes are isolated. */
  private static final String[] STORAGE_CLIENTS = {
    "org.apache.hadoop.fs.", "org.apache.hadoop.hdfs.", "org.apache.hadoop.ipc.", "org.apache.hadoop.crypto.",
    "org.apache.hadoop.yarn.client.", "org.apache.hadoop.hive.metastore.HiveMetaStoreClient", "sun.security.krb5.",
    "org.apache.spark.deploy.security.", "sparklift.agent.OverlayFileSystem", "sparklift.agent.Staging",
    "sparklift.agent.S3Request"
  };

  /** These also call the job's code, so only the connections that they make themselves are Spark's. */
  private static final String[] SPARK_CLIENTS = {
    "org.apache.spark.api.python.", "org.apache.spark.util.Utils", "org.apache.spark.network.", "org.apache.hadoop.net.",
    "py4j.Callback", "py4j.ClientServerConnection", "py4j.PythonClient"
  };

  /** The codecs, transports and numerics that Spark and Hadoop load, under any shading. */
  private static final String BUNDLED_NATIVE_CODE =
      ".*(xerial\\.snappy|luben\\.zstd|jpountz|io\\.netty|apache\\.hadoop|fusesource|rocksdb|netlib|fommil|commons\\.crypto|apache\\.arrow|wildfly\\.openssl|conscrypt).*";

  private Sandbox() {}

  /** Netty's native transports connect without asking the JDK. */
  public static void connectThroughNetty(Call call) {
    Object address = call.args[1];
    if (address instanceof InetSocketAddress) {
      checkConnect(address);
    } else if (!address.getClass().getName().endsWith(".LocalAddress")) { // which is within this JVM
      checkConnect(address.toString(), 0);
    }
  }

  /** A job that ends its own earlier instance would end production's. */
  public static void killingApplication(Call call) {
    if (!Callers.startsWithAny(Callers.of("org.apache.hadoop.yarn.client."), "org.apache.spark.deploy.yarn.", "sparklift.agent.YarnApplication")) {
      throw new Refusal("killing an application on YARN");
    }
  }

  static void checkWrite(File file) {
    if (!Scratch.isOwnTarget(file) && !Callers.include(IVY) && !Scratch.admitWrite(file)) {
      throw refusedWrite(file);
    }
  }

  static void checkDelete(File file) {
    if (!Scratch.admitRemoval(file) && !Callers.include(IVY)) {
      throw refusedWrite(file);
    }
  }

  private static Refusal refusedWrite(File file) {
    return new Refusal("a write to " + file.getAbsolutePath() + " that cannot be staged");
  }

  static void checkLink(String library) {
    for (StackTraceElement frame : Callers.fromGuarded()) {
      String loader = frame.getClassName();
      if (!loader.matches("java\\.lang\\.(Runtime|System|reflect\\..*)|.*\\.reflect\\..*Accessor.*")) {
        boolean isJdks = Callers.isJdk(loader) && !loader.startsWith("com.sun.jna.");
        if (isJdks || loader.matches(BUNDLED_NATIVE_CODE) || Databases.isAllowedDriverCalling()) {
          return;
        }
        String action = "the native library " + new File(library).getName();
        Allowed allowed = Allowed.find(Sandbox::isCalling);
        if (allowed == null) {
          throw new Refusal(action + " of " + loader);
        }
        allowed.journal("unseen", action);
        return;
      }
    }
  }

  static void checkConnect(Object address) {
    if (address instanceof InetSocketAddress) { // the JDK rejects any other
      InetSocketAddress remote = (InetSocketAddress) address;
      checkConnect(remote.isUnresolved() ? remote.getHostString() : remote.getAddress().getHostAddress(), remote.getPort());
    }
  }

  static void checkConnect(String host, int port) {
    if (Callers.include(STORAGE_CLIENTS) || Callers.include(IVY) || Databases.isDriverCalling()) {
      return;
    }
    if (Gateway.isAt(host, port) || Callers.include(AwsSdks.CREDENTIAL_SOURCES) || KafkaSource.isConnecting() || Pods.isSchedulerConnecting(host, port)) {
      return;
    }
    String caller = Callers.nearest();
    // Spark's transport and S3A's transfers connect on threads of their own, with none of their frames on the stack.
    String thread = Thread.currentThread().getName();
    if (Callers.startsWithAny(caller, SPARK_CLIENTS) || (caller.startsWith("io.netty.") && thread.matches("(rpc|shuffle|files)-client-.*")) || thread.startsWith("s3a-")) {
      return;
    }
    // What the JVM sends is out of sight, so a plain entry, whose connections may only read, is not enough.
    String action = "a connection to " + host + ":" + port;
    Allowed allowed = Allowed.find(name -> isCalling(name) || namesAddress(name, host, port));
    if (allowed == null || !allowed.isTrusted) {
      throw new Refusal(allowed == null ? action : action + " from the JVM, which cannot be kept to reading");
    }
    allowed.journal("unseen", action);
  }

  /** The JDK names a host by its address once it has looked it up. */
  static boolean namesAddress(String entry, String host, int port) {
    if (!entry.endsWith(":" + port) || entry.contains("/")) {
      return false;
    }
    String name = entry.substring(0, entry.lastIndexOf(':'));
    try {
      return name.equals(host) || Arrays.stream(InetAddress.getAllByName(name)).anyMatch(address -> address.getHostAddress().equals(host));
    } catch (UnknownHostException unknown) {
      return false;
    }
  }

  private static boolean isCalling(String classOrPackage) {
    return Callers.frames().stream().anyMatch(frame -> Allowed.holds(classOrPackage, frame.getClassName()));
  }
}
