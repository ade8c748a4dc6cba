package sparklift.agent;

import java.io.File;
import java.io.FileFilter;
import java.io.FileNotFoundException;
import java.io.FilenameFilter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.FileVisitor;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The calls that list, remove, move or copy, on the {@link StagedTree}. In the job's classes, each public method takes the place of
 * its namesake in File, Files or Commons IO's FileUtils.
 */
public final class JavaFolders {
  private JavaFolders() {}

  private interface Change {
    void make() throws IOException;
  }

  private static boolean succeeds(Change change) {
    try {
      change.make();
      return true;
    } catch (IOException failure) {
      return false;
    }
  }

  private static boolean isStaged(Object... paths) {
    return Arrays.stream(paths).anyMatch(path -> JavaFiles.overlaid(path) != null);
  }

  /** A path may also lie in an archive. */
  private static boolean isOnDisk(Path path) {
    return path.getFileSystem() == new File("").toPath().getFileSystem();
  }

  private static boolean replaces(CopyOption[] options) {
    return Arrays.stream(options).anyMatch(option -> option == StandardCopyOption.REPLACE_EXISTING || option == StandardCopyOption.ATOMIC_MOVE);
  }

  // java.io.File

  public static boolean delete(File file) {
    return isStaged(file) ? succeeds(() -> StagedTree.delete(file)) : file.delete();
  }

  public static boolean mkdir(File folder) {
    return isStaged(folder) ? succeeds(() -> StagedTree.makeFolder(folder)) : folder.mkdir();
  }

  public static boolean mkdirs(File folder) throws IOException {
    return isStaged(folder) ? !exists(folder) && succeeds(() -> createDirectories(folder.toPath())) : folder.mkdirs();
  }

  public static boolean exists(File file) throws IOException {
    return StagedTree.seen(file).exists();
  }

  public static boolean isFile(File file) throws IOException {
    return StagedTree.seen(file).isFile();
  }

  public static boolean isDirectory(File file) throws IOException {
    return StagedTree.seen(file).isDirectory();
  }

  public static boolean renameTo(File source, File target) throws IOException {
    if (!isStaged(source, target)) {
      return source.renameTo(target);
    }
    File present = StagedTree.seen(target);
    boolean areOfOneKind = !present.exists() || present.isDirectory() == StagedTree.seen(source).isDirectory();
    return areOfOneKind && succeeds(() -> StagedTree.move(source, target, true));
  }

  public static String[] list(File folder) throws IOException {
    return isStaged(folder) ? StagedTree.list(folder) : folder.list();
  }

  public static String[] list(File folder, FilenameFilter filter) throws IOException {
    String[] names = list(folder);
    return names == null || filter == null ? names : Arrays.stream(names).filter(name -> filter.accept(folder, name)).toArray(String[]::new);
  }

  public static File[] listFiles(File folder) throws IOException {
    return listFiles(folder, (FilenameFilter) null);
  }

  public static File[] listFiles(File folder, FilenameFilter filter) throws IOException {
    String[] names = list(folder, filter);
    return names == null ? null : Arrays.stream(names).map(name -> new File(folder, name)).toArray(File[]::new);
  }

  public static File[] listFiles(File folder, FileFilter filter) throws IOException {
    return listFiles(folder, (parent, name) -> filter == null || filter.accept(new File(parent, name)));
  }

  public static File createTempFile(String prefix, String suffix, File folder) throws IOException {
    return isStaged(folder) ? createTempFile(folder.toPath(), prefix, suffix).toFile() : File.createTempFile(prefix, suffix, folder);
  }

  // java.nio.file.Files

  public static Path createTempFile(Path folder, String prefix, String suffix, FileAttribute<?>... attributes) throws IOException {
    if (!isStaged(folder)) {
      return Files.createTempFile(folder, prefix, suffix, attributes);
    }
    Path file = folder.resolve(Objects.toString(prefix, "") + UUID.randomUUID() + Objects.toString(suffix, ".tmp"));
    Files.createFile((Path) JavaFiles.toWrite(file), attributes);
    return file;
  }

