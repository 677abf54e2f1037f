package chdb

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// request is what a client asked for, in the terms of ClickHouse's HTTP interface.
type request struct {
	query      string // from the URL; the body continues it, or holds its rows
	body       chunks
	id         queryID
	database   string
	format     string // for a statement with no FORMAT clause
	revision   uint64 // of the Native format that the client reads
	compress   bool
	parameters map[string]string
	settings   map[string]string
	summary    *summary // set once an analyst's statement has run
	reply      *reply
}

// transportOptions are the URL's options that are not settings of the engine.
// There are no sessions and no progress headers, so most have nothing to act on.
var transportOptions = []string{
	"query", "database", "default_format", "client_protocol_version", "compress", "user", "password",
	"query_id", "quota_key", "session_id", "session_timeout", "session_check", "close_session", "stacktrace",
	"buffer_size", "wait_end_of_query", "enable_http_compression", "send_progress_in_http_headers",
	"http_headers_progress_interval_ms", "cancel_http_readonly_queries_on_client_close",
	"network_compression_method", "network_zstd_compression_level",
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func credentials(r *http.Request, options url.Values) (user, password string) {
	if user := r.Header.Get("X-ClickHouse-User"); user != "" {
		return user, r.Header.Get("X-ClickHouse-Key")
	}
	if user, password, ok := r.BasicAuth(); ok {
		return user, password
	}
	return options.Get("user"), options.Get("password")
}

func readRequest(w http.ResponseWriter, r *http.Request, options url.Values, maxBytes int64) (*request, error) {
	if r.Header.Get("Content-Encoding") != "" || options.Get("decompress") == "1" {
		return nil, notImplemented.errorf("Compressed requests are not supported, and only services may insert")
	}
	user, password := credentials(r, options) // A form can add to the options, and is not authenticated.
	r.Body = http.MaxBytesReader(w, r.Body, maxBytes)
	body, err := readBody(r, options, maxBytes)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refusal := badArguments.errorf("The request is over the limit of %d bytes", maxBytes)
		refusal.tooLarge = true
		return nil, refusal
	}
	if _, refused := errors.AsType[*exception](err); refused {
		return nil, err
	}
	if err != nil {
		return nil, badArguments.errorf("Cannot read the request: %v", err)
	}

	req := &request{
		query:      options.Get("query"),
		body:       body,
		id:         queryID{user, password, cmp.Or(options.Get("query_id"), r.Header.Get("X-ClickHouse-Query-Id"))},
		database:   cmp.Or(options.Get("database"), r.Header.Get("X-ClickHouse-Database"), Database),
		format:     cmp.Or(options.Get("default_format"), r.Header.Get("X-ClickHouse-Format"), "TabSeparated"),
		compress:   options.Get("compress") == "1",
		parameters: map[string]string{},
		settings:   map[string]string{},
	}
	if req.revision, err = strconv.ParseUint(cmp.Or(options.Get("client_protocol_version"), "0"), 10, 64); err != nil {
		return nil, badArguments.errorf("client_protocol_version must be a number")
	}
	for name := range options {
		if parameter, ok := strings.CutPrefix(name, "param_"); ok {
			req.parameters[parameter] = options.Get(name)
		} else if !plainName.MatchString(name) {
			return nil, badArguments.errorf("%q is not the name of a setting", name)
		} else if !slices.Contains(transportOptions, name) {
			req.settings[name] = options.Get(name)
		}
	}
	return req, nil
}

// readBody returns the body, or adds its fields to options if it is a multipart form.
// Reading all of it first means that a client that breaks off inserts nothing.
func readBody(r *http.Request, options url.Values, maxBytes int64) (chunks, error) {
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); media != "multipart/form-data" {
		return readChunks(r.Body)
	}

	// The whole form may be held in memory, so none of it goes to a temporary file.
	if err := r.ParseMultipartForm(maxBytes); err != nil {
		return nil, err
	}
	if len(r.MultipartForm.File) > 0 {
		return nil, notImplemented.errorf("External tables are not supported; pass an array parameter")
	}
	maps.Copy(options, r.MultipartForm.Value)
	return nil, nil
}

func (r *request) sql() string {
	return strings.TrimSpace(r.query + "\n" + string(bytes.Join(r.body, nil)))
}

var quoter = strings.NewReplacer(`\`, `\\`, "'", `\'`, "`", "\\`")

// setup is the SQL that gives a session this request's database and settings.
func (r *request) setup() string {
	setup := "USE `" + quoter.Replace(r.database) + "`"
	for _, name := range slices.Sorted(maps.Keys(r.settings)) {
		setup += "; SET " + name + " = '" + quoter.Replace(r.settings[name]) + "'"
	}
	return setup
}
