// Package scan reads files as people really save them: encodings, numbers, dates, tables, and
// JSON and XML as bounded streams that survive a damaged record.
package scan

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

const (
	// HeadBytes is how much of a file detection sees.
	HeadBytes = 64 << 10
	// MaxRecordBytes bounds one line, JSON record or XML tag.
	MaxRecordBytes = 16 << 20
	// MaxWholeBytes bounds a file of a format that must be read whole.
	MaxWholeBytes = 256 << 20
	// MaxDepth bounds the nesting of JSON and XML.
	MaxDepth = 100
)

// Damage takes a report of input that could not be read. Reading goes on after it.
type Damage func(line int, err error)

// AtLine adds a line to an error, unless the line is zero.
func AtLine(line int, err error) error {
	if line == 0 {
		return err
	}
	return fmt.Errorf("line %d: %w", line, err)
}

// File is one input, which can be read once: as text, or as bytes.
type File struct {
	// Name is the path, with slashes, through any zips or tarballs.
	Name string
	// Path is absolute, with slashes. It is empty unless the input is a file on disk by itself.
	Path string
	// Magic is the first HeadBytes as they are, and Head the same as text.
	Magic []byte
	Head  string

	raw      io.Reader
	encoding encoding.Encoding // Nil for UTF-8.
	text     repair
}

// Open reads the head of a file. The encoding is found from the content, unless one is given.
func Open(name string, r io.Reader, given encoding.Encoding) (*File, error) {
	buffered := bufio.NewReaderSize(r, HeadBytes)
	magic, err := buffered.Peek(HeadBytes)
	f := &File{Name: name, Magic: bytes.Clone(magic), raw: buffered}
	if err != nil && !errors.Is(err, io.EOF) {
		if len(magic) == 0 {
			return nil, err
		}
		// What came before the fault is still worth reading, as in a tarball that was cut short.
		f.raw = io.MultiReader(bytes.NewReader(f.Magic), failing{err})
	}

	f.encoding = detectEncoding(f.Magic, given)
	f.Head = f.Decode(f.Magic)
	f.text = repair{}
	return f, nil
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// Base is the file's own name, without folders.
func (f *File) Base() string { return path.Base(f.Name) }

// Raw returns the file's bytes as a stream.
func (f *File) Raw() io.Reader { return f.raw }

// Reader returns the file as UTF-8, with no byte-order mark, and with \n for every line end.
func (f *File) Reader() *bufio.Reader {
	return bufio.NewReaderSize(transform.NewReader(f.raw, f.decoder()), HeadBytes)
}

// Decode is Reader for bytes that were taken from Raw.
func (f *File) Decode(raw []byte) string {
	text, _, _ := transform.Bytes(f.decoder(), raw) // The decoders replace what is invalid.
	return string(text)
}

// Guessed says whether text that was not UTF-8 has been read as Windows-1252.
func (f *File) Guessed() bool { return f.text.guessed }

func (f *File) decoder() transform.Transformer {
	if f.encoding == nil {
		return &f.text
	}
	return transform.Chain(f.encoding.NewDecoder(), &f.text)
}

// Whole reads all of r, up to MaxWholeBytes.
func Whole(r io.Reader) ([]byte, error) {
	all, err := io.ReadAll(io.LimitReader(r, MaxWholeBytes+1))
	if len(all) > MaxWholeBytes {
		return nil, fmt.Errorf("larger than the limit of %d MB for this format", MaxWholeBytes>>20)
	}
	return all, err
}

// Encoding finds an encoding by its usual name, such as windows-1251 or gbk.
func Encoding(name string) (encoding.Encoding, error) {
	found, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %q: use a name such as windows-1251, gbk or shift_jis", name)
	}
	return found, nil
}

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)`)

func detectEncoding(head []byte, given encoding.Encoding) encoding.Encoding {
	start := string(head[:min(len(head), 256)])
	zeros := func(first int) bool { return len(start) >= 4 && start[first] == 0 && start[first+2] == 0 }
	switch {
	case strings.HasPrefix(start, "\xef\xbb\xbf"):
		return nil
	case strings.HasPrefix(start, "\xff\xfe\x00\x00"), strings.HasPrefix(start, "\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case strings.HasPrefix(start, "\xff\xfe"), zeros(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case strings.HasPrefix(start, "\xfe\xff"), zeros(0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}

	// An editor that saves as UTF-8 leaves the old declaration in place. Latin-1 needs no
	// declaration, since repair reads it.
	var declared encoding.Encoding
	if m := declaredEncoding.FindStringSubmatch(start); m != nil && !strings.HasPrefix(strings.ToLower(m[1]), "utf") {
		declared, _ = htmlindex.Get(m[1])
		if isWideUTF8(head) {
			declared = nil
		}
	}
	return cmp.Or(given, declared)
}

// isWideUTF8 says whether the head, which may end inside a character, is UTF-8 and not just ASCII.
func isWideUTF8(head []byte) bool {
	if len(head) == HeadBytes {
		head = bytes.TrimRightFunc(head, func(r rune) bool { return r == utf8.RuneError })
	}
	return utf8.Valid(head) && utf8.RuneCount(head) < len(head)
}

// repair passes UTF-8 on, reads any other byte as Windows-1252, makes every line end \n, and
// drops NULs and the byte-order marks that joining files leaves anywhere.
type repair struct {
	afterCR bool
	guessed bool
}

func (r *repair) Reset() { r.afterCR = false }

func (r *repair) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		plain := read
		for limit := min(len(src), read+len(dst)-written); plain < limit; plain++ {
			if c := src[plain]; c <= '\r' || c >= utf8.RuneSelf {
				break
			}
		}
		if plain > read {
			written += copy(dst[written:], src[read:plain])
			read = plain
			r.afterCR = false
			continue
		}

		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		if !atEOF && !utf8.FullRune(src[read:]) {
			return written, read, transform.ErrShortSrc
		}
		c, size := utf8.DecodeRune(src[read:])
		if c == utf8.RuneError && size == 1 {
			c = charmap.Windows1252.DecodeByte(src[read])
			r.guessed = true
		}
		read += size

		afterCR := r.afterCR
		r.afterCR = c == '\r'
		switch {
		case c == 0, c == '\ufeff', c == '\n' && afterCR:
		case c == '\r':
			written += utf8.EncodeRune(dst[written:], '\n')
		default:
			written += utf8.EncodeRune(dst[written:], c)
		}
	}
	return written, read, nil
}

var errTooLong = fmt.Errorf("longer than the limit of %d MB for one record", MaxRecordBytes>>20)

// Lines calls visit with each line, which is valid only during the call.
func Lines(r *bufio.Reader, damaged Damage, visit func(number int, line []byte)) error {
	var buf []byte
	for number := 1; ; number++ {
		line, long, err := readLine(r, &buf)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case long:
			damaged(number, errTooLong)
		default:
			visit(number, line)
		}
	}
}

// readLine returns the next line without its end, or says that it was too long to keep.
func readLine(r *bufio.Reader, buf *[]byte) (line []byte, long bool, err error) {
	line, err = r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		*buf = append((*buf)[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = r.ReadSlice('\n')
			long = long || len(*buf)+len(line) > MaxRecordBytes
			if !long {
				*buf = append(*buf, line...)
			}
		}
		line = *buf
	}
	if errors.Is(err, io.EOF) && len(line) > 0 {
		err = nil
	}
	return bytes.TrimSuffix(line, []byte("\n")), long, err
}

// Quote shows a piece of input in a message, shortened.
func Quote(text string) string {
	const most = 60
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return fmt.Sprintf("%q", text)
}