  /** This and {@code write} return their path, which must be the job's and not staging's. */
  public static Path createFile(Path file, FileAttribute<?>... attributes) throws IOException {
    Files.createFile((Path) JavaFiles.toWrite(file), attributes);
    return file;
  }

  public static Path write(Path file, byte[] bytes, OpenOption... options) throws IOException {
    Files.write((Path) JavaFiles.toWrite(file), bytes, options);
    return file;
  }

  public static Path write(Path file, Iterable<? extends CharSequence> lines, OpenOption... options) throws IOException {
    return write(file, lines, StandardCharsets.UTF_8, options);
  }

  public static Path write(Path file, Iterable<? extends CharSequence> lines, Charset charset, OpenOption... options) throws IOException {
    Files.write((Path) JavaFiles.toWrite(file), lines, charset, options);
    return file;
  }

  public static Path createTempDirectory(Path folder, String prefix, FileAttribute<?>... attributes) throws IOException {
    if (!isStaged(folder)) {
      return Files.createTempDirectory(folder, prefix, attributes);
    }
    return createDirectory(folder.resolve(Objects.toString(prefix, "") + UUID.randomUUID()));
  }

  public static void delete(Path path) throws IOException {
    if (isStaged(path)) {
      StagedTree.delete(path.toFile());
    } else {
      Files.delete(path);
    }
  }

  public static boolean deleteIfExists(Path path) throws IOException {
    try {
      delete(path);
      return true;
    } catch (NoSuchFileException missing) {
      return false;
    }
  }

  public static Path createDirectory(Path folder, FileAttribute<?>... attributes) throws IOException {
    if (!isStaged(folder)) {
      return Files.createDirectory(folder, attributes);
    }
    StagedTree.makeFolder(folder.toFile());
    return folder;
  }

  public static Path createDirectories(Path folder, FileAttribute<?>... attributes) throws IOException {
    if (!isStaged(folder)) {
      return Files.createDirectories(folder, attributes);
    }
    if (!isDirectory(folder.toFile())) {
      createDirectories(folder.toAbsolutePath().normalize().getParent());
      try {
        StagedTree.makeFolder(folder.toFile());
      } catch (FileAlreadyExistsException madeMeanwhile) {
        if (!isDirectory(folder.toFile())) {
          throw madeMeanwhile;
        }
      }
    }
    return folder;
  }

  public static Path move(Path source, Path target, CopyOption... options) throws IOException {
    if (!isStaged(source, target) || !isOnDisk(source) || !isOnDisk(target)) {
      return Files.move(source, target, options);
    }
    StagedTree.move(source.toFile(), target.toFile(), replaces(options));
    return target;
  }

  public static Path copy(Path source, Path target, CopyOption... options) throws IOException {
    if (!isStaged(target) || !isOnDisk(source)) {
      return Files.copy((Path) JavaFiles.toRead(source), target, options);
    }
    StagedTree.copy(source.toFile(), target.toFile(), replaces(options));
    return target;
  }

  public static long copy(Path source, OutputStream out) throws IOException {
    return Files.copy((Path) JavaFiles.toRead(source), out);
  }

  public static long copy(InputStream in, Path target, CopyOption... options) throws IOException {
    if (isStaged(target)) {
      StagedTree.makeRoom(target.toFile(), replaces(options));
    }
    return Files.copy(in, (Path) JavaFiles.toWrite(target), options);
  }

  public static Stream<Path> list(Path folder) throws IOException {
    if (!isStaged(folder)) {
      return Files.list(folder);
    }
    String[] names = StagedTree.list(folder.toFile());
    if (names == null) {
      throw StagedTree.seen(folder.toFile()).exists() ? new NotDirectoryException(folder.toString()) : new NoSuchFileException(folder.toString());
    }
    return Arrays.stream(names).map(folder::resolve);
  }

  public static Stream<Path> walk(Path start, FileVisitOption... options) throws IOException {
    return walk(start, Integer.MAX_VALUE, options);
  }

