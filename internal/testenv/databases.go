package testenv

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// Database is an empty one on loopback, which ends with its test.
type Database struct{ URL, Driver, Jar string }

// PostgreSQL starts a server. That must not be root, so under root it is installed once more, where the account nobody can read it.
func PostgreSQL(t testing.TB) Database {
	home, port := Tool(t, "postgresql"), FreePort(t)
	dir, err := os.MkdirTemp("", "postgresql")
	require(t, err)
	t.Cleanup(func() { require(t, os.RemoveAll(dir)) })
	var account *syscall.Credential
	if os.Getuid() == 0 {
		nobody, err := user.Lookup("nobody")
		require(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		account = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		Succeed(t, exec.Command("env", "SPARKLIFT_TEST_CACHE="+dir, filepath.Join(Root(), "scripts", "setup-tools"), "postgresql"))
		home = filepath.Join(dir, "postgresql")
		require(t, os.Chown(dir, uid, gid))
	}
	run := func(program string, args ...string) {
		cmd := exec.Command(filepath.Join(home, "bin", program), append([]string{"-D", filepath.Join(dir, "data")}, args...)...)
		cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = dir, &syscall.SysProcAttr{Credential: account}, time.Second
		Succeed(t, cmd)
	}
	run("initdb", "--auth=trust", "--username=etl", "--no-sync", "--no-locale")
	run("pg_ctl", "start", "-l", "log", "-o", fmt.Sprintf("-h 127.0.0.1 -p %d -k '' -F", port))
	t.Cleanup(func() { run("pg_ctl", "stop", "-m", "immediate") })
	url := fmt.Sprintf("jdbc:postgresql://127.0.0.1:%d/postgres?user=etl", port)
	return Database{url, "org.postgresql.Driver", MavenJar(t, "org.postgresql:postgresql:42.7.4")}
}

// MySQL starts a server.
func MySQL(t testing.TB) Database {
	server, port := filepath.Join(Tool(t, "mysql"), "bin", "mysqld"), FreePort(t)
	account, err := user.Current()
	require(t, err)
	command := func(args ...string) *exec.Cmd {
		return exec.Command(server, append([]string{"--no-defaults"}, args...)...)
	}
	data, asUser := "--datadir="+t.TempDir(), "--user="+account.Username
	Succeed(t, command(data, asUser, "--initialize-insecure"))
	cmd := command(data, asUser, "--bind-address=127.0.0.1", fmt.Sprint("--port=", port), "--socket=mysql.sock", "--mysqlx=OFF")
	require(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	address := fmt.Sprint("127.0.0.1:", port)
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			connection.Close()
			break
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
	url := "jdbc:mysql://" + address + "/etl?user=root&createDatabaseIfNotExist=true"
	return Database{url, "com.mysql.cj.jdbc.Driver", MavenJar(t, "com.mysql:mysql-connector-j:8.4.0")}
}
