package com.example;

import static org.apache.spark.sql.functions.*;
import java.util.Map;

@SuppressWarnings({"a", "b"})
public sealed class Forms<T extends Comparable<T> & Serializable> extends Base<Map<String, List<int[]>>> implements Job permits Forms.Part {
  static { System.loadLibrary("native"); }
  private final @Nullable Map<String, ? super T> cache = new HashMap<>(), spare[] = {};

  non-sealed class Part extends Forms<String> { Part() { super(1); } }
  record Point(int x, int... rest) { Point { assert x > 0 : "negative"; } }
  enum Level { LOW(1) { int weight() { return 0; } }, HIGH; Level(int... n) {} }
  @interface Marked { String value() default "a"; }

  <R> R expressions(Dataset<Row> rows, long n) throws IOException {
    n >>>= 2;
    boolean between = n < limit && limit > (n >> 1) - 0x1.8p1 + 1_000L;
    var text = """
        SELECT "a" \""" FROM t
        """ + '"' + (char) -n + (limit) - 1;
    rows.map((MapFunction<Row, String> & Serializable) row -> row.<String>getAs("a"), Encoders.STRING()).foreach(System.out::println);
    Supplier<List<T>> make = ArrayList<T>::new, sized = between ? () -> new int[3][] : int[]::clone;
    outer: for (final Row row : rows.collectAsList()) for (int i = 0, j; ; i++) if (row instanceof Point p && p.x() > i) continue outer;
    try (var in = open(); out) { in.read(String[].class); } catch (final IOException | Error e) { throw e; } finally { this.new Part(); }
    switch (text) { case "a": default: break; }
    return switch (level) { case LOW, HIGH -> make.get(); default -> { yield (R) new Object() {}; } };
  }
}
