package sparklift.agent;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Iceberg and Delta, whose classes come with the job and so are reached by reflection. */
public final class TableFormats {
  private TableFormats() {}

  /** Every change to an Iceberg table ends here, whichever API made it. Only a staged snapshot may pass. */
  public static void icebergCommitting(Call call) throws Exception {
    Object base = call.args[0];
    Object next = call.args[1];
    String table = "the Iceberg table at " + Reflect.get(next, "location");
    // Any other catalog would publish a branch whose files are in staging.
    if (!call.self.getClass().getName().matches("org\\.apache\\.iceberg\\.(hadoop\\.Hadoop|hive\\.Hive)TableOperations")) {
      throw new Refusal("a commit to " + table + ", whose catalog is neither Hadoop's nor Hive's");
    }
    if (base == null) {
      throw new Refusal("creating " + table + "; only data writes can be staged");
    }
    if (!"true".equalsIgnoreCase((String) ((Map<?, ?>) Reflect.get(base, "properties")).get("write.wap.enabled"))) {
      throw new Refusal("a write to " + table + ", which lacks the property write.wap.enabled=true");
    }
    if (!definition(base).equals(definition(next)) || !snapshotIds(next).containsAll(snapshotIds(base))) {
      throw new Refusal("a change to " + table + " that cannot be staged");
    }
  }

  /** What readers of the table see. */
  private static String definition(Object metadata) throws Exception {
    Object current = Reflect.get(metadata, "currentSnapshot");
    StringBuilder definition = new StringBuilder(String.valueOf(current == null ? null : Reflect.get(current, "snapshotId")));
    for (String part : new String[] {"location", "schema", "spec", "sortOrder", "properties", "formatVersion"}) {
      definition.append('\n').append(Reflect.get(metadata, part));
    }
    return definition.toString();
  }

  private static Set<Object> snapshotIds(Object metadata) throws Exception {
    Set<Object> ids = new HashSet<>();
    if (metadata != null) {
      for (Object snapshot : (Iterable<?>) Reflect.get(metadata, "snapshots")) {
        ids.add(Reflect.get(snapshot, "snapshotId"));
      }
    }
    return ids;
  }

  /** A commit through a metastore changes no file that a run has read. The first version that the run sees counts. */
  static void journalIcebergVersion(Object metadata) throws Exception {
    if (metadata != null) {
      Journal.writeOnce("learned", Reflect.get(metadata, "location"), "version", Reflect.get(metadata, "metadataFileLocation"));
    }
  }

  /** Journals the data files that a commit's snapshots add and remove. */
  static void journalIcebergCommit(Call call) throws Exception {
    Object next = call.args[1];
    Object io = Reflect.get(call.self, "io");
    String table = name(Reflect.get(next, "location"), io);
    Set<Object> earlier = snapshotIds(call.args[0]);
    Journal.write("iceberg", table, "commit", "");
    for (Object snapshot : (Iterable<?>) Reflect.get(next, "snapshots")) {
      if (earlier.contains(Reflect.get(snapshot, "snapshotId"))) {
        continue;
      }
      Object deleteFiles = ((Map<?, ?>) Reflect.get(snapshot, "summary")).get("total-delete-files");
      if (deleteFiles != null && !deleteFiles.equals("0")) {
        Journal.write("iceberg", table, "deletes", "");
      }
      for (String change : new String[] {"added", "removed"}) {
        for (Object file : (Iterable<?>) Reflect.call(snapshot, change + "DataFiles", io)) {
          Journal.write("iceberg", table, change, name(Reflect.get(file, "path"), io));
        }
      }
    }
  }

  private static String name(Object location, Object io) throws Exception {
    Object conf = Reflect.has(io, "getConf") ? Reflect.get(io, "getConf") : null;
    return Observer.qualify(location.toString(), conf);
  }

  public static void refuseFileIo(Call call) {
    throw new Refusal("Iceberg's S3FileIO, which goes round Hadoop; HadoopFileIO can be isolated");
  }

  public static void refuseDeltaCommits(Call call) {
    throw new Refusal("a Delta table whose commits go through DynamoDB or a catalog");
  }
}
