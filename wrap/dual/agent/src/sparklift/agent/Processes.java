package sparklift.agent;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The subprocesses that Spark and Hadoop need. The {@link Sandbox} refuses every other. */
public final class Processes {
  /** Programs that change nothing, whatever their arguments. */
  private static final List<String> HARMLESS = Arrays.asList("uname getconf id whoami groups nproc ls stat readlink df du".split(" "));

  /** Programs that change only the files that they are given. */
  private static final List<String> FILE_TOOLS = Arrays.asList("chmod", "chown", "chgrp", "rm", "ln");

  /** What Hadoop's Shell asks bash and setsid. */
  private static final String PROBES = "setsid bash -c echo \\$\\$|bash -c (echo 1000|ulimit .*|id -\\w+ [\\w.@'$ ;&-]+|groups[\\w.@ -]*)";

  private static final ThreadLocal<Boolean> APPROVED = ThreadLocal.withInitial(() -> false);
  private static File pythonGuard;

  private Processes() {}

  static void check(String program) {
    String name = new File(program).getName();
    if (APPROVED.get() || HARMLESS.contains(name)) {
      return;
    }
    Allowed allowed = Allowed.find(("program:" + name)::equals);
    if (allowed == null) {
      throw new Refusal("a subprocess, " + name);
    }
    allowed.journal("unseen", "the program " + name);
  }

  public static Process startTool(ProcessBuilder builder) throws IOException {
    List<String> command = builder.command();
    if (Callers.include("org.apache.hadoop.security.UserGroupInformation") && command.get(0).endsWith("kinit")) {
      throw new IOException("an isolated run leaves the ticket cache as it is"); // Hadoop warns, and goes on with its ticket
    }
    boolean unpacksArchive = Callers.of("org.apache.hadoop.fs.FileUtil").startsWith("org.apache.spark.util.Utils");
    if (FILE_TOOLS.contains(command.get(0)) ? touchesOnlyScratch(command) : unpacksArchive || String.join(" ", command).matches(PROBES)) {
      return start(builder);
    }
    return builder.start();
  }

  /** Hadoop and Spark give these tools one file, last. */
  private static boolean touchesOnlyScratch(List<String> command) {
    File file = new File(command.get(command.size() - 1));
    if (command.get(0).equals("ln") && !command.contains("-s")) {
      return false;
    }
    return command.get(0).equals("rm") ? Scratch.admitRemoval(file) : Scratch.admitWrite(file);
  }

  /** The executors of a local-cluster master, which get the agent like any other. */
  public static Process startExecutor(ProcessBuilder builder) throws IOException {
    return start(builder);
  }

  /** Spark joins the script's warnings and logs to what it prints. */
  public static Process startPythonDriver(ProcessBuilder builder) throws IOException {
    ProcessBuilder.Redirect log = Options.isRemoteDriver() ? ProcessBuilder.Redirect.appendTo(RemoteDriver.logFile()) : ProcessBuilder.Redirect.INHERIT;
    return startPython(builder.redirectErrorStream(false).redirectError(log));
  }

  /** Runs the driver's script, or a worker, under the Python guard. */
  public static Process startPython(ProcessBuilder builder) throws IOException {
    List<String> command = new ArrayList<>(builder.command());
    command.add(1, pythonGuard().getPath());
    Map<String, String> environment = builder.environment();
    environment.put("TMPDIR", Scratch.dir().getPath());
    environment.put("PYTHONDONTWRITEBYTECODE", "1");
    environment.put("SPARKLIFT_JOURNAL", Journal.file().getPath());
    environment.put("SPARKLIFT_WRITABLE", String.join("\n", Scratch.ownFolders()));
    environment.put("SPARKLIFT_ALLOWED", Allowed.ALL.stream().map(allowed -> allowed.entry).collect(Collectors.joining("\n")));
    boolean stagesData = Options.get("staging").startsWith("file:");
    if (stagesData) {
      Staging.get(); // from now on Hadoop must look for what Python has changed
      Removals.shared = true;
    }
    String privateFolder = new File(Scratch.dir(), "sparklift-logs").getPath();
    environment.put("SPARKLIFT_STAGING", stagesData ? Options.get("staging").substring("file://".length()) : privateFolder);
    environment.put("SPARKLIFT_STAGES_DATA", String.valueOf(stagesData));
    environment.put("SPARKLIFT_GATEWAY", Gateway.url(""));
    environment.put("SPARKLIFT_SCRATCH", Scratch.dir().getPath());
    environment.put("SPARKLIFT_MAX_COPY", Options.get("max_copy"));
    return start(builder.command(command));
  }

  private static synchronized File pythonGuard() throws IOException {
    if (pythonGuard == null) {
      Path folder = Files.createTempDirectory(Scratch.dir().toPath(), "guard");
      for (String module : new String[] {
        "sparklift_guard.py", "sparklift_overlay.py", "sparklift_commands.py", "sparklift_boto.py", "sparklift_http.py",
        "sparklift_start.py", "sparklift_python2.py", "sparklift_backport.py", "sparklift_sites.py", "sparklift_arrow.py",
        "sparklift_sqlite.py"
      }) {
        try (InputStream source = Processes.class.getResourceAsStream(module)) {
          Files.copy(source, folder.resolve(module));
        }
      }
      pythonGuard = folder.resolve("sparklift_start.py").toFile();
    }
    return pythonGuard;
  }

  static Process start(ProcessBuilder builder) throws IOException {
    APPROVED.set(true);
    try {
      return builder.start();
    } finally {
      APPROVED.set(false);
    }
  }
}
