// Package cluster is the engine that reads with the user's own new Spark.
//
// One application serves all outputs. A small driver in Python loads and queries as this package tells it to.
// Spark cancels the rows that are equal, and the matcher gets the rest, or a sample of them.
package cluster

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the driver
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"sparklift/internal/config"
	"sparklift/internal/redact"
	"sparklift/internal/spark"
	"sparklift/wrap"
)

//go:embed driver.py
var driver []byte

const jobName = "sparklift-compare"

// stopDelay is how long Spark has to end its application before it is killed.
const stopDelay = 30 * time.Second

// Launch says how to start Spark.
type Launch struct {
	Config  *config.Config
	Args    []string
	Env     map[string]string
	Log     string
	TempDir string
	// Local is true if all outputs are on this machine, where a cluster could not read them.
	Local bool
	// Tables is true if an output is named in a catalog.
	Tables bool
}

// Session is a running application.
type Session struct {
	release           spark.Version
	dir, log          string
	cmd               *exec.Cmd
	requests, replies *os.File
	lines             *bufio.Reader
	exited            chan struct{}
	secrets           redact.Known
	// broken is set once Spark can answer no more.
	broken error
}

// Start launches the application. It must be closed.
func Start(ctx context.Context, launch Launch) (_ *Session, err error) {
	s := &Session{exited: make(chan struct{})}
	if s.dir, err = os.MkdirTemp(launch.TempDir, "sparklift-compare-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.cleanUp()
		}
	}()
	if s.dir, err = filepath.Abs(s.dir); err != nil {
		return nil, err
	}
	script := filepath.Join(s.dir, "sparklift_compare.py")
	if err := os.WriteFile(script, driver, 0o600); err != nil {
		return nil, err
	}
	if s.requests, err = namedPipe(filepath.Join(s.dir, "requests")); err != nil {
		return nil, err
	}
	if s.replies, err = namedPipe(filepath.Join(s.dir, "replies")); err != nil {
		return nil, err
	}
	if err := s.prepare(ctx, launch, script); err != nil {
		return nil, err
	}
	s.log = cmp.Or(launch.Log, filepath.Join(s.dir, "log"))
	log, err := os.OpenFile(s.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s.cmd.Stdout, s.cmd.Stderr, s.cmd.WaitDelay = log, log, stopDelay
	s.cmd.Cancel = func() error { return s.cmd.Process.Signal(syscall.SIGTERM) }
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	s.lines = bufio.NewReaderSize(s.replies, 64<<10)
	go func() {
		_ = s.cmd.Wait() // an early end shows in the reply that is missing
		close(s.exited)
		_, _ = s.replies.WriteString("\nx\n")
	}()
	return s, nil
}

