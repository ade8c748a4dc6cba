package sparklift.agent;

import static sparklift.agent.Patch.When.BEFORE;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkConf;

/** What an isolated JVM needs on Kubernetes: its scheduler may reach the API server, and its working folder must be its own. */
public final class Pods {
  private static final String[] SCHEDULER = {"org.apache.spark.deploy.k8s.", "org.apache.spark.scheduler.cluster.k8s.", "sparklift.agent.KubernetesApi"};
  private static final String[] TRANSPORTS = {"io.fabric8.", "okhttp3.", "okio.", "io.vertx.", "io.netty."};
  private static final int DNS_PORT = 53;

  private static volatile URI apiServer;
  private static boolean isDelivered;

  private Pods() {}

  static boolean areInUse() {
    return Options.get("master").startsWith("k8s://");
  }

  static List<Patch> patches() {
    List<Patch> patches = new ArrayList<>();
    patches.add(new Patch(BEFORE, KubernetesApi.FACTORY, "createKubernetesClient", "Pods.schedulerConnecting"));
    patches.add(new Patch(BEFORE, "io.fabric8.kubernetes.client.KubernetesClientBuilder", "build", "Pods.clientStarting"));
    patches.add(new Patch(BEFORE, "io.fabric8.kubernetes.client.DefaultKubernetesClient", "<init>", "Pods.clientStarting"));
    return patches;
  }

  public static void schedulerConnecting(Call call) {
    apiServer = URI.create((String) call.args[0]);
  }

  /** Its connections could not be told from the scheduler's. */
  public static void clientStarting(Call call) {
    if (!Callers.include(SCHEDULER)) {
      throw new Refusal("a Kubernetes client of the job's own");
    }
  }

  /** The client connects, and may look names up, on threads of its own. */
  static boolean isSchedulerConnecting(String host, int port) {
    if (apiServer == null) {
      return false;
    }
    int apiPort = apiServer.getPort() >= 0 ? apiServer.getPort() : apiServer.getScheme().equals("http") ? 80 : 443;
    boolean isOnOwnThread = Callers.fromGuarded().stream().map(StackTraceElement::getClassName)
        .allMatch(name -> Callers.isJdk(name) || Callers.startsWithAny(name, TRANSPORTS));
    return Callers.include(SCHEDULER) || isOnOwnThread && (port == DNS_PORT || Sandbox.namesAddress(apiServer.getHost() + ":" + apiPort, host, port));
  }

  /** In client mode the driver itself does what {@link Submitter} does in cluster mode. */
  static synchronized void deliverAgent(SparkConf conf) throws Exception {
    if (isDelivered) {
      return;
    }
    KubernetesApi api = new KubernetesApi(conf, KubernetesApi.namespaceOf(conf), KubernetesApi.AS_DRIVER);
    api.deliverAgent();
    isDelivered = true;
    Agent.afterSpark(() -> {
      try {
        api.removeRun();
      } catch (Exception failure) {
        System.err.println("sparklift: a later run will remove this one's pods and Secret: " + failure);
      }
    });
  }

  /** Spark writes into the working folder, so the job may too. An image may have put that folder on production's volume, or around one. */
  static void requireOwnWorkingFolder() throws IOException {
    String volume = volumeSharedWith(System.getProperty("user.dir"));
    if (volume != null) {
      throw new IOException("the pod's working folder shares files with the volume at " + volume);
    }
  }

  /** The mount point of a lasting, writable volume that holds a folder or lies within it, or null. */
  static String volumeSharedWith(String path) throws IOException {
    String folder = new File(path).getCanonicalPath();
    String holder = null;
    for (String mount : Files.readAllLines(Paths.get("/proc/self/mountinfo"))) {
      String point = pointOf(mount);
      boolean isCloser = holder == null || point.length() >= pointOf(holder).length();
      if (Scratch.isInside(folder, point) && isCloser) {
        holder = mount;
      } else if ((folder.equals("/") || Scratch.isInside(point, folder)) && isLasting(mount)) {
        return point;
      }
    }
    return holder != null && isLasting(holder) ? pointOf(holder) : null;
  }

  // A line of mountinfo has the mounted folder's own path fourth, the mount point fifth, and then its options.

  private static String pointOf(String mount) {
    return mount.split(" ")[4];
  }

  private static boolean isLasting(String mount) {
    String[] fields = mount.split(" ");
    return fields[5].startsWith("rw") && !fields[3].contains("/kubernetes.io~empty-dir/") && !mount.contains(" - tmpfs ");
  }
}
