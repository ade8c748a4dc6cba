import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.util.*;
import javax.tools.*;

/** Prints what javac's parser finds in each file that standard input names. */
public class Outline {
  public static void main(String[] args) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null);
    PrintWriter out = new PrintWriter(System.out);
    for (String path : new String(System.in.readAllBytes()).split("\n")) {
      DiagnosticCollector<JavaFileObject> problems = new DiagnosticCollector<>();
      JavacTask task = (JavacTask) compiler.getTask(null, files, problems, List.of("-XDallowStringFolding=false"), null, files.getJavaFileObjects(path));
      CompilationUnitTree unit = task.parse().iterator().next();
      if (problems.getDiagnostics().stream().anyMatch(problem -> problem.getKind() == Diagnostic.Kind.ERROR)) continue;
      out.println("file " + path);
      SourcePositions places = Trees.instance(task).getSourcePositions();
      new TreeScanner<Void, Void>() {
        @Override public Void scan(Tree tree, Void nothing) {
          if (tree instanceof ImportTree || tree instanceof PackageTree || tree instanceof ModuleTree) return null;
          String kind = tree instanceof MemberSelectTree select && !select.getIdentifier().contentEquals("class") ? "select"
              : tree instanceof MethodInvocationTree ? "call"
              : tree instanceof BinaryTree ? "operation"
              : tree instanceof LambdaExpressionTree ? "lambda"
              : tree instanceof IdentifierTree ? "name" : null;
          if (kind != null && places.getEndPosition(unit, tree) > 0) {
            out.println(kind + " " + places.getStartPosition(unit, tree) + " " + places.getEndPosition(unit, tree));
          }
          return super.scan(tree, nothing);
        }
        @Override public Void visitAssignment(AssignmentTree tree, Void nothing) {
          return scan(tree.getExpression(), nothing); // in an annotation, the left is no name in scope
        }
      }.scan(unit, null);
    }
    out.flush();
  }
}