// namedPipe is open for both directions, so that opening it waits for no one. Spark gives a driver no streams of its own.
func namedPipe(path string) (*os.File, error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, fmt.Errorf("cannot make the pipe %s: %w", path, err)
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

// fixedSettings hold whatever the site has set: under another value Spark would pass over data, or guess at it.
func fixedSettings() map[string]string {
	return map[string]string{
		"spark.submit.deployMode":                                "client",
		"spark.sql.files.ignoreCorruptFiles":                     "false",
		"spark.sql.files.ignoreMissingFiles":                     "false",
		"spark.sql.caseSensitive":                                "true",
		"spark.sql.ansi.enabled":                                 "false",
		"spark.sql.session.timeZone":                             "UTC",
		"spark.sql.parser.escapedStringLiterals":                 "false",
		"spark.sql.variable.substitute":                          "false",
		"spark.sql.sources.partitionColumnTypeInference.enabled": "false",
		"spark.sql.csv.parser.columnPruning.enabled":             "false",
		"spark.sql.legacy.javaCharsets":                          "true",
		"spark.sql.parquet.datetimeRebaseModeInRead":             "EXCEPTION",
		"spark.sql.parquet.int96RebaseModeInRead":                "EXCEPTION",
		"spark.sql.avro.datetimeRebaseModeInRead":                "EXCEPTION",
	}
}

func (s *Session) prepare(ctx context.Context, launch Launch, script string) error {
	args := slices.Concat(launch.Args, []string{"--name", jobName, script, s.requests.Name(), s.replies.Name()})
	if _, given := wrap.Parse(args).Option("--master"); launch.Local && !given {
		args = slices.Insert(args, 0, "--master", "local[*]")
	}
	// This is no job of the user's: its queries are written for the new Spark as it is, and need no check.
	// But wrap.PrepareOwn would not map libraries that are named for the old Spark.
	cfg := *cmp.Or(launch.Config, &config.Config{})
	cfg.Submit, cfg.Jobs = config.Submit{StateDir: cfg.ForJob(jobName).StateDir, Compat: new(false), Check: new(false)}, nil
	command, err := wrap.Prepare(ctx, &cfg, wrap.New, args)
	if err != nil {
		return err
	}
	release, err := command.Installation.Release()
	if s.release = release.Spark; err != nil {
		return err
	}
	if err := s.needs(spark.V(3, 1), "the Spark engine"); err != nil {
		return err
	}
	settings := fixedSettings()
	if !launch.Tables {
		// Spark would make these in the working folder.
		settings["spark.sql.catalogImplementation"], settings["spark.sql.warehouse.dir"] = "in-memory", "file:"+filepath.Join(s.dir, "warehouse")
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		command.Set(key, settings[key])
	}
	command.SetDefault("spark.sql.catalogImplementation", "hive")
	command.SetDefault("spark.ui.enabled", "false")
	command.SetDefault("spark.sql.optimizer.canChangeCachedPlanOutputPartitioning", "true")
	// The JVM never compiles a longer method, which the hash of some dozens of columns would be.
	command.SetDefault("spark.sql.codegen.hugeMethodLimit", "8000")
	command.SetDefault("spark.sql.inMemoryColumnarStorage.compressed", "false") // hashes do not shrink
	// Delta reads nothing without these, and Spark starts with neither if Delta is not there.
	if strings.Contains(command.Get("spark.jars")+command.Get("spark.jars.packages"), "delta-spark") {
		command.AddToList("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
		command.SetDefault("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
	}
	maps.Copy(command.Env, launch.Env)
	s.secrets = command.Secrets()
	s.cmd, err = command.Cmd(ctx)
	return err
}

func (s *Session) needs(least spark.Version, what string) error {
	if !s.release.AtLeast(least) {
		return fmt.Errorf("%s needs Spark %s or later under [spark.new], not %s", what, least, s.release)
	}
	return nil
}

// Close ends the application: the driver stops when its requests end.
func (s *Session) Close() {
	_ = s.requests.Close()
	select {
	case <-s.exited:
	case <-time.After(stopDelay):
		_ = s.cmd.Process.Kill()
		<-s.exited
	}
	_ = s.secrets.CleanLog(s.log) // a log that stays unclean is removed
	s.cleanUp()
}

func (s *Session) cleanUp() {
	_, _, _ = s.requests.Close(), s.replies.Close(), os.RemoveAll(s.dir) // none holds anything of value
}

// request names a method of the driver under "do", and gives its arguments.
type request map[string]any

// ask sends a request, and gives each row of the reply to visit. After an error from visit, further rows are dropped.
func (s *Session) ask(r request, visit func(row []byte) error) (err error) {
	if s.broken != nil {
		return s.broken
	}
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	go s.requests.Write(append(line, '\n')) //nolint:errcheck // it blocks if Spark has ended, which the reply shows
	for {
		line, readErr := s.lines.ReadBytes('\n')
		switch line = bytes.TrimSuffix(line, []byte{'\n'}); {
		case readErr != nil || len(line) == 0 || line[0] == 'x':
			s.broken = fmt.Errorf("the Spark that compares ended early: %s", s.lastWords())
			return s.broken
		case line[0] == 'd':
			return err
		case line[0] == 'e':
			return sparkError(line[1:])
		case err == nil:
			err = visit(line[1:])
		}
	}
}

// askOne returns the values of a reply that is one row.
func (s *Session) askOne(r request) (row string, err error) {
	err = s.ask(r, func(line []byte) error { row = string(line); return nil })
	return row, err
}

// sparkError words an exception from its chain of messages: the one that names the file, and the root cause.
func sparkError(chain []byte) error {
	var messages []string
	if err := json.Unmarshal(chain, &messages); err != nil || len(messages) == 0 {
		return errors.New("the reply from Spark cannot be read")
	}
	text := tidy(messages[len(messages)-1])
	for _, message := range slices.Backward(messages[:len(messages)-1]) {
		if strings.Contains(message, ":/") && !strings.Contains(text, ":/") {
			text = tidy(message) + " " + text
		}
	}
	if strings.Contains(text, "ClassNotFoundException") || strings.Contains(text, "Failed to find data source") {
		text += "; give Spark the format's library with --jars or --packages, or in conf under [spark.new]"
	}
	return errors.New("in Spark: " + text)
}

func tidy(message string) string {
	const most = 400
	if class, rest, found := strings.Cut(message, ": "); found && !strings.Contains(class, " ") {
		message = class[strings.LastIndexByte(class, '.')+1:] + ": " + rest
	}
	if len(message) > most {
		return strings.ToValidUTF8(message[:most], "") + "..."
	}
	return message
}

// lastWords finds in the log what went wrong.
func (s *Session) lastWords() string {
	log, _ := os.ReadFile(s.log)
	words := "it gave no reason"
	for line := range strings.Lines(string(log)) {
		line = strings.TrimSpace(line)
		holds := func(text string) bool { return strings.Contains(line, text) }
		isNoise := strings.HasPrefix(line, "at ") || holds(" INFO ")
		if !isNoise && slices.ContainsFunc([]string{"Exception", "Error", "No such file", "not set"}, holds) {
			words = tidy(line)
		}
	}
	return words
}
