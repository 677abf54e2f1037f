package chdb

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/weftlog/weft/services/internal/engine/npm"
)

// LibraryEnv names the variable that points at a libchdb to use in place of the pinned one.
const LibraryEnv = "WEFT_CHDB_LIB"

const libraryName = "libchdb.so" // chDB uses this name on macOS too

// pinned holds the builds whose checksum we know. Other platforms install the library themselves.
var pinned = map[string]npm.File{
	"linux/amd64": {
		Package:   "@chdb/lib-linux-x64-gnu",
		Version:   "26.7.3-stable.1",
		Path:      libraryName,
		Integrity: "sha512-XP97mMqnc5tZpKQywR8N7cLTsHNiTmHr30pC5mzo3jWmukjKn2IBa60c2B/gWUNcuFjOMjWoorQICCqBVj5wpw==",
	},
}

var installFolders = []string{"/usr/local/lib", "/opt/homebrew/lib", "/usr/lib"}

// library is the part of chdb.h that we call. Handles are addresses that C owns.
type library struct {
	setSignalHandlers func(enabled int32)
	connect           func(argc int32, argv **byte) *uintptr
	closeConn         func(conn *uintptr)
	classify          func(conn uintptr, sql *byte, n int, database *byte, databaseLen int, out *analysis) int32
	query             func(conn uintptr, sql *byte, n int, format *byte, formatLen int,
		names **byte, nameLens *int, values **byte, valueLens *int, count int) uintptr

	stream       func(conn uintptr, sql *byte, n int, format *byte, formatLen int) uintptr
	streamFetch  func(conn, stream uintptr) uintptr
	streamCancel func(conn, stream uintptr)

	insert        func(conn uintptr, sql, format string) uintptr
	insertAppend  func(stream uintptr, data *byte, n int) int32
	insertDone    func(stream uintptr) uintptr
	insertError   func(stream uintptr) string
	insertDestroy func(stream uintptr)

	resultBuffer  func(result uintptr) *byte
	resultLength  func(result uintptr) int
	resultError   func(result uintptr) string
	resultRows    func(result uintptr) uint64
	resultRead    func(result uintptr) uint64
	resultDestroy func(result uintptr)
}

// analysis is chdb_query_analysis_v1.
type analysis struct {
	size, statements uint32
	_                uint32 // flags
	class            uint32
}

const classReadOnly = 0

// A library cannot be unloaded, so the first that loads serves the process for good.
var loaded struct {
	sync.Mutex
	*library
}

func load(ctx context.Context, progress io.Writer) (*library, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.library != nil {
		return loaded.library, nil
	}

	lib, err := find(ctx, progress)
	if err != nil {
		return nil, err
	}
	lib.setSignalHandlers(0) // Its handlers would replace those of the Go runtime.
	loaded.library = lib
	return lib, nil
}

func find(ctx context.Context, progress io.Writer) (*library, error) {
	if path := os.Getenv(LibraryEnv); path != "" {
		lib, err := bind(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", LibraryEnv, err)
		}
		return lib, nil
	}

	// An installed library that is too old is passed over.
	for _, folder := range installFolders {
		if lib, err := bind(filepath.Join(folder, libraryName)); err == nil {
			return lib, nil
		}
	}

	const ways = "install libchdb 26.7.3 or later (https://github.com/chdb-io/chdb-core/releases) and set " +
		LibraryEnv + " to its path, or use a ClickHouse server with --clickhouse"
	platform := runtime.GOOS + "/" + runtime.GOARCH
	file, ok := pinned[platform]
	if !ok {
		return nil, fmt.Errorf("no build of the embedded ClickHouse is pinned for %s: %s", platform, ways)
	}
	path, err := npm.Fetch(ctx, file, progress)
	if err != nil {
		return nil, fmt.Errorf("%w\nOtherwise, %s", err, ways)
	}
	return bind(path)
}

func bind(path string) (*library, error) {
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return nil, fmt.Errorf("load the ClickHouse engine: %w", err)
	}

	var lib library
	for name, function := range map[string]any{
		"chdb_set_signal_handlers_enabled": &lib.setSignalHandlers,
		"chdb_connect":                     &lib.connect,
		"chdb_close_conn":                  &lib.closeConn,
		"chdb_classify_query_n":            &lib.classify,
		"chdb_query_with_params_n":         &lib.query,
		"chdb_stream_query_n":              &lib.stream,
		"chdb_stream_fetch_result":         &lib.streamFetch,
		"chdb_stream_cancel_query":         &lib.streamCancel,
		"chdb_stream_insert":               &lib.insert,
		"chdb_stream_append":               &lib.insertAppend,
		"chdb_stream_done":                 &lib.insertDone,
		"chdb_stream_insert_error":         &lib.insertError,
		"chdb_destroy_insert_stream":       &lib.insertDestroy,
		"chdb_result_buffer":               &lib.resultBuffer,
		"chdb_result_length":               &lib.resultLength,
		"chdb_result_error":                &lib.resultError,
		"chdb_result_rows_read":            &lib.resultRows,
		"chdb_result_storage_rows_read":    &lib.resultRead,
		"chdb_destroy_query_result":        &lib.resultDestroy,
	} {
		address, err := purego.Dlsym(handle, name)
		if err != nil {
			return nil, fmt.Errorf("%s has no %s: libchdb 26.7.3 or later is needed", path, name)
		}
		purego.RegisterFunc(function, address)
	}
	return &lib, nil
}

// cStrings lays strings out for C. They stay put until pinner is unpinned.
func cStrings(pinner *runtime.Pinner, texts []string) (pointers **byte, lengths *int) {
	starts, sizes := make([]*byte, len(texts)), make([]int, len(texts))
	for i, text := range texts {
		terminated := append([]byte(text), 0)
		starts[i], sizes[i] = &terminated[0], len(text)
		pinner.Pin(starts[i])
	}
	return unsafe.SliceData(starts), unsafe.SliceData(sizes)
}
