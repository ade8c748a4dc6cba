package sparklift.agent;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A text to look for in class files. Spark loads over 10,000 of those as it starts, so this skips through them by Horspool's rule. */
final class Mention {
  private final byte[] text;

  /** How far a search may move on, by the byte that it has found under the text's end. */
  private final int[] skips = new int[256];

  Mention(String ascii) {
    text = ascii.getBytes(StandardCharsets.US_ASCII);
    Arrays.fill(skips, text.length);
    for (int i = 0; i < text.length - 1; i++) {
      skips[text[i]] = text.length - 1 - i;
    }
  }

  boolean isIn(byte[] classFile) {
    int last = text.length - 1;
    for (int end = last; end < classFile.length; end += skips[classFile[end] & 0xff]) {
      int matched = 0;
      while (classFile[end - matched] == text[last - matched]) {
        if (matched++ == last) {
          return true;
        }
      }
    }
    return false;
  }
}
