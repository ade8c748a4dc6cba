package sparklift.agent;

import java.lang.instrument.ClassFileTransformer;
import java.lang.reflect.Field;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Applies {@link Patches} as classes load. */
final class Patcher implements ClassFileTransformer {
  /** The newest interface of the ASM in this JDK, since an older one rejects newer class files. */
  static final int API = newestApi();

  private final List<Patch> patches;

  /** The classes that a patch names in full. Every other class can have only those with a wildcard. */
  private final Set<String> owners = new HashSet<>();

  private final List<Patch> withWildcard = new ArrayList<>();

  Patcher(List<Patch> patches) {
    this.patches = patches;
    for (Patch patch : patches) {
      if (patch.hasWildcard()) {
        withWildcard.add(patch);
      } else {
        owners.add(patch.owner);
      }
    }
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (loader == null || name == null || name.startsWith("sparklift/") || name.startsWith("java")) {
      return null;
    }
    try {
      List<Patch> wanted = new ArrayList<>();
      boolean isJobs = Options.isolated && FileCalls.isJobs(loader, name);
      for (Patch patch : owners.contains(name) ? patches : withWildcard) {
        if (patch.appliesTo(name) && (isJobs || !patch.isForJob) && patch.isMentionedIn(bytes)) {
          wanted.add(patch);
        }
      }
      if (!Options.isolated) {
        // A hook that the class cannot see would break production.
        return wanted.isEmpty() || !descendsFromOurs(loader) ? null : rewrite(name, bytes, wanted, false);
      }
      wanted.removeIf(patch -> patch.isForJob && !descendsFromOurs(loader));
      boolean turnsPaths = (isJobs || FileCalls.isScalasPath(name)) && FileCalls.areIn(bytes) && descendsFromOurs(loader);
      return wanted.isEmpty() && !turnsPaths && !name.equals(Patches.TASK) ? null : rewrite(name, bytes, wanted, turnsPaths);
    } catch (Throwable trouble) {
      Agent.giveUp("the agent could not patch " + name + ": " + trouble); // or the JVM would load it as it is
      return null;
    }
  }

  /** Another agent may have started before this one. */
  void requireNoneMissed(Class<?>[] loaded) {
    for (Class<?> type : loaded) {
      if (type.getClassLoader() != null && owners.contains(type.getName().replace('.', '/'))) {
        throw new IllegalStateException(type.getName() + " was loaded too early to be patched");
      }
    }
  }

  private static boolean descendsFromOurs(ClassLoader loader) {
    try {
      return Class.forName(Call.class.getName(), false, loader) == Call.class;
    } catch (ClassNotFoundException hidden) {
      return false;
    }
  }

  private static byte[] rewrite(String className, byte[] bytes, List<Patch> wanted, boolean turnsPaths) {
    Set<Patch> applied = new HashSet<>();
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    reader.accept(new PatchedClass(turnsPaths ? FileCalls.in(writer) : writer, className, wanted, applied), 0);
    for (Patch patch : wanted) {
      if (Options.isolated && patch.required && !applied.contains(patch)) {
        Agent.giveUp("this Spark has a layout that the agent does not know: " + className + " lacks " + patch.method + "...");
      }
    }
    return writer.toByteArray();
  }

  private static int newestApi() {
    int api = Opcodes.ASM5;
    for (Field field : Opcodes.class.getFields()) {
      if (field.getName().matches("ASM\\d")) {
        api = Math.max(api, (field.getName().charAt(3) - '0') << 16);
      }
    }
    return api;
  }

  private static final class PatchedClass extends ClassVisitor {
    private final String className;
    private final List<Patch> wanted;
    private final Set<Patch> applied;

    PatchedClass(ClassVisitor next, String className, List<Patch> wanted, Set<Patch> applied) {
      super(API, next);
      this.className = className;
      this.wanted = wanted;
      this.applied = applied;
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
      if ((access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE | Opcodes.ACC_BRIDGE)) != 0) {
        return method;
      }
      for (Patch patch : wanted) {
        if (method != null && (patch.when == Patch.When.LAUNCH || (name + descriptor).startsWith(patch.method))) {
          PatchedMethod patched = new PatchedMethod(method, patch, access, name, descriptor, applied);
          method = patch.when == Patch.When.INSTEAD ? patched.replaceBody() : patched;
        }
      }
      return method;
    }

    /** The handshake: only a JVM with this run's agent can deserialize this run's tasks. */
    @Override
    public void visitEnd() {
      if (Options.isolated && className.equals(Patches.TASK)) {
        int constant = Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_FINAL;
        super.visitField(constant, "serialVersionUID", "J", null, (long) Options.get("staging").hashCode()).visitEnd();
      }
      super.visitEnd();
    }
  }
}
