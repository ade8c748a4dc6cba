package sparklift.agent;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import scala.Option;
import scala.Tuple2;

/** The hooks that also run in production. They only journal: none changes a result, logs, or lets an exception out. */
public final class Observer {
  /** Committers work in these, inside an output's folder. */
  private static final String[] TRANSIENT = {"/_temporary/", "/.spark-staging-", "/.hive-staging"};

  /** The options that change how a file reads. Others may hold secrets. */
  private static final String READ_OPTIONS = "header|sep|delimiter|quote|escape|encoding|charset|linesep";

  private interface Watch {
    void run() throws Exception;
  }

  private Observer() {}

  private static void safely(Call call, Watch watch) {
    try {
      watch.run();
    } catch (Throwable trouble) {
      Journal.write("trouble", "the agent could not follow " + call.method + ": " + trouble);
    }
  }

  public static void contextStarted(Call call) {
    safely(call, () -> {
      SparkContext context = (SparkContext) call.self;
      Journal.write("context");
      context.addSparkListener(new Costs());
    });
  }

  public static void checkpointing(Call call) {
    safely(call, () -> {
      Option<String> folder = ((SparkContext) call.self).getCheckpointDir();
      if (folder.isDefined()) {
        Journal.write("ignore", Names.of(new Path(folder.get())));
      }
    });
  }

  /** FileFormatWriter.write(session, plan, format, committer, output, conf, partitions, buckets, trackers, options). */
  public static void writingFiles(Call call) {
    safely(call, () -> {
      List<Object> event = new ArrayList<>();
      event.add("output");
      event.add(qualify((String) Reflect.get(call.args[4], "outputPath"), call.args[5]));
      event.add(Reflect.has(call.args[2], "shortName") ? Reflect.get(call.args[2], "shortName") : "");
      for (Object entry : Reflect.items(call.args[9])) {
        String option = ((Tuple2<?, ?>) entry)._1().toString().toLowerCase(Locale.ROOT);
        if (option.matches(READ_OPTIONS)) {
          event.add(option + "=" + ((Tuple2<?, ?>) entry)._2());
        }
      }
      Journal.write(event.toArray());
    });
  }

  /** Journals "catalog", an object, a property of it, and the property's new value. */
  public static void catalogChanged(Call call) {
    safely(call, () -> {
      Object[] args = call.args;
      String table = args.length > 1 ? args[0] + "." + args[1] : "";
      switch (call.method) {
        case "createDatabase":
          if (!Reflect.get(args[0], "name").equals("default")) { // every session makes sure of it
            Journal.write("catalog", Reflect.get(args[0], "name"), "state", "created");
          }
          break;
        case "dropDatabase":
          Journal.write("catalog", args[0], "state", "dropped");
          break;
        case "createTable":
          table = Reflect.get(args[0], "database") + "." + Reflect.get(args[0], "identifier", "table");
          Journal.write("catalog", table, "state", "created");
          Journal.write("catalog", table, "columns", Reflect.get(args[0], "schema", "catalogString"));
          Journal.write("catalog", table, "partitioned by", Reflect.items(Reflect.get(args[0], "partitionColumnNames")));
          break;
        case "dropTable":
          Journal.write("catalog", table, "state", "dropped");
          break;
        case "renameTable":
          Journal.write("catalog", table, "renamed", args[0] + "." + args[2]);
          break;
        case "alterTableDataSchema":
          Journal.write("catalog", table, "columns", Reflect.get(args[2], "catalogString"));
          break;
        case "loadPartition":
          Journal.write("catalog", table, partition(args[3]), "created");
          break;
        default:
          boolean created = call.method.equals("createPartitions");
          for (Object partition : Reflect.items(args[2])) {
            Journal.write("catalog", table, partition(created ? Reflect.get(partition, "spec") : partition), created ? "created" : "dropped");
          }
      }
    });
  }

  private static String partition(Object spec) throws Exception {
    TreeSet<String> values = new TreeSet<>();
    for (Object entry : Reflect.items(spec)) {
      values.add(((Tuple2<?, ?>) entry)._1().toString().toLowerCase(Locale.ROOT) + "=" + ((Tuple2<?, ?>) entry)._2());
    }
    return "partition " + String.join("/", values);
  }

  public static void icebergCommitted(Call call) {
    safely(call, () -> TableFormats.journalIcebergCommit(call));
  }

  /** Where production's driver writes. It shows the outputs that the candidate missed. */
  public static void fileChanged(Call call) {
    safely(call, () -> {
      if (Boolean.FALSE.equals(call.result)) {
        return;
      }
      String name = name(call.self, call.args[0]);
      if (call.method.equals("rename")) {
        String destination = name(call.self, call.args[1]);
        if (!isTransient(name)) {
          Journal.write("moved", name, destination);
          Journal.write("removed", name);
        }
        name = destination;
      }
      if (!isTransient(name) && !name.endsWith(".crc")) {
        Journal.writeOnce(call.method.equals("delete") ? "removed" : call.method.equals("mkdirs") ? "made" : "wrote", name);
      }
    });
  }

  static boolean isTransient(String name) {
    for (String folder : TRANSIENT) {
      if ((name + "/").contains(folder)) {
        return true;
      }
    }
    return false;
  }

  private static String name(Object files, Object path) {
    return Names.of(files instanceof FileSystem ? ((FileSystem) files).makeQualified((Path) path) : ((FileContext) files).makeQualified((Path) path));
  }

  static String qualify(String location, Object conf) throws IOException {
    Path path = new Path(location);
    if (path.toUri().getScheme() != null && (path.toUri().getAuthority() != null || location.startsWith("file:/"))) {
      return Names.of(path);
    }
    return name(path.getFileSystem(conf == null ? new Configuration() : (Configuration) conf), path);
  }
}
