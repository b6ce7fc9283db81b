// Package gitindex reads the names in a git index, and nothing else of it.
//
// It knows versions 2 to 4, SHA-1 and SHA-256, and sparse and split indexes.
// The format is described in gitformat-index(5).
package gitindex

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"slices"
	"strings"
)

var errMalformed = errors.New("malformed git index")

const (
	headerSize   = 12
	statSize     = 40
	extendedFlag = 0x4000
	lengthMask   = 0x0fff

	// maxGrowth bounds the names of a version 4 index, which shares prefixes,
	// as a multiple of the size of its file.
	maxGrowth = 8
)

// Read returns the tracked paths of a repository, whose git folder readFile
// reads from. With no index, none is tracked.
func Read(readFile func(name string) ([]byte, error)) (Names, error) {
	data, err := readFile("index")
	if errors.Is(err, fs.ErrNotExist) {
		return Names{}, nil
	}
	if err != nil {
		return Names{}, err
	}
	paths, shared, err := parse(data)
	if err != nil {
		return Names{}, err
	}
	if shared != "" {
		if data, err = readFile("sharedindex." + shared); err != nil {
			return Names{}, err
		}
		more, _, err := parse(data)
		if err != nil {
			return Names{}, err
		}
		paths = append(paths, more...)
	}
	if !slices.IsSorted(paths) {
		slices.Sort(paths)
	}
	return Names{paths: paths}, nil
}

// parse returns the paths of one index file, and the id of the shared index
// that holds the rest, if any. The file does not state its hash function, but
// under the wrong one the stored lengths of the names do not fit.
func parse(data []byte) (paths []string, shared string, err error) {
	if len(data) < headerSize || string(data[:4]) != "DIRC" {
		return nil, "", errMalformed
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 || int64(count) > int64(len(data)/statSize) {
		return nil, "", errMalformed
	}
	for _, hashSize := range []int{20, 32} {
		p := parser{rest: data[headerSize:], version: version, hashSize: hashSize}
		if paths, ok := p.entries(int(count)); ok {
			if shared, ok := p.sharedIndex(); ok {
				return paths, shared, nil
			}
		}
	}
	return nil, "", errMalformed
}

type parser struct {
	rest     []byte
	version  uint32
	hashSize int
	name     []byte // of the last entry
}

func (p *parser) entries(count int) ([]string, bool) {
	limit := maxGrowth * len(p.rest)
	paths := make([]string, count)
	// The names share a few large blocks, not one allocation each.
	const blockSize = 64 << 10
	var block strings.Builder
	for i := range paths {
		if !p.entry() {
			return nil, false
		}
		if limit -= len(p.name); limit < 0 {
			return nil, false
		}
		if block.Cap()-block.Len() < len(p.name) {
			block = strings.Builder{}
			block.Grow(max(blockSize, len(p.name)))
		}
		start := block.Len()
		block.Write(p.name)
		paths[i] = block.String()[start:]
	}
	return paths, true
}

// entry reads one entry's name into p.name.
func (p *parser) entry() bool {
	at := statSize + p.hashSize + 2
	if len(p.rest) < at+2 {
		return false
	}
	flags := binary.BigEndian.Uint16(p.rest[at-2:])
	if flags&extendedFlag != 0 {
		at += 2
	}
	keep := 0
	if p.version == 4 {
		drop, size := offset(p.rest[at:])
		if size == 0 || drop > len(p.name) {
			return false
		}
		keep, at = len(p.name)-drop, at+size
	}
	length := bytes.IndexByte(p.rest[at:], 0)
	if length < 0 {
		return false
	}
	p.name = append(p.name[:keep], p.rest[at:at+length]...)
	end := at + length + 1
	if p.version < 4 {
		end = (end + 7) &^ 7
	}
	if end > len(p.rest) || min(len(p.name), lengthMask) != int(flags&lengthMask) {
		return false
	}
	p.rest = p.rest[end:]
	return true
}

// offset decodes git's variable-width integer, and returns its size or 0.
func offset(data []byte) (value, size int) {
	for i, b := range data[:min(len(data), 4)] {
		value |= int(b & 0x7f)
		if b&0x80 == 0 {
			return value, i + 1
		}
		value = (value + 1) << 7
	}
	return 0, 0
}

// sharedIndex reads the extensions, which must end where the checksum begins.
func (p *parser) sharedIndex() (id string, ok bool) {
	for len(p.rest) >= 8+p.hashSize {
		size := binary.BigEndian.Uint32(p.rest[4:])
		if int64(size) > int64(len(p.rest)-8) {
			return "", false
		}
		if string(p.rest[:4]) == "link" && int(size) >= p.hashSize {
			id = hex.EncodeToString(p.rest[8 : 8+p.hashSize])
		}
		p.rest = p.rest[8+size:]
	}
	if strings.Trim(id, "0") == "" {
		id = ""
	}
	return id, len(p.rest) == p.hashSize
}
