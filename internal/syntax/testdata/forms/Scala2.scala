#!/usr/bin/env scala
package com.example
package jobs

import scala.language.{existentials, postfixOps => _}
import java.util.{List => JList, _}, scala.util.Try

/* Comments /* nest */ in Scala. /*/ */ */
@SerialVersionUID(1L)
sealed abstract class Job[+A, F[_], B <: Comparable[B]: Ordering] @Inject() private[jobs] (val name: String, rest: => Int*)(implicit n: Int)
  extends { val early = 1 } with Base(name)(n) with Serializable { self: Logging with Metrics =>
  type Rows[X] = Seq[X] forSome { type Y }
  protected[this] lazy val a, b = 0x1F + 1e-3 + 2.5f + 1L + 1.max(2)
  val (left, Right(right) :: others) = pair
  var count: Long = _
  def this() = this("")
  def unary_! : Boolean
  def value_=(to: Int) { count = to }
  def `odd name`(f: (Int, String) => Int, g: Map[String, _ <: Number]#Entry): this.type = this

  def expressions(df: DataFrame): Unit = {
    val kept = df
      .filter($"a" > 1 && !'b.isNull)

      .select(columns: _*)
    val total = 1 +
      2 * 3 :: Nil map square mkString ", "
    check(first + second
      == third)
    val text = s"$name.length ${df.count() match { case 0 => "none"; case n => f"$n%d" }} $$" + raw"C:\" + ""
    val quoted = """a "quoted" \""""
    val page = <table id={name}>{rows.map(r => <tr>{r.size}</tr>)}<br/>it's {{ text<!-- <a> --></table>
    rows.foreach { row: Row => val size = row.size; println(size) }
    rows.map(_.getAs[Seq[Int]]("a").sum + 1).foldLeft(0)(_ + _)
    Future { implicit context => run _ }
    for { x <- xs if x > 0; (k, v) <- pairs
          y = x + v } yield y.abs
    if (count > 0) return; else do count += 1; while (count < 10)
    try risky() catch { case e @ (_: IOException | _: Error) if e.isFatal
      && strict => throw e case _ => } finally close()
    (total: @unchecked) match {
      case Seq(1, rest @ _*) | `text` | -1 | '\'' | 'a' => new Runnable { def run() {} }.run()
      case head +: Point(x, _) => new Buffer[Int].append(x)
    }
  }
}

case class Point(x: Int = 0, y: Int = 0)
package object shared { implicit class Rich(private val n: Int) extends AnyVal }
