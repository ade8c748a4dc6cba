package sparklift.agent;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Set;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** Sends the path of each usual call of java.io and NIO through {@link JavaFiles}. It adds no branch and no variable. */
final class FileCalls extends MethodVisitor {
  private static final String FILE_UTILS = "org/apache/commons/io/FileUtils\\.";
  private static final String WRITES = "java/io/(FileOutputStream|FileWriter|PrintWriter|PrintStream)\\.<init>|"
      + "java/nio/file/Files\\.(writeString|newBufferedWriter|newOutputStream)|java/io/File\\.createNewFile|"
      + FILE_UTILS + "(write|writeStringToFile|writeLines|writeByteArrayToFile|openOutputStream|touch)|"
      + "com/fasterxml/jackson/databind/Object(Mapper|Writer)\\.writeValue";
  private static final String READS = "java/io/(FileInputStream|FileReader)\\.<init>|"
      + "java/io/File\\.(length|lastModified|canRead)|"
      + "java/nio/file/Files\\.(read(AllBytes|AllLines|String)|lines|newBufferedReader|newInputStream|exists|notExists|size|"
      + "isDirectory|isRegularFile|isReadable|getLastModifiedTime)|scala/io/Source\\$\\.fromFile|"
      + FILE_UTILS + "(readFileToString|readFileToByteArray|readLines|openInputStream)";
  private static final String LOGS = "java/util/logging/FileHandler\\.<init>";
  private static final String[] OWNERS = {
    "java/io/", "java/nio/", "java/util/logging/", "scala/io/", "org/apache/commons/io/", "com/fasterxml/jackson/databind/"
  };
  private static final String PATH_TYPES = "L(java/lang/String|java/io/File|java/nio/file/Path);";

  /** These keep their own files, or are the overlay's way to production. */
  private static final String[] PLATFORM = {
    "org/apache/spark/", "org/apache/hadoop/", "org/apache/hive/", "org/apache/derby/", "org/datanucleus/", "org/apache/commons/", "scala/"
  };

  private static final Mention[] MENTIONS = {
    new Mention("java/io/File"), new Mention("java/io/Print"), new Mention("java/nio/file/Files"), new Mention("scala/io/Source"),
    new Mention("logging/FileHandler")
  };

  private static final String REPLACED_OWNERS = "java/io/File|java/nio/file/Files|org/apache/commons/io/FileUtils";

  /** The name and descriptor of each method of {@link JavaFolders}, which takes the place of its namesake. */
  private static final Set<String> REPLACED = new HashSet<>();

  static {
    for (Method method : JavaFolders.class.getDeclaredMethods()) {
      if (Modifier.isPublic(method.getModifiers())) {
        REPLACED.add(method.getName() + Type.getMethodDescriptor(method));
      }
    }
  }

  private FileCalls(MethodVisitor next) {
    super(Patcher.API, next);
  }

  static ClassVisitor in(ClassVisitor next) {
    return new ClassVisitor(Patcher.API, next) {
      @Override
      public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] exceptions) {
        return new FileCalls(super.visitMethod(access, name, descriptor, signature, exceptions));
      }
    };
  }

  /** Whether a class may make such a call. */
  static boolean areIn(byte[] classFile) {
    for (Mention mention : MENTIONS) {
      if (mention.isIn(classFile)) {
        return true;
      }
    }
    return false;
  }

  /** Jobs delete and list folders through these. */
  static boolean isScalasPath(String className) {
    return className.startsWith("scala/reflect/io/") && className.matches(".*/(Path|Directory)\\b.*");
  }

  static boolean isJobs(ClassLoader loader, String className) {
    return !isPlatformLoader(loader) && !Callers.startsWithAny(className, PLATFORM);
  }

  private static boolean isPlatformLoader(ClassLoader loader) {
    for (ClassLoader each = ClassLoader.getSystemClassLoader(); each != null; each = each.getParent()) {
      if (each == loader) {
        return true;
      }
    }
    return loader.getClass().getName().startsWith("org.apache.spark.sql.hive.");
  }

  @Override
  public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
    if (!Callers.startsWithAny(owner, OWNERS)) {
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      return;
    }
    String asStatic = asStatic(opcode == Opcodes.INVOKESTATIC, owner, descriptor);
    if (opcode != Opcodes.INVOKESPECIAL && owner.matches(REPLACED_OWNERS) && REPLACED.contains(name + asStatic)) {
      super.visitMethodInsn(Opcodes.INVOKESTATIC, Type.getInternalName(JavaFolders.class), name, asStatic, false);
      return;
    }
    String hook = hookOf(owner, name);
    if (hook != null) {
      Type[] operands = owner.equals("java/io/File") ? new Type[] {Type.getObjectType(owner)} : Type.getArgumentTypes(descriptor);
      if (operands.length > 0 && operands.length <= 4 && operands[0].getDescriptor().matches(PATH_TYPES)) {
        turn(hook, operands[0].getDescriptor(), operands.length - 1);
      }
    }
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
  }

  /** A method reference, such as File::delete, is called by a class that no agent sees. */
  @Override
  public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
    Object[] replaced = arguments.clone();
    boolean isPlainLambda = bootstrap.getName().equals("metafactory"); // one that is serializable checks its target
    if (isPlainLambda && arguments[1] instanceof Handle) {
      Handle target = (Handle) arguments[1];
      String asStatic = asStatic(target.getTag() == Opcodes.H_INVOKESTATIC, target.getOwner(), target.getDesc());
      if (target.getOwner().matches(REPLACED_OWNERS) && REPLACED.contains(target.getName() + asStatic)) {
        replaced[1] = staticHandle(target.getName(), asStatic);
      }
    }
    super.visitInvokeDynamicInsn(name, descriptor, bootstrap, replaced);
  }

  private static Handle staticHandle(String name, String descriptor) {
    return new Handle(Opcodes.H_INVOKESTATIC, Type.getInternalName(JavaFolders.class), name, descriptor);
  }

  private static String asStatic(boolean isStatic, String owner, String descriptor) {
    return isStatic ? descriptor : "(L" + owner + ";" + descriptor.substring(1);
  }

  private static String hookOf(String owner, String name) {
    String method = owner + "." + name;
    if (method.matches(LOGS)) {
      return "toLog";
    }
    return method.matches(WRITES) ? "toWrite" : method.matches(READS) ? "toRead" : null;
  }

  /** Replaces the path that lies beneath so many operands, each of one word. */
  private void turn(String hook, String type, int depth) {
    int[][] raise = {{}, {Opcodes.SWAP}, {Opcodes.DUP2_X1, Opcodes.POP2}, {Opcodes.DUP2_X2, Opcodes.POP2, Opcodes.SWAP}};
    int[][] lower = {{}, {Opcodes.SWAP}, {Opcodes.DUP_X2, Opcodes.POP}, {Opcodes.SWAP, Opcodes.DUP2_X2, Opcodes.POP2}};
    for (int instruction : raise[depth]) {
      super.visitInsn(instruction);
    }
    super.visitMethodInsn(Opcodes.INVOKESTATIC, "sparklift/agent/JavaFiles", hook, "(Ljava/lang/Object;)Ljava/lang/Object;", false);
    super.visitTypeInsn(Opcodes.CHECKCAST, Type.getType(type).getInternalName());
    for (int instruction : lower[depth]) {
      super.visitInsn(instruction);
    }
  }
}
