package embed

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// ONNX Runtime's C API is a table of functions that only ever grows. These are their places in
// the OrtApi struct of onnxruntime_c_api.h.
const (
	ortGetErrorMessage            = 2
	ortCreateEnv                  = 3
	ortDisableTelemetryEvents     = 6
	ortCreateSessionFromArray     = 8
	ortRun                        = 9
	ortCreateSessionOptions       = 10
	ortDisableMemPattern          = 17
	ortSetIntraOpNumThreads       = 24
	ortSessionGetInputCount       = 30
	ortSessionGetInputName        = 36
	ortSessionGetOutputName       = 37
	ortCreateTensorWithData       = 49
	ortGetTensorMutableData       = 51
	ortGetTensorElementType       = 60
	ortGetTensorShapeElementCount = 64
	ortGetTensorTypeAndShape      = 65
	ortCreateCPUMemoryInfo        = 69
	ortAllocatorFree              = 76
	ortGetDefaultAllocator        = 78
	ortReleaseStatus              = 93
	ortReleaseSession             = 95
	ortReleaseValue               = 96
	ortReleaseTensorTypeAndShape  = 99
	ortReleaseSessionOptions      = 100
	ortAddSessionConfigEntry      = 130

	ortAPIVersion = 21
	ortLogFatal   = 4 // Errors come back as values, so the library need not print them too.

	elementFloat = 1
	elementInt8  = 3
	elementInt64 = 7
)

// library is a loaded ONNX Runtime.
type library struct {
	table                  *[ortAddSessionConfigEntry + 1]uintptr
	env, memory, allocator uintptr
}

// The runtime allows one environment per process, so the library is loaded once and kept.
var loaded struct {
	sync.Mutex
	*library
}

func loadLibrary(path string) (*library, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.library != nil {
		return loaded.library, nil
	}
	handle, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, fmt.Errorf("load ONNX Runtime: %w", err)
	}
	if err := disableTelemetry(handle); err != nil {
		return nil, err
	}
	entry, err := purego.Dlsym(handle, "OrtGetApiBase")
	if err != nil {
		return nil, fmt.Errorf("%s is not ONNX Runtime: %w", path, err)
	}
	var base func() *[1]uintptr
	var table func(version uint32) *[ortAddSessionConfigEntry + 1]uintptr
	purego.RegisterFunc(&base, entry)
	purego.RegisterFunc(&table, base()[0])
	l := &library{table: table(ortAPIVersion)}
	if l.table == nil {
		return nil, fmt.Errorf("%s is older than ONNX Runtime 1.%d", path, ortAPIVersion)
	}
	err = l.call(ortCreateEnv, ortLogFatal, uintptr(unsafe.Pointer(cString("weft"))), uintptr(unsafe.Pointer(&l.env)))
	if err == nil {
		err = errors.Join(
			l.call(ortDisableTelemetryEvents, l.env),
			l.call(ortCreateCPUMemoryInfo, 0, 0, uintptr(unsafe.Pointer(&l.memory))),
			l.call(ortGetDefaultAllocator, uintptr(unsafe.Pointer(&l.allocator))))
	}
	if err != nil {
		return nil, fmt.Errorf("start ONNX Runtime: %w", err)
	}
	loaded.library = l
	return l, nil
}

// disableTelemetry stops the makers' builds from reporting usage. They read the variable from
// the C library's environment, which os.Setenv does not reach without cgo.
func disableTelemetry(handle uintptr) error {
	symbol, err := purego.Dlsym(handle, "setenv")
	if err != nil {
		return fmt.Errorf("turn off ONNX Runtime's telemetry: %w", err)
	}
	var setenv func(name, value string, overwrite int32) int32
	purego.RegisterFunc(&setenv, symbol)
	if setenv("ORT_DISABLE_TELEMETRY", "1", 1) != 0 {
		return errors.New("turn off ONNX Runtime's telemetry: setenv failed")
	}
	return nil
}

// call runs a function that returns a status.
//
//go:uintptrescapes
func (l *library) call(function int, args ...uintptr) error {
	status, _, _ := purego.SyscallN(l.table[function], args...)
	if status == 0 {
		return nil
	}
	defer l.release(ortReleaseStatus, status)
	var message func(uintptr) string
	purego.RegisterFunc(&message, l.table[ortGetErrorMessage])
	return errors.New(message(status))
}

func (l *library) release(function int, object uintptr) { purego.SyscallN(l.table[function], object) }

// cString is only given text without NUL: constants, file paths and names read from C.
func cString(s string) *byte { return &append([]byte(s), 0)[0] }

// session is one loaded network, which takes token ids. It is safe for concurrent
// use until it is closed.
type session struct {
	*library
	handle uintptr
	inputs []string
	output string
}

