package parquet

import (
	"hash/crc32"
	"io"
	"math/bits"
	"sync"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	maxPageBytes = 1 << 30
	// headerBytes is read with each page, and nearly always holds the next one's header.
	headerBytes = 512
)

// buffers keeps free buffers by the power of two of their size.
var buffers [32]sync.Pool

// takeBuffer returns n bytes, with room behind them for bitpack's wide loads.
func takeBuffer(n int) *[]byte {
	class := bits.Len(uint(n + bitpack.PaddingInt32))
	buffer, _ := buffers[class].Get().(*[]byte)
	if buffer == nil {
		buffer = new(make([]byte, 1<<class))
	}
	*buffer = (*buffer)[:n]
	return buffer
}

func freeBuffer(buffer *[]byte) { buffers[bits.Len(uint(cap(*buffer)))-1].Put(buffer) }

// pages reads a column chunk's pages in turn.
type pages struct {
	file  io.ReaderAt
	chunk chunk
	// ahead holds the bytes from chunk.start on that have been read already.
	ahead  []byte
	header format.PageHeader
}

// next reads the next header, and returns the page's uncompressed bytes in a buffer that the caller frees.
func (p *pages) next() (*[]byte, error) {
	if err := p.readHeader(); err != nil {
		return nil, err
	}
	size, expanded := int64(p.header.CompressedPageSize), int64(p.header.UncompressedPageSize)
	if size < 0 || size > min(maxPageBytes, p.chunk.end-p.chunk.start) || expanded < 0 || expanded > min(maxPageBytes, p.chunk.uncompressed) {
		return nil, damaged("a page does not fit its column")
	}
	stored := takeBuffer(int(min(size+headerBytes, p.chunk.end-p.chunk.start)))
	if _, err := p.file.ReadAt(*stored, p.chunk.start); err != nil {
		return nil, err
	}
	p.chunk.start += size
	p.ahead, *stored = append(p.ahead[:0], (*stored)[size:]...), (*stored)[:size]
	if p.header.CRC != 0 && uint32(p.header.CRC) != crc32.ChecksumIEEE(*stored) {
		return nil, damaged("a page does not match its checksum")
	}
	// The levels of a second-version page are never compressed.
	v2 := &p.header.DataPageHeaderV2.V
	levels := int64(v2.RepetitionLevelsByteLength) + int64(v2.DefinitionLevelsByteLength)
	if min(v2.RepetitionLevelsByteLength, v2.DefinitionLevelsByteLength) < 0 || levels > min(size, expanded) {
		return nil, damaged("a page's levels do not fit it")
	}
	if p.chunk.codec == format.Uncompressed || v2.IsCompressed.Valid && !v2.IsCompressed.V || levels == size {
		return stored, nil
	}
	defer freeBuffer(stored)
	page := takeBuffer(int(expanded))
	copy(*page, (*stored)[:levels])
	if err := decompressorOf(p.chunk.codec)((*page)[levels:], (*stored)[levels:]); err != nil {
		return nil, damaged("%v", err)
	}
	return page, nil
}

func (p *pages) readHeader() error {
	const maxHeaderBytes = 64 << 20
	for {
		p.header = format.PageHeader{}
		reader := new(thrift.CompactProtocol).NewReaderFromBytes(p.ahead)
		if len(p.ahead) > 0 && thrift.NewDecoder(reader).Decode(&p.header) == nil {
			p.chunk.start += int64(reader.BytesRead())
			return nil
		}
		more := min(p.chunk.end-p.chunk.start, maxHeaderBytes, max(headerBytes, 8*int64(len(p.ahead))))
		if more <= int64(len(p.ahead)) {
			return damaged("a page is missing, or its header cannot be read")
		}
		p.ahead = make([]byte, more)
		if _, err := p.file.ReadAt(p.ahead, p.chunk.start); err != nil {
			return err
		}
	}
}
