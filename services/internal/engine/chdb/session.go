package chdb

import (
	"bytes"
	"maps"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// A session is one connection to the engine. It runs one statement at a time.
type session struct {
	lib    *library
	handle *uintptr
	tag    string // its log_comment, by which another session can kill its query
	setup  string // the statements that chose its database and settings
	last   summary
}

// summary is what a statement did, as the header X-ClickHouse-Summary says it.
// The JDBC driver's 0.9 releases take a reply without it for one with no rows.
type summary struct {
	ReadRows   uint64 `json:"read_rows,string"`
	ResultRows uint64 `json:"result_rows,string"`
}

func (s *session) close() { s.lib.closeConn(s.handle) }

// query runs sql and returns all of its output. Parameter values are in ClickHouse's escaped text form.
func (s *session) query(sql, format string, parameters map[string]string) ([]byte, error) {
	names := slices.Collect(maps.Keys(parameters))
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = parameters[name]
	}

	var pinner runtime.Pinner
	defer pinner.Unpin()
	namePointers, nameLengths := cStrings(&pinner, names)
	valuePointers, valueLengths := cStrings(&pinner, values)
	return s.take(s.lib.query(*s.handle, unsafe.StringData(sql), len(sql), unsafe.StringData(format), len(format),
		namePointers, nameLengths, valuePointers, valueLengths, len(names)))
}

// stream runs a SELECT, and sends its output a block at a time.
func (s *session) stream(sql, format string, send func([]byte) error) error {
	stream := s.lib.stream(*s.handle, unsafe.StringData(sql), len(sql), unsafe.StringData(format), len(format))
	defer s.lib.resultDestroy(stream)
	if message := s.lib.resultError(stream); message != "" {
		return engineError(message)
	}
	for {
		part, err := s.take(s.lib.streamFetch(*s.handle, stream))
		if err != nil || len(part) == 0 {
			return err
		}
		if err := send(part); err != nil {
			s.lib.streamCancel(*s.handle, stream)
			return err
		}
	}
}

// insert runs an INSERT statement that has no FORMAT clause, with data as its rows.
func (s *session) insert(sql, format string, data [][]byte) error {
	stream := s.lib.insert(*s.handle, sql, format)
	defer s.lib.insertDestroy(stream)
	if message := s.lib.insertError(stream); message != "" {
		return engineError(message)
	}

	// A failed append is reported, with its cause, when the stream is finished.
	for _, chunk := range data {
		if len(chunk) > 0 && s.lib.insertAppend(stream, unsafe.SliceData(chunk), len(chunk)) != 0 {
			break
		}
	}
	_, err := s.take(s.lib.insertDone(stream))
	return err
}

// onlyReads asks the engine's parser whether sql is a single statement that changes nothing and names no output file.
func (s *session) onlyReads(sql string) bool {
	out := analysis{size: uint32(unsafe.Sizeof(analysis{}))}
	failed := s.lib.classify(*s.handle, unsafe.StringData(sql), len(sql), nil, 0, &out)
	return failed == 0 && out.statements == 1 && out.class == classReadOnly
}

// column returns the values of a query's only column, which must hold no white space.
func (s *session) column(sql string) ([]string, error) {
	out, err := s.query(sql, "TSVRaw", nil)
	return strings.Fields(string(out)), err
}

// take copies a result out of the engine's memory and frees it.
func (s *session) take(result uintptr) ([]byte, error) {
	if result == 0 {
		return nil, engineError("the engine returned no result")
	}
	defer s.lib.resultDestroy(result)
	if message := s.lib.resultError(result); message != "" {
		return nil, engineError(message)
	}
	s.last = summary{ReadRows: s.lib.resultRead(result), ResultRows: s.lib.resultRows(result)}
	return bytes.Clone(unsafe.Slice(s.lib.resultBuffer(result), s.lib.resultLength(result))), nil
}
