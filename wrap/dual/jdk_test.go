package dual

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sparklift/internal/testenv"
	"sparklift/wrap/dual/agent"
)

// The JVM is started without Landlock, so the agent alone protects the folder.
func TestEveryWayOutOfTheJDKIsRefused(t *testing.T) {
	classes, production := t.TempDir(), t.TempDir()
	testenv.Succeed(t, testenv.SparkOf(t, "2.4").Javac(classes, fixture("JdkHazards.java")))
	check(os.WriteFile(production+"/data", []byte("rows\n"), 0o600))
	guardFolder(t, production)
	server := must(net.Listen("tcp", "127.0.0.1:0"))
	defer server.Close()
	for _, line := range []string{"2.4", "3.5", "4.3"} {
		t.Run(line, func(t *testing.T) {
			dir := t.TempDir()
			option := agent.Option(must(agent.Install(dir)), "role=driver", "scratch="+dir, "journal="+filepath.Join(dir, "journal"))
			port := fmt.Sprint(server.Addr().(*net.TCPAddr).Port)
			options := []string{"-Xverify:all", "-Djava.io.tmpdir=" + dir, option, "JdkHazards", production, port} // also the patched JDK
			log := testenv.Succeed(t, javaOf(testenv.SparkOf(t, line), []string{classes}, options...))
			for line := range strings.Lines(log) {
				if strings.HasPrefix(line, "not refused") {
					t.Error(line)
				}
			}
			if !strings.Contains(log, "\ntried ") {
				t.Error(tail(log))
			}
		})
	}
}
