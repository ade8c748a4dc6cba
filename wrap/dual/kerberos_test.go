package dual

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"sparklift/internal/testenv"
	"sparklift/wrap/compare"
)

func TestKerberos(t *testing.T) {
	testenv.Full(t)
	principal := userName() + "/localhost"
	h := startHadoop(t, principal)
	keytab := filepath.Join(h.confDir, "keytab")
	t.Setenv("KRB5_CONFIG", filepath.Join(h.confDir, "krb5.conf"))
	t.Setenv("JAVA_TOOL_OPTIONS", "-Djava.security.krb5.conf="+filepath.Join(h.confDir, "krb5.conf"))
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "tickets"))
	testenv.Succeed(t, exec.Command(filepath.Join(testenv.Tool(t, "spark-3.5"), "bin", "kinit"), "-kt", keytab, principal))
	s := startSite(t, h)

	t.Run("tickets", func(t *testing.T) {
		cfg := configureSides(t, yarnSide(t, "2.4", ""), yarnSide(t, "3.5", ""), "mode = 'shadow'", onHDFS)
		job := []string{"--deploy-mode", "cluster", fixture("jobs/totals.py"), s.root + "/real"}
		testenv.Succeed(t, s.sparklift(t, cfg, slices.Concat([]string{"submit"}, small, smallCluster, smallDriver, job)...))
		requireReason(t, recordsOf(cfg, "totals.py")[0], compare.Same, "2 outputs")
	})
	for _, mode := range []string{"cluster", "client"} {
		t.Run("keytab in "+mode+" mode", func(t *testing.T) {
			t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "none"))
			cfg := configureSides(t, yarnSide(t, "3.5", ""), yarnSide(t, "4.1", ""), "", onHDFS)
			s.requireJarIsolated(t, cfg, "--deploy-mode", mode, "--principal", principal+"@EXAMPLE.COM", "--keytab", keytab)
		})
	}
}
