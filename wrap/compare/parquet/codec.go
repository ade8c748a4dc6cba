package parquet

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"sparklift/wrap/compare/files"
)

// decompressor fills dst exactly, or fails.
type decompressor func(dst, src []byte) error

var errPageSize = errors.New("a page is not of the size that it says")

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func decompressorOf(codec format.CompressionCodec) decompressor {
	switch codec {
	case format.Uncompressed:
		return func(dst, src []byte) error { copy(dst, src); return sized(dst, len(src), nil) }
	case format.Snappy:
		return unsnappy
	case format.Gzip:
		return gunzip
	case format.Brotli:
		return func(dst, src []byte) error { return drain(dst, brotli.NewReader(bytes.NewReader(src))) }
	case format.Zstd:
		return unzstd
	case format.Lz4Raw:
		return unlz4
	case format.Lz4:
		// Spark frames the blocks as Hadoop does, and older native writers did not.
		return func(dst, src []byte) error {
			if drain(dst, files.HadoopLZ4(bytes.NewReader(src))) == nil {
				return nil
			}
			return unlz4(dst, src)
		}
	}
	return nil
}

func unsnappy(dst, src []byte) error {
	size, err := s2.DecodedLen(src)
	if err = sized(dst, size, err); err == nil {
		_, err = s2.Decode(dst, src)
	}
	return err
}

func gunzip(dst, src []byte) error {
	reader := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	if err := reader.Reset(bytes.NewReader(src)); err != nil {
		return err
	}
	return drain(dst, reader)
}

func unzstd(dst, src []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	out, err := decoder.DecodeAll(src, dst[:0])
	return sized(dst, len(out), err)
}

func unlz4(dst, src []byte) error {
	size, err := lz4.UncompressBlock(src, dst)
	return sized(dst, size, err)
}

// drain reads to the end, where a stream checks its checksum.
func drain(dst []byte, stream io.Reader) error {
	if _, err := io.ReadFull(stream, dst); err != nil {
		return err
	}
	more, err := io.Copy(io.Discard, io.LimitReader(stream, 1))
	return sized(dst, len(dst)+int(more), err)
}

func sized(dst []byte, size int, err error) error {
	if err == nil && size != len(dst) {
		return errPageSize
	}
	return err
}
