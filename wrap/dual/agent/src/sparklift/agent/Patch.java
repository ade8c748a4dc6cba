package sparklift.agent;

/** Makes methods of Spark, Hadoop or Hive call a hook: a public static method of ours that takes a {@link Call}. */
final class Patch {
  enum When {
    BEFORE,
    /** Before, and the method then gets the arguments as the hook left them. */
    ARGUMENTS,
    /** On a normal return. */
    AFTER,
    INSTEAD,
    /** The class's calls of ProcessBuilder.start go through {@link Processes}. */
    LAUNCH
  }

  final When when;

  /** A class's internal name. A closing * takes in its companion and its closures, and an opening one its shaded copies. */
  final String owner;

  /** A name, and as much of the descriptor as tells overloads apart. */
  final String method;

  final String hookClass;
  final String hookMethod;

  /** Whether isolation needs the class to have the method. */
  boolean required = true;

  /** Whether it is only for the job's own classes. */
  boolean isForJob;

  /** What the class file must hold, besides its name, or null. */
  private Mention mention;

  Patch(When when, String owner, String method, String hook) {
    this.when = when;
    this.owner = owner.replace('.', '/');
    this.method = method.contains("(") ? method : method + "(";
    this.hookClass = "sparklift/agent/" + hook.substring(0, hook.indexOf('.'));
    this.hookMethod = hook.substring(hook.indexOf('.') + 1);
  }

  void onlyIfMentions(String text) {
    mention = new Mention(text);
    required = false;
  }

  boolean hasWildcard() {
    return owner.contains("*");
  }

  boolean appliesTo(String className) {
    int length = owner.length() - 1;
    if (owner.charAt(0) == '*') {
      return className.regionMatches(className.length() - length, owner, 1, length);
    }
    return owner.charAt(length) == '*' ? className.regionMatches(0, owner, 0, length) : className.equals(owner);
  }

  boolean isMentionedIn(byte[] classFile) {
    return mention == null || mention.isIn(classFile);
  }
}
