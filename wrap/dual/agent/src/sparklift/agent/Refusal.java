package sparklift.agent;

/** Stops an action that could reach production. It is journaled and logged first, since the job may catch it. */
final class Refusal extends SecurityException {
  private static final long serialVersionUID = 1;

  Refusal(String action) {
    super("sparklift refused this in an isolated run: " + action);
    if (Journal.writeOnce("refused", action)) {
      printStackTrace();
    }
  }

  /** A refusal that the entry of the job's allow list would lift. */
  Refusal(String action, String entry) {
    this(action + " (allow: \"" + entry + "\")");
  }
}
