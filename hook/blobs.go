package hook

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sparklift/internal/source"
)

// blobReader reads blobs through one git process.
type blobReader struct {
	mu       sync.Mutex
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	// fetched holds what prefetch has read, by id.
	fetched map[string][]byte
}

func (r *Repository) openBlobs(ctx context.Context) (*blobReader, error) {
	cmd := r.command(ctx, "cat-file", "--batch")
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &blobReader{cmd: cmd, requests: requests, replies: bufio.NewReader(replies)}, cmd.Start()
}

// prefetch asks for many blobs at a time, since waiting for each would take longer than git's work. It must come before any read.
func (b *blobReader) prefetch(ids []string) {
	// A batch's ids fit in a pipe, so writing them waits for no reply.
	const batchSize, mostBytes = 100, 64 << 20
	b.fetched = map[string][]byte{}
	size := 0
	for batch := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), batchSize) {
		if size > mostBytes || b.ask(batch...) != nil {
			return
		}
		for _, id := range batch {
			if _, data, err := b.reply(id); err == nil && size <= mostBytes { // a failure is reported when the blob is read
				b.fetched[id], size = data, size+len(data)
			}
		}
	}
}

// read returns bytes that the caller must not change.
func (b *blobReader) read(name string) ([]byte, error) {
	if data, isFetched := b.fetched[name]; isFetched {
		return data, nil
	}
	_, data, err := b.object(name)
	return data, err
}

// resolve returns the id of what a name such as HEAD stands for.
func (b *blobReader) resolve(name string) (string, error) {
	id, _, err := b.object(name)
	return id, err
}

func (b *blobReader) object(name string) (id string, data []byte, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.ask(name); err != nil {
		return "", nil, fmt.Errorf("git cat-file: %w", err)
	}
	return b.reply(name)
}

func (b *blobReader) ask(names ...string) error {
	_, err := fmt.Fprintln(b.requests, strings.Join(names, "\n"))
	return err
}

func (b *blobReader) reply(name string) (id string, data []byte, err error) {
	header, _ := b.replies.ReadString('\n') // a failure leaves no size
	fields := strings.Fields(header)
	if len(fields) != 3 || fields[2] == "missing" {
		return "", nil, fmt.Errorf("git cannot read the object %s", name)
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil {
		return "", nil, fmt.Errorf("git cat-file: %w", err)
	}
	if size > source.MaxFileSize {
		_, err := b.replies.Discard(size + 1)
		return fields[0], nil, errors.Join(source.ErrTooLarge, err)
	}
	data = make([]byte, size+1)
	_, err = io.ReadFull(b.replies, data)
	return fields[0], data[:size], err
}

func (b *blobReader) close() {
	_ = b.requests.Close()
	_ = b.cmd.Wait() // every read has reported its own failure
}
