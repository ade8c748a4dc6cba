package sparklift.agent;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.commons.GeneratorAdapter;
import sparklift.agent.JdkGuards.Guard;
import sparklift.agent.boot.Bridge;

/** Makes the JDK's own classes call their {@link JdkGuards}. A JDK that lacks a required method runs no job. */
final class JdkPatcher implements ClassFileTransformer {
  private static final String BRIDGE = "sparklift/agent/boot/Bridge";

  /** The guard's number, self, the array twice, an index, a long, and its box three times. */
  private static final int STACK_OF_CALL = 10;

  private final List<Guard> guards = JdkGuards.all();
  private final Set<Class<?>> owners = new HashSet<>();
  private final Set<Guard> applied = new HashSet<>();
  private Throwable failure;

  private JdkPatcher() {}

  static void install(Instrumentation instrumentation) throws Exception {
    instrumentation.appendToBootstrapClassLoaderSearch(bridgeJar());
    Modules.open(instrumentation, Class.forName(BRIDGE.replace('/', '.'), true, null), "sun.nio.fs");
    JdkPatcher patcher = new JdkPatcher();
    Dispatcher.serve(patcher.guards);
    JavaFiles.checkRead(""); // loading the class later would itself be a read
    patcher.applyAll(instrumentation);
  }

  private static JarFile bridgeJar() throws IOException {
    File file = File.createTempFile("bridge", ".jar", Scratch.dir());
    try (JarOutputStream jar = new JarOutputStream(new FileOutputStream(file));
        InputStream in = JdkPatcher.class.getResourceAsStream("/" + BRIDGE + ".class")) {
      jar.putNextEntry(new JarEntry(BRIDGE + ".class"));
      for (int oneByte = in.read(); oneByte >= 0; oneByte = in.read()) {
        jar.write(oneByte);
      }
    }
    return new JarFile(file);
  }

  private void applyAll(Instrumentation instrumentation) throws Exception {
    for (Guard guard : guards) {
      try {
        owners.add(Class.forName(guard.owner, false, null));
      } catch (ClassNotFoundException ofAnotherSystem) {
        continue; // a required one is missed below
      }
    }
    instrumentation.addTransformer(this, true); // it stays, or another agent's retransforming would undo it
    instrumentation.retransformClasses(owners.toArray(new Class<?>[0]));
    if (failure != null) {
      throw new IllegalStateException("this Java cannot be patched: " + failure);
    }
    for (Guard guard : guards) {
      if (guard.required && !applied.contains(guard)) {
        throw new IllegalStateException("this Java has a layout that the agent does not know: " + guard.owner + " lacks " + guard.method + "...");
      }
    }
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (redefined == null || !owners.contains(redefined)) {
      return null;
    }
    try {
      ClassReader reader = new ClassReader(bytes);
      ClassWriter writer = new ClassWriter(reader, 0); // it keeps the constants in place, which spares the JVM a slow merge
      reader.accept(new GuardedClass(writer, redefined.getName()), 0);
      return writer.toByteArray();
    } catch (Throwable trouble) {
      failure = trouble; // the JVM would swallow it
      return null;
    }
  }

  private final class GuardedClass extends ClassVisitor {
    private final String className;

    GuardedClass(ClassVisitor next, String className) {
      super(Patcher.API, next);
      this.className = className;
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
      for (Guard guard : guards) {
        if (guard.owner.equals(className) && (name + descriptor).startsWith(guard.method) && (access & Opcodes.ACC_BRIDGE) == 0) {
          return new GuardedMethod(method, guard, access, name, descriptor);
        }
      }
      return method;
    }
  }

  private final class GuardedMethod extends MethodVisitor {
    private final Guard guard;
    private final boolean isStatic;
    private final GeneratorAdapter code;

    GuardedMethod(MethodVisitor next, Guard guard, int access, String name, String descriptor) {
      super(Patcher.API, next);
      this.code = new GeneratorAdapter(next, access, name, descriptor);
      this.guard = guard;
      this.isStatic = (access & Opcodes.ACC_STATIC) != 0;
    }

    /** A native method has no code, and so stays missed. */
    @Override
    public void visitCode() {
      super.visitCode();
      code.push(guards.indexOf(guard));
      if (isStatic) {
        code.visitInsn(Opcodes.ACONST_NULL);
      } else {
        code.loadThis();
      }
      code.loadArgArray();
      code.visitMethodInsn(Opcodes.INVOKESTATIC, BRIDGE, "call", "(ILjava/lang/Object;[Ljava/lang/Object;)V", false);
      applied.add(guard);
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      super.visitMaxs(Math.max(maxStack, STACK_OF_CALL), maxLocals);
    }
  }

  /** A class of its own, so that nothing loads Bridge before it is on the boot class path. */
  private static final class Dispatcher extends Bridge {
    private final List<Guard> guards;

    private Dispatcher(List<Guard> guards) {
      this.guards = guards;
    }

    static void serve(List<Guard> guards) {
      Bridge.agent = new Dispatcher(guards);
    }

    @Override
    protected void check(int guard, Object self, Object[] args) {
      guards.get(guard).check.before(self, args);
    }
  }
}
