package chdb

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
)

// An exception is an error in ClickHouse's own form, which its clients know how to read.
type exception struct {
	code int
	text string
	// tooLarge is set for a request that is over its limit, for which ClickHouse has no code.
	tooLarge bool
}

func (e *exception) Error() string { return e.text }

// kind is one of ClickHouse's error codes.
type kind struct {
	code int
	name string
}

var (
	badArguments         = kind{36, "BAD_ARGUMENTS"}
	notImplemented       = kind{48, "NOT_IMPLEMENTED"}
	syntaxError          = kind{62, "SYNTAX_ERROR"}
	unknownFormat        = kind{73, "UNKNOWN_FORMAT"}
	readOnly             = kind{164, "READONLY"}
	aborted              = kind{236, "ABORTED"}
	cancelled            = kind{394, "QUERY_WAS_CANCELLED"}
	authenticationFailed = kind{516, "AUTHENTICATION_FAILED"}
	unknownException     = kind{1002, "UNKNOWN_EXCEPTION"}
)

func (k kind) errorf(format string, args ...any) *exception {
	return &exception{code: k.code, text: fmt.Sprintf("Code: %d. DB::Exception: %s. (%s)", k.code, fmt.Sprintf(format, args...), k.name)}
}

var leadingCode = regexp.MustCompile(`^Code: (\d{1,4})\.`)

func engineError(message string) error {
	match := leadingCode.FindStringSubmatch(message)
	if match == nil {
		return unknownException.errorf("%s", message)
	}
	code, _ := strconv.Atoi(match[1]) // The pattern admits only small numbers.
	return &exception{code: code, text: message}
}

// status follows the server's mapping for the codes that callers commonly meet.
func (e *exception) status() int {
	if e.tooLarge {
		return http.StatusRequestEntityTooLarge
	}
	switch e.code {
	case 6, 26, 27, 36, 38, 41, 43, 53, 62, 72, 117, 456, 457: // malformed text, values and arguments
		return http.StatusBadRequest
	case 164, 497, 516: // read-only, not granted, not authenticated
		return http.StatusForbidden
	case 46, 47, 60, 73, 81, 115: // an unknown function, column, table, format, database or setting
		return http.StatusNotFound
	case 159: // out of time
		return http.StatusRequestTimeout
	case 48:
		return http.StatusNotImplemented
	default:
		return http.StatusInternalServerError
	}
}

func writeException(w http.ResponseWriter, err error) {
	e, ok := errors.AsType[*exception](err)
	if !ok {
		e = unknownException.errorf("%v", err)
	}
	w.Header().Set("X-ClickHouse-Exception-Code", strconv.Itoa(e.code))
	http.Error(w, e.text, e.status())
}