// newSession loads a serialised network, whose external weights (if any) lie in dir.
func (l *library) newSession(network []byte, dir string, threads int) (*session, error) {
	if len(network) == 0 {
		return nil, fmt.Errorf("the network's file is empty: %w", os.ErrInvalid)
	}
	var options uintptr
	if err := l.call(ortCreateSessionOptions, uintptr(unsafe.Pointer(&options))); err != nil {
		return nil, err
	}
	defer l.release(ortReleaseSessionOptions, options)
	set := func(key, value string) error {
		return l.call(ortAddSessionConfigEntry, options,
			uintptr(unsafe.Pointer(cString(key))), uintptr(unsafe.Pointer(cString(value))))
	}
	s := &session{library: l}
	err := errors.Join(
		l.call(ortSetIntraOpNumThreads, options, uintptr(threads)),
		l.call(ortDisableMemPattern, options), // Every text has another length.
		set("session.intra_op.allow_spinning", "0"),
		set("session.model_external_initializers_file_folder_path", dir))
	if err == nil {
		err = l.call(ortCreateSessionFromArray, l.env, uintptr(unsafe.Pointer(&network[0])), uintptr(len(network)),
			options, uintptr(unsafe.Pointer(&s.handle)))
	}
	if err != nil {
		return nil, err
	}
	if err := s.readNames(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) readNames() (err error) {
	var count uintptr
	if err := s.call(ortSessionGetInputCount, s.handle, uintptr(unsafe.Pointer(&count))); err != nil {
		return err
	}
	s.inputs = make([]string, count)
	for i := range s.inputs {
		if s.inputs[i], err = s.name(ortSessionGetInputName, i); err != nil {
			return err
		}
	}
	if count == 0 {
		return errors.New("the network takes no input")
	}
	s.output, err = s.name(ortSessionGetOutputName, 0)
	return err
}

func (s *session) name(function, i int) (string, error) {
	var name *byte
	if err := s.call(function, s.handle, uintptr(i), s.allocator, uintptr(unsafe.Pointer(&name))); err != nil {
		return "", err
	}
	return unix.BytePtrToString(name), s.call(ortAllocatorFree, s.allocator, uintptr(unsafe.Pointer(name)))
}

// run gives read the network's output for one text, or for a pair whose second begins at ids[second]. Texts are
// never batched, because padding wastes work and a quantised network's result would depend on the batch.
func (s *session) run(ids []int64, second int, read func(output []float32) error) error {
	var pins runtime.Pinner
	defer pins.Unpin()
	names := make([]*byte, len(s.inputs))
	values := make([]uintptr, len(s.inputs))
	shape := []int64{1, int64(len(ids))}
	for i, name := range s.inputs {
		data, err := inputFor(name, ids, second)
		if err != nil {
			return err
		}
		names[i] = cString(name)
		pins.Pin(names[i])
		pins.Pin(&data[0])
		if err := s.call(ortCreateTensorWithData, s.memory, uintptr(unsafe.Pointer(&data[0])), uintptr(8*len(data)),
			uintptr(unsafe.Pointer(&shape[0])), 2, elementInt64, uintptr(unsafe.Pointer(&values[i]))); err != nil {
			return err
		}
		defer s.release(ortReleaseValue, values[i])
	}

	outputName := cString(s.output)
	pins.Pin(outputName)
	var output, info, count uintptr
	if err := s.call(ortRun, s.handle, 0, uintptr(unsafe.Pointer(&names[0])), uintptr(unsafe.Pointer(&values[0])),
		uintptr(len(values)), uintptr(unsafe.Pointer(&outputName)), 1, uintptr(unsafe.Pointer(&output))); err != nil {
		return err
	}
	defer s.release(ortReleaseValue, output)
	if err := s.call(ortGetTensorTypeAndShape, output, uintptr(unsafe.Pointer(&info))); err != nil {
		return err
	}
	defer s.release(ortReleaseTensorTypeAndShape, info)
	var element int32
	var rows *float32
	if err := errors.Join(
		s.call(ortGetTensorElementType, info, uintptr(unsafe.Pointer(&element))),
		s.call(ortGetTensorShapeElementCount, info, uintptr(unsafe.Pointer(&count))),
		s.call(ortGetTensorMutableData, output, uintptr(unsafe.Pointer(&rows)))); err != nil {
		return err
	}
	if element != elementFloat || count == 0 {
		return fmt.Errorf("the network's output %q is not floats", s.output)
	}
	return read(unsafe.Slice(rows, count))
}

func inputFor(name string, ids []int64, second int) ([]int64, error) {
	data := make([]int64, len(ids))
	for i := range data {
		switch name {
		case "input_ids":
			data[i] = ids[i]
		case "attention_mask":
			data[i] = 1
		case "position_ids":
			data[i] = int64(i)
		case "token_type_ids":
			if i >= second {
				data[i] = 1
			}
		default:
			return nil, fmt.Errorf("the network wants an input %q, which a text encoder does not have", name)
		}
	}
	return data, nil
}

func (s *session) close() { s.release(ortReleaseSession, s.handle) }
