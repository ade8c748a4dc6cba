package sparklift.agent;

import java.util.Arrays;
import java.util.List;

/** Tells the guards whose code is asking. */
final class Callers {
  private static final String AGENT = "sparklift.agent.";

  private Callers() {}

  /** The stack from its innermost frame. */
  static List<StackTraceElement> frames() {
    return Arrays.asList(new Throwable().getStackTrace());
  }

  /** The stack from the patched method that has called the agent. */
  static List<StackTraceElement> fromGuarded() {
    List<StackTraceElement> stack = frames();
    int first = 0;
    while (first < stack.size() && stack.get(first).getClassName().startsWith(AGENT)) {
      first++;
    }
    return stack.subList(first, stack.size());
  }

  static boolean include(String... classPrefixes) {
    for (StackTraceElement frame : frames()) {
      if (startsWithAny(frame.getClassName(), classPrefixes)) {
        return true;
      }
    }
    return false;
  }

  /** The class that called into another, or "" if that one is not on the stack. */
  static String of(String className) {
    String caller = "";
    boolean isWithin = false;
    for (StackTraceElement frame : frames()) {
      boolean wasWithin = isWithin;
      isWithin = frame.getClassName().startsWith(className);
      if (wasWithin && !isWithin) {
        caller = frame.getClassName();
      }
    }
    return caller;
  }

  /** The innermost class that is not the JDK's, or "". */
  static String nearest() {
    for (StackTraceElement frame : fromGuarded()) {
      if (!isJdk(frame.getClassName())) {
        return frame.getClassName();
      }
    }
    return "";
  }

  static boolean isJdk(String className) {
    return startsWithAny(className, "java.", "javax.", "sun.", "jdk.", "com.sun.");
  }

  static boolean startsWithAny(String name, String... prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
