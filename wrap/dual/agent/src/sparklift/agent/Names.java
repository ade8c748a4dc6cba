package sparklift.agent;

import java.net.URI;
import java.util.Locale;
import org.apache.hadoop.fs.Path;

/** The one name of a file in journals: scheme://authority/path, unescaped, without credentials or a default port. */
final class Names {
  private Names() {}

  /** Names a path that has a scheme. */
  static String of(Path qualified) {
    URI uri = qualified.toUri();
    return of(uri, uri.getPath());
  }

  /** Names an absolute path on a file system. */
  static String of(URI fileSystem, String path) {
    String scheme = fileSystem.getScheme().toLowerCase(Locale.ROOT);
    String authority = fileSystem.getAuthority() == null || scheme.equals("file") ? "" : fileSystem.getAuthority();
    if (authority.indexOf(':') >= 0 && authority.indexOf(':') < authority.lastIndexOf('@')) { // key:secret@bucket, but not Azure's container@account
      authority = authority.substring(authority.lastIndexOf('@') + 1);
    }
    if (scheme.equals("hdfs") && authority.endsWith(":8020")) {
      authority = authority.substring(0, authority.lastIndexOf(':'));
    }
    return scheme + "://" + authority + (path.endsWith("/") ? path.substring(0, path.length() - 1) : path);
  }
}
