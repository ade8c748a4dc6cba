package sparklift.agent;

import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.rdd.InputFileBlockHolder;

/** Journals the production files that a run saw, so that a change between the two runs shows. */
final class Inputs {
  private Inputs() {}

  static void saw(String name, FileStatus status) {
    if (status.isFile() && !name.endsWith(".crc") && !isPlannedScan()) {
      Journal.writeOnce("saw", name, status.getLen(), status.getModificationTime());
    }
  }

  static void listed(String name, FileStatus[] entries) {
    Journal.writeOnce("listed", name);
    for (FileStatus entry : entries) {
      String child = name + "/" + entry.getPath().getName();
      if (entry.isDirectory()) {
        Journal.writeOnce("saw", child, -1, 0);
      } else {
        saw(child, entry);
      }
    }
  }

  /** The driver has listed what a scan reads. Journaling it again would cost each task a file in staging. */
  private static boolean isPlannedScan() {
    return !Options.driver && InputFileBlockHolder.getInputFilePath().numBytes() > 0;
  }
}
