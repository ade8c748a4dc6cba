package files

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"sparklift/wrap/compare/data"
)

// Decompress gives the text of a file. Like Hadoop, it goes by the name's ending.
func Decompress(name string, stored io.Reader) (io.Reader, error) {
	ending := Compression(name)
	if ending == "" {
		return stored, nil
	}
	in := bufio.NewReaderSize(stored, 64<<10)
	head, _ := in.Peek(10) // a short file fails below
	switch ending {
	case ".gz":
		return gzip.NewReader(in)
	case ".deflate":
		stream, err := zlib.NewReader(in)
		return &zlibStreams{in, stream}, err
	case ".bz2":
		return bzip2.NewReader(in), nil
	case ".br":
		return brotli.NewReader(in), nil
	case ".zst", ".zstd":
		return zstd.NewReader(in, zstd.WithDecoderConcurrency(1))
	case ".lz4":
		if bytes.HasPrefix(head, []byte("\x04\x22\x4d\x18")) {
			return lz4.NewReader(in), nil
		}
		return HadoopLZ4(in), nil
	case ".snappy":
		if bytes.HasSuffix(head, []byte("sNaPpY")) {
			return s2.NewReader(in), nil
		}
		return &hadoopBlocks{in: in, expand: expandSnappy}, nil
	}
	return nil, fmt.Errorf("files that end in %s cannot be read; unpack it first", ending)
}

// zlibStreams reads on where one stream follows another, as Hadoop does in files that were appended to or merged.
type zlibStreams struct {
	in     *bufio.Reader
	stream io.Reader
}

func (z *zlibStreams) Read(p []byte) (int, error) {
	n, err := z.stream.Read(p)
	if errors.Is(err, io.EOF) {
		if _, err = z.in.Peek(1); err == nil {
			err = z.stream.(zlib.Resetter).Reset(z.in, nil)
		}
	}
	return n, err
}

// HadoopLZ4 reads LZ4 blocks in Hadoop's framing.
func HadoopLZ4(in io.Reader) io.Reader { return &hadoopBlocks{in: in, expand: lz4.UncompressBlock} }

func expandSnappy(src, dst []byte) (int, error) {
	if size, err := s2.DecodedLen(src); err != nil || size > len(dst) {
		return 0, cmp.Or(err, errBlock)
	}
	out, err := s2.Decode(dst, src)
	return len(out), err
}

var errBlock = errors.New("a compressed block is damaged")

// hadoopBlocks reads what BlockCompressorStream writes: each block's length, then pieces, each after its compressed length.
type hadoopBlocks struct {
	in                  io.Reader
	expand              func(src, dst []byte) (int, error)
	block, piece, ready []byte
}

func (h *hadoopBlocks) Read(p []byte) (int, error) {
	for len(h.ready) == 0 {
		size, err := h.length()
		if err != nil {
			return 0, err
		}
		h.block = data.Resized(h.block, size)
		if err := h.fill(h.block); errors.Is(err, io.EOF) {
			return 0, io.ErrUnexpectedEOF
		} else if err != nil {
			return 0, err
		}
		h.ready = h.block
	}
	n := copy(p, h.ready)
	h.ready = h.ready[n:]
	return n, nil
}

func (h *hadoopBlocks) fill(block []byte) error {
	for len(block) > 0 {
		size, err := h.length()
		if err != nil {
			return err
		}
		h.piece = data.Resized(h.piece, size)
		if _, err := io.ReadFull(h.in, h.piece); err != nil {
			return err
		}
		if size, err = h.expand(h.piece, block); err != nil {
			return err
		}
		block = block[size:]
	}
	return nil
}

func (h *hadoopBlocks) length() (int, error) {
	const maxBlock = 256 << 20
	var size uint32
	if err := binary.Read(h.in, binary.BigEndian, &size); err != nil {
		return 0, err
	}
	if size > maxBlock {
		return 0, errBlock
	}
	return int(size), nil
}
