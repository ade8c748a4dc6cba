package sparklift.agent;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Keeps Hive's client from changing a metastore: a remote one gets an overlay, and an embedded one is copied. */
public final class Metastores {
  static final String URL = "javax.jdo.option.ConnectionURL";
  private static final String DERBY = "jdbc:derby:";
  private static final Map<String, String> COPIES = new HashMap<>();

  private Metastores() {}

  /** Spark loads Hive in a class loader of its own, which must see the hooks. */
  public static void shareAgent(Call call) {
    if (((String) call.args[0]).startsWith("sparklift.agent.")) {
      call.result = true;
    }
  }

  public static void connected(Call call) throws ReflectiveOperationException {
    Field client = Reflect.field(call.self, "client");
    Class<?> service = client.getType();
    Configuration conf = (Configuration) Reflect.field(call.self, "conf").get(call.self);
    MetastoreOverlay overlay = new MetastoreOverlay(client.get(call.self), PrivateMetastore.of(service.getClassLoader(), conf));
    client.set(call.self, Proxy.newProxyInstance(service.getClassLoader(), new Class<?>[] {service}, overlay));
  }

  /** Even reading a Derby database changes its files. Any other database is refused when Hive connects. */
  public static void embedding(Call call) throws IOException {
    Configuration conf = (Configuration) call.args[1];
    String url = conf.get(URL, "").trim();
    if (url.startsWith(DERBY) && !url.startsWith(DERBY + "//") && !url.startsWith(DERBY + "memory:") && !isPrivateCopy(url)) {
      conf.set(URL, copyOf(url));
    }
  }

  static synchronized boolean isPrivateCopy(String url) {
    return COPIES.containsValue(url);
  }

  private static synchronized String copyOf(String url) throws IOException {
    String name = url.substring(DERBY.length()).replaceFirst("^(?:directory:)?([^;]+).*|.*databaseName=([^;]*).*", "$1$2");
    File database = new File(name).isAbsolute() ? new File(name) : new File(System.getProperty("derby.system.home", "."), name);
    Path original = database.getCanonicalFile().toPath();
    if (!COPIES.containsKey(original.toString())) {
      Path copy = Files.createTempDirectory(Scratch.dir().toPath(), "metastore").resolve("db");
      if (Files.exists(original)) {
        try (Stream<Path> files = Files.walk(original)) {
          for (Path file : (Iterable<Path>) files::iterator) {
            if (!file.toString().endsWith(".lck")) {
              Files.copy(file, copy.resolve(original.relativize(file)));
            }
          }
        }
      }
      COPIES.put(original.toString(), DERBY + copy + (url.contains("create=true") ? ";create=true" : ""));
    }
    return COPIES.get(original.toString());
  }
}
