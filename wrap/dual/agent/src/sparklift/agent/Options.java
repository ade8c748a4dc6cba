package sparklift.agent;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What sparklift tells the agent: lines of name=value, in Base64 so that no launcher's quoting touches them. */
final class Options {
  private static final Map<String, String> VALUES = new HashMap<>();

  /** False in production, which is only watched. */
  static boolean isolated;

  static boolean driver;

  /** What the job's configuration lets through: folders, JDBC URLs, programs and libraries. */
  static final List<String> ALLOWED = new ArrayList<>();

  private Options() {}

  static void parse(String encoded) {
    isolated = true; // until the options say otherwise
    for (String line : new String(Base64.getUrlDecoder().decode(encoded), StandardCharsets.UTF_8).split("\n")) {
      String[] pair = line.split("=", 2);
      if (pair[0].equals("allow")) {
        ALLOWED.add(pair[1]);
      } else {
        VALUES.put(pair[0], pair[1]);
      }
    }
    isolated = !get("role").equals("observer");
    driver = !get("role").equals("executor");
  }

  static String get(String name) {
    return VALUES.getOrDefault(name, "");
  }

  /** Whether the class or package, or one that holds it, is allowed. */
  static boolean allowsCode(String name) {
    for (String allowed : ALLOWED) {
      if (name.equals(allowed) || name.startsWith(allowed + ".") || name.startsWith(allowed + "$")) {
        return true;
      }
    }
    return false;
  }
}
