package dual

import (
	"bufio"
	"context"
	"errors"
	"os/exec"
	"slices"

	"sparklift/internal/process"
	"sparklift/internal/spark"
	"sparklift/wrap"
	"sparklift/wrap/dual/agent"
)

// callerVariables would make a JVM report to the caller, as if it were the real job.
var callerVariables = [...]string{"_SPARK_LAUNCHER_PORT", "_SPARK_LAUNCHER_SECRET", "_PYSPARK_DRIVER_CONN_INFO_PATH"}

// toolOptionsOf returns a job's options for sparklift's own programs, which need its libraries and credentials.
// Those programs are not isolated, so they must run none of the job's code, and keep out of its logs.
func toolOptionsOf(c *wrap.Command) ([]string, error) {
	argv, err := c.Argv()
	if err != nil {
		return nil, err
	}
	options := slices.Clone(argv[1 : len(argv)-len(c.AppArgs)-1])
	for _, key := range []string{"spark.extraListeners", "spark.plugins", "spark.executor.plugins", "spark.sql.extensions", "spark.sql.queryExecutionListeners"} {
		options = append(options, "--conf", key+"=")
	}
	logging := " -Dlog4j.configuration=org/apache/spark/log4j-defaults.properties"
	if release, err := c.Installation.Release(); err == nil && release.Spark.AtLeast(spark.Version{Major: 3, Minor: 3}) {
		logging = " -Dlog4j2.configurationFile=classpath:org/apache/spark/log4j2-defaults.properties"
	}
	return append(options, "--conf", "spark.eventLog.enabled=false", "--driver-java-options", c.Get("spark.driver.extraJavaOptions")+logging), nil
}

// startStorageTool runs Storage.java on the old Spark, which is known to reach the job's data.
func (t *trial) startStorageTool(ctx context.Context) (*storageTool, error) {
	c := t.commands[wrap.Old]
	if c == nil {
		return nil, errors.New("the old Spark is not prepared")
	}
	group, err := process.NewGroup(t.space.lease)
	if err != nil {
		return nil, err
	}
	options := slices.Concat(t.toolOptions[wrap.Old], []string{"--master", "local[1]", "--class", agent.StorageTool, t.agentJar, t.space.dir})
	cmd := exec.CommandContext(context.WithoutCancel(ctx), c.Program, options...)
	cmd.Env = unattended(c.Installation.Environment()).List()
	group.Adopt(cmd)
	requests, inErr := cmd.StdinPipe()
	answers, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		group.Kill()
		return nil, err
	}
	stop := func() {
		group.Kill()
		_, _ = cmd.Process.Wait()
	}
	return &storageTool{requests: requests, answers: bufio.NewReader(answers), stop: stop}, nil
}

// unattended removes the caller's variables.
func unattended(env wrap.Environment) wrap.Environment {
	for _, name := range callerVariables {
		delete(env, name)
	}
	return env
}
