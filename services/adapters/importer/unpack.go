package importer

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/internal/disk"
)

// The limits on packed files: zips, tarballs and gzips. Nothing is extracted to a path that one names.
const (
	// An input may expand to expansionFloor plus expansionRatio times its own size, over all its
	// layers. The most repetitive real exports, XML and JSON, reach about a third of that ratio.
	expansionFloor = 64 << 20
	expansionRatio = 250

	maxPackDepth = 4 // A .tar.gz counts as two.
	maxEntries   = 1_000_000
)

var errExpansion = fmt.Errorf("expands to more than %d times its size, which is the limit; if you trust it, unpack it and import the folder",
	expansionRatio)

// source says where a stream comes from.
type source struct {
	name  string
	path  string // As in scan.File.
	named bool
	depth int
	// random is set for a file on disk, which a zip reader can use as it is.
	random io.ReaderAt
	size   int64

	budget *budget
}

// budget is shared by everything inside one input.
type budget struct {
	packed, expanded int64
	entries          int
}

func (b *budget) check() error {
	if b.expanded > expansionFloor+expansionRatio*b.packed {
		return errExpansion
	}
	if b.entries > maxEntries {
		return fmt.Errorf("holds more than the limit of %d files", maxEntries)
	}
	return nil
}

// unpacker returns nil if the file is not a packed one.
func (r *run) unpacker(f *scan.File) func(source, *scan.File) error {
	const tarMagicAt = 257
	var unpack func(source, *scan.File) error
	switch {
	case bytes.HasPrefix(f.Magic, []byte("\x1f\x8b")):
		unpack = r.gunzip
	case bytes.HasPrefix(f.Magic, []byte("PK\x03\x04")), bytes.HasPrefix(f.Magic, []byte("PK\x05\x06")):
		unpack = r.unzip
	case len(f.Magic) > tarMagicAt && bytes.HasPrefix(f.Magic[tarMagicAt:], []byte("ustar")) && f.Magic[tarMagicAt-1] == 0:
		unpack = r.untar
	default:
		return nil
	}

	return func(s source, f *scan.File) error {
		if s.depth >= maxPackDepth {
			return fmt.Errorf("zip, tar or gzip files are nested deeper than the limit of %d", maxPackDepth)
		}
		return unpack(s, f)
	}
}

// inside reads a stream that came out of s.
func (r *run) inside(s source, name string, named bool, stream io.Reader) {
	inner := source{name: name, named: named, depth: s.depth + 1, budget: s.budget}
	r.read(inner, &meter{stream, func(n int64) error {
		s.budget.expanded += n
		return r.halted(s)
	}})
}

func (r *run) halted(s source) error {
	if err := context.Cause(r.ctx); err != nil {
		return err
	}
	return s.budget.check()
}

func (r *run) gunzip(s source, f *scan.File) error {
	stream, err := gzip.NewReader(f.Raw())
	if err != nil {
		return fmt.Errorf("damaged gzip: %w", err)
	}
	r.inside(s, s.name, s.named, stream)
	return nil
}

// entry reads one file of a zip or tarball.
func (r *run) entry(s source, name string, stream io.Reader) error {
	name = strings.ToValidUTF8(strings.ReplaceAll(name, `\`, "/"), "?")
	s.budget.entries++
	if !slices.ContainsFunc(strings.Split(name, "/"), hidden) {
		r.inside(s, s.name+"/"+name, false, stream)
	}
	return r.halted(s)
}

func (r *run) untar(s source, f *scan.File) error {
	tarball := tar.NewReader(f.Raw())
	for {
		header, err := tarball.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("read tar: %w", err)
		}
		if header.Typeflag == tar.TypeReg {
			if err := r.entry(s, header.Name, tarball); err != nil {
				return err
			}
		}
	}
}

func (r *run) unzip(s source, f *scan.File) error {
	onDisk := s.random != nil
	if onDisk {
		s.budget.packed = s.size
	} else {
		// A zip's index is at its end, so a stream has to be kept somewhere first.
		spool, err := disk.Scratch()
		if err != nil {
			return fmt.Errorf("hold the zip in a temporary file: %w", err)
		}
		defer func() { _ = spool.Close() }()
		if s.size, err = io.Copy(spool, f.Raw()); err != nil {
			return fmt.Errorf("hold the zip in a temporary file: %w", err)
		}
		s.random = spool
	}

	random := &tracked{ReaderAt: s.random}
	zipFile, err := zip.NewReader(random, s.size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("damaged or incomplete zip: %w", err)
	}
	if onDisk {
		random.progress = &r.progress
	}

	for _, file := range zipFile.File {
		if !file.Mode().IsRegular() {
			continue
		}
		const encrypted = 1
		stream, err := file.Open()
		if file.Flags&encrypted != 0 {
			err = errors.New("is protected by a password: unpack it and import the folder")
		}
		if err != nil {
			r.report.add(s.name + "/" + file.Name).Err = err
			continue
		}
		err = r.entry(s, file.Name, stream)
		_ = stream.Close() // A bad checksum has already failed the read.
		if err != nil {
			return err
		}
	}
	return nil
}

// tracked counts a zip's reads as progress.
type tracked struct {
	io.ReaderAt
	progress *Progress
}

func (t *tracked) ReadAt(p []byte, offset int64) (int, error) {
	n, err := t.ReaderAt.ReadAt(p, offset)
	if t.progress != nil {
		t.progress.Done = min(t.progress.Done+int64(n), t.progress.Total)
	}
	return n, err
}
