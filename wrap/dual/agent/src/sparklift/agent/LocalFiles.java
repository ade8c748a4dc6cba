package sparklift.agent;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The run's own local files. Hadoop's class starts chmod or ls for each file, or calls native code; this one uses NIO,
 * which is faster and which the {@link Sandbox} sees.
 */
final class LocalFiles extends RawLocalFileSystem {
  private static final String USER = System.getProperty("user.name");

  /** From the highest bit of a mode to the lowest. */
  private static final PosixFilePermission[] BITS = PosixFilePermission.values();

  private LocalFiles() {}

  static LocalFiles open() throws IOException {
    LocalFiles files = new LocalFiles();
    files.initialize(URI.create("file:///"), new Configuration(false));
    return files;
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    File file = pathToFile(path);
    PosixFileAttributes attributes;
    try {
      attributes = file.exists() ? Files.readAttributes(file.toPath(), PosixFileAttributes.class) : null;
    } catch (FileSystemException goneMeanwhile) {
      attributes = null;
    }
    if (attributes == null) {
      throw new FileNotFoundException("File " + path + " does not exist");
    }
    int mode = 0;
    for (PosixFilePermission bit : attributes.permissions()) {
      mode |= 0400 >> bit.ordinal();
    }
    return new FileStatus(attributes.size(), attributes.isDirectory(), 1, getDefaultBlockSize(path), attributes.lastModifiedTime().toMillis(),
        0, new FsPermission((short) mode), USER, USER, makeQualified(path));
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    File file = pathToFile(path);
    int mode = permission.toShort() | (file.isDirectory() ? 0700 : 0600); // or clean-up could not remove it
    Set<PosixFilePermission> bits = EnumSet.noneOf(PosixFilePermission.class);
    for (PosixFilePermission bit : BITS) {
      if ((mode & (0400 >> bit.ordinal())) != 0) {
        bits.add(bit);
      }
    }
    Files.setPosixFilePermissions(file.toPath(), bits);
  }
}
