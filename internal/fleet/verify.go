package fleet

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"sparklift/internal/process"
	"sparklift/internal/redact"
	"sparklift/internal/spark"
)

// Verification is the outcome of the fleet file's verify command.
type Verification struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	// Failure says how the command ended, and Tail holds its last lines.
	Failure string `json:"failure,omitempty"`
	Tail    string `json:"tail,omitempty"`
	Log     string `json:"log"`
}

// verify runs the command in the upgraded clone. An error means that it could not be tried.
func (j *job) verify(ctx context.Context, to spark.Version) (*Verification, error) {
	v := &Verification{Command: j.hosts.redact(*j.repo.Verify), Log: j.logPath()}
	log, err := os.Create(v.Log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	limited, cancel := context.WithTimeout(ctx, j.repo.Timeout.Duration)
	defer cancel()
	cmd := exec.CommandContext(limited, "sh", "-c", *j.repo.Verify)
	cmd.Dir, cmd.WaitDelay = j.clone, 5*time.Second
	cmd.Env = append(j.hosts.environment(), "PWD="+j.clone, "SPARKLIFT_REPO="+j.repo.Name(), "SPARKLIFT_TO="+to.String())
	group, err := process.NewGroup()
	if err != nil {
		return nil, err
	}
	defer group.Kill()
	group.Adopt(cmd)
	output, input := io.Pipe()
	cmd.Stdout, cmd.Stderr = input, input
	copied := make(chan error)
	go func() {
		var err error
		v.Tail, err = j.copyRedacted(log, output)
		copied <- err
	}()
	failure := cmd.Run()
	if err := errors.Join(input.Close(), <-copied, context.Cause(ctx)); err != nil {
		return nil, err
	}
	switch {
	case cmd.ProcessState == nil:
		return nil, failure
	case cmd.ProcessState.Success() && !errors.Is(failure, context.DeadlineExceeded): // some tools exit with 0 when they are ended
		v.Passed, v.Tail = true, ""
	case limited.Err() != nil:
		v.Failure = fmt.Sprintf("no end within the timeout of %s", j.repo.Timeout)
	default:
		v.Failure = cmd.ProcessState.String()
	}
	return v, nil
}

// copyRedacted copies output line by line to its end, and returns the last lines.
func (j *job) copyRedacted(log io.Writer, output io.Reader) (string, error) {
	const tailLines, tailWidth = 15, 300
	var tail []string
	hide, in, out := redact.ByLine(j.hosts.redact), bufio.NewReaderSize(output, 1<<20), bufio.NewWriter(log)
	for {
		chunk, err := in.ReadSlice('\n')
		line := hide(string(chunk))
		_, _ = out.WriteString(line) // Flush reports the first error
		if line = strings.TrimRight(line, " \r\n"); line != "" {
			tail = append(tail[max(0, len(tail)+1-tailLines):], strings.ToValidUTF8(line[:min(len(line), tailWidth)], ""))
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return strings.Join(tail, "\n"), out.Flush()
		}
	}
}
