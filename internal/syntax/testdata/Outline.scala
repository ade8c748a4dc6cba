import scala.tools.nsc.{Global, Settings}
import scala.tools.nsc.reporters.StoreReporter

/** Prints the member selections that scalac's parser finds in each file that standard input names. */
object Outline extends App {
  val settings = new Settings
  settings.usejavacp.value = true
  settings.Yrangepos.value = true
  val problems = new StoreReporter
  val compiler = new Global(settings, problems)
  import compiler._
  new Run
  for (path <- scala.io.Source.stdin.getLines()) {
    val text = new String(java.nio.file.Files.readAllBytes(java.nio.file.Paths.get(path)))
    problems.reset()
    val tree = newUnitParser(text).parse()
    if (!problems.hasErrors) {
      val selections = tree.collect {
        // Those that the parser adds, as for a loop, are not written where they point.
        case select @ Select(receiver, name) if select.pos.isOpaqueRange && receiver.pos.isOpaqueRange && name.isTermName &&
          select.pos.point >= receiver.pos.end && text.startsWith(name.decoded, select.pos.point) =>
          s"select ${receiver.pos.start} ${select.pos.point + name.decoded.length}"
      }
      println((s"file $path" :: selections).mkString("\n"))
    }
  }
}
