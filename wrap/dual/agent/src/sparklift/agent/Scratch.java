package sparklift.agent;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The local folders that an isolated JVM may write: its own, and those that the job's configuration allows. */
final class Scratch {
  private static final List<String> OWN = new CopyOnWriteArrayList<>();
  private static final List<String> WRITABLE = new CopyOnWriteArrayList<>();
  private static File dir;

  private Scratch() {}

  static void prepare() throws IOException {
    dir = new File(System.getProperty("java.io.tmpdir")).getCanonicalFile();
    Files.createDirectories(dir.toPath());
    System.setProperty("java.io.tmpdir", dir.getPath());
    System.setProperty("derby.stream.error.file", new File(dir, "derby.log").getPath());
    if (Options.driver) {
      own(Options.get("scratch"));
    } else {
      // The cluster manager makes each of these for this application alone.
      own(System.getProperty("user.dir"));
      for (String variable : new String[] {"SPARK_EXECUTOR_DIRS", "LOCAL_DIRS", "LOG_DIRS"}) {
        for (String folder : System.getenv().getOrDefault(variable, "").split("[,:]")) {
          own(folder);
        }
      }
    }
    if (Options.get("staging").startsWith("file:")) {
      own(Options.get("staging").substring("file://".length()));
    }
    for (String allowed : Options.ALLOWED) {
      if (allowed.startsWith("/")) {
        WRITABLE.add(new File(allowed).getCanonicalPath());
      }
    }
    if (!isOwn(dir.getPath())) {
      throw new IOException("java.io.tmpdir is not the run's scratch folder");
    }
  }

  private static void own(String folder) throws IOException {
    if (!folder.isEmpty()) {
      OWN.add(new File(folder).getAbsolutePath());
      OWN.add(new File(folder).getCanonicalPath());
      WRITABLE.add(new File(folder).getCanonicalPath());
    }
  }

  static File dir() {
    return dir;
  }

  static List<String> writableFolders() {
    return WRITABLE;
  }

  /** Whether a path is, by its name, in the run's own folders. */
  static boolean isOwn(String path) {
    return isInside(path, OWN);
  }

  /** Whether a write to the file lands in a writable folder, wherever links lead. */
  static boolean isWritable(File file) {
    try {
      String path = file.getCanonicalPath();
      // A link to a missing file stays unresolved, yet a write would create that file.
      return (isInside(path, WRITABLE) && !Files.isSymbolicLink(new File(path).toPath())) || isDevice(file.getPath());
    } catch (IOException | RuntimeException unresolvable) {
      return false;
    }
  }

  /** Whether the name itself is in a writable folder; removing a link leaves its target alone. */
  static boolean isRemovable(File file) {
    File parent = file.getAbsoluteFile().getParentFile();
    return (parent != null && !file.getName().equals("..") && isWritable(parent)) || (!Files.isSymbolicLink(file.toPath()) && isWritable(file));
  }

  private static boolean isDevice(String path) {
    return path.equals("/dev/null") || path.equals("/dev/stdout") || path.equals("/dev/stderr");
  }

  static boolean isInside(String path, String folder) {
    return path.startsWith(folder) && (path.length() == folder.length() || path.charAt(folder.length()) == '/');
  }

  private static boolean isInside(String path, List<String> folders) {
    for (String folder : folders) {
      if (isInside(path, folder)) {
        return true;
      }
    }
    return false;
  }
}
