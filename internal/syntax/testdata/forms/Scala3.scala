package jobs

import org.apache.spark.sql.{Dataset as Rows, *}
import scala3encoders.given

enum Level(val weight: Int) derives CanEqual:
  case Low, Middle
  case High(reason: String) extends Level(2)

given ordering: Ordering[Level] = Ordering.by(_.weight)
given Conversion[Int, Level] with
  def apply(n: Int): Level = Level.Low

extension (rows: Rows[Row])
  def newest(using SparkSession): Rows[Row] = rows.select(columns*)

@main def run(path: String): Unit =
  val counts =
    for
      line <- lines
      word <- line.split(" ")
    yield word
  if counts.isEmpty then
    println("none")
    return
  else while busy do wait()
  counts.foreach: word =>
    println(word)
  counts.size match
    case 0 => ()
    case n =>
      val half = n / 2
      println(half)
end run