  public static Stream<Path> walk(Path start, int depth, FileVisitOption... options) throws IOException {
    if (!isStaged(start)) {
      return Files.walk(start, depth, options);
    }
    if (!StagedTree.seen(start.toFile()).exists()) {
      throw new NoSuchFileException(start.toString());
    }
    List<Path> found = new ArrayList<>();
    addTree(found, start, depth, options.length > 0);
    return found.stream();
  }

  private static void addTree(List<Path> found, Path path, int depth, boolean followsLinks) throws IOException {
    found.add(path);
    boolean isEntered = depth > 0 && (followsLinks || !Files.isSymbolicLink(StagedTree.seen(path.toFile()).toPath()));
    String[] names = isEntered ? StagedTree.list(path.toFile()) : null;
    for (int i = 0; names != null && i < names.length; i++) {
      addTree(found, path.resolve(names[i]), depth - 1, followsLinks);
    }
  }

  public static Path walkFileTree(Path start, FileVisitor<? super Path> visitor) throws IOException {
    if (!isStaged(start)) {
      return Files.walkFileTree(start, visitor);
    }
    visit(start, visitor);
    return start;
  }

  private static FileVisitResult visit(Path path, FileVisitor<? super Path> visitor) throws IOException {
    BasicFileAttributes attributes;
    try {
      attributes = Files.readAttributes((Path) JavaFiles.toRead(path), BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    } catch (IOException failure) {
      return visitor.visitFileFailed(path, failure);
    }
    if (!attributes.isDirectory()) {
      return visitor.visitFile(path, attributes);
    }
    FileVisitResult result = visitor.preVisitDirectory(path, attributes);
    if (result != FileVisitResult.CONTINUE) {
      return result;
    }
    for (Iterator<Path> entries = list(path).iterator(); entries.hasNext() && result != FileVisitResult.SKIP_SIBLINGS; ) {
      result = visit(entries.next(), visitor);
      if (result == FileVisitResult.TERMINATE) {
        return result;
      }
    }
    return visitor.postVisitDirectory(path, null);
  }

  public static DirectoryStream<Path> newDirectoryStream(Path folder) throws IOException {
    return newDirectoryStream(folder, "*");
  }

  public static DirectoryStream<Path> newDirectoryStream(Path folder, String glob) throws IOException {
    if (!isStaged(folder)) {
      return Files.newDirectoryStream(folder, glob);
    }
    PathMatcher matcher = folder.getFileSystem().getPathMatcher("glob:" + glob);
    Stream<Path> entries = list(folder).filter(entry -> matcher.matches(entry.getFileName()));
    return new DirectoryStream<Path>() {
      @Override
      public Iterator<Path> iterator() {
        return entries.iterator();
      }

      @Override
      public void close() {}
    };
  }

  // org.apache.commons.io.FileUtils

  public static void deleteDirectory(File folder) throws IOException {
    if (StagedTree.seen(folder).exists()) {
      StagedTree.deleteChildren(folder);
      StagedTree.delete(folder);
    }
  }

  public static void forceMkdir(File folder) throws IOException {
    createDirectories(folder.toPath());
  }

  public static void cleanDirectory(File folder) throws IOException {
    StagedTree.deleteChildren(folder);
  }

  public static void forceDelete(File file) throws IOException {
    if (!StagedTree.seen(file).exists()) {
      throw new FileNotFoundException("File does not exist: " + file);
    }
    StagedTree.deleteTree(file);
  }

  public static boolean deleteQuietly(File file) {
    return file != null && succeeds(() -> StagedTree.deleteTree(file));
  }

  public static void copyFile(File source, File target) throws IOException {
    makeParents(target);
    StagedTree.copy(source, target, true);
  }

  public static void moveFile(File source, File target) throws IOException {
    makeParents(target);
    StagedTree.move(source, target, false);
  }

  public static void moveDirectory(File source, File target) throws IOException {
    moveFile(source, target);
  }

  private static void makeParents(File file) throws IOException {
    createDirectories(file.getAbsoluteFile().getParentFile().toPath());
  }
}
