package chdb

import (
	"context"
	"crypto/subtle"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
)

// maxServiceRequestBytes is no limit in practice. A flush is one atomic insert, so one that was refused for its size
// would be refused at every retry, and would stop every household.
const maxServiceRequestBytes = 1 << 40

// waitSetting, as zero, is how a service asks for a long result in parts. A server always sends them so, but here
// a whole result is quicker, and its failure can still be told.
const waitSetting = "http_wait_end_of_query"

// serviceSettings make a batch one block, written before the reply, and leave room for large array parameters.
var serviceSettings = []string{
	"--async_insert=0",
	"--max_insert_block_size=1000000000",
	"--max_query_size=" + strconv.Itoa(maxHeaderBytes),
	"--max_ast_elements=10000000",
	"--max_expanded_ast_elements=10000000",
}

var insertWithRows = regexp.MustCompile(`(?is)^\s*(INSERT\s.*)\sFORMAT\s+(\w+)\s*$`)

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == "/ping", r.URL.Path == "/" && r.URL.RawQuery == "" && r.Method != http.MethodPost:
		_, _ = io.WriteString(w, "Ok.\n")
	case r.URL.Path != "/":
		http.Error(w, "Send queries to /, and health checks to /ping.", http.StatusNotFound)
	default:
		if err := s.answer(w, r); err != nil {
			writeException(w, err)
		}
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) error {
	options, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return badArguments.errorf("Cannot read the URL: %v", err)
	}

	run, maxBytes := s.runForService, int64(maxServiceRequestBytes)
	user, password := credentials(r, options)
	isService := subtle.ConstantTimeCompare([]byte(password), []byte(s.password)) == 1
	switch {
	case isService && user == serviceUser:
	case isService && user == stockUser && s.stock:
		if err := checkStockLimits(r, options); err != nil {
			return err
		}
		run = s.runAsStock
	case s.authenticate != nil && s.authenticate(user, password):
		run, maxBytes = s.runForAnalyst, maxAnalystRequestBytes
	default:
		return authenticationFailed.errorf("Authentication failed: the user is unknown or the password, a Weft token, is wrong")
	}

	req, err := readRequest(w, r, options, maxBytes)
	if err != nil {
		return err
	}
	defer req.body.release()

	s.requests.RLock()
	defer s.requests.RUnlock()
	if s.closed {
		return aborted.errorf("The server is stopping")
	}
	req.reply = &reply{w: w, req: req}
	out, err := run(r.Context(), req)
	switch {
	case err != nil && req.reply.begun:
		panic(http.ErrAbortHandler) // The client must not take the parts so far for all.
	case err != nil || req.reply.begun:
		return err
	}
	return req.reply.sendWhole(out)
}

func (s *Server) runForService(ctx context.Context, req *request) ([]byte, error) {
	return s.runInPool(ctx, req, serviceSettings, req.setup())
}

func (s *Server) runAsStock(ctx context.Context, req *request) ([]byte, error) {
	return s.runInPool(ctx, req, nil, stockDefaults+req.setup()+stockRole)
}

func (s *Server) runInPool(ctx context.Context, req *request, settings []string, setup string) (_ []byte, err error) {
	session, err := s.engine.borrow(settings, setup)
	if err != nil {
		return nil, err
	}
	defer func() {
		// The engine can hold on to a killed query, or the table of a failed insert, until its session is used again.
		if ctx.Err() != nil || err != nil {
			session.close()
			return
		}
		s.engine.giveBack(session)
	}()

	if match := insertWithRows.FindStringSubmatch(req.query); match != nil {
		return nil, session.insert(match[1], match[2], req.body)
	}
	if req.settings[waitSetting] == "0" && len(req.parameters) == 0 {
		return nil, s.engine.stream(ctx, session, req.sql(), req.format, req.reply.sendPart)
	}
	return s.engine.query(ctx, session, req.sql(), req.format, req.parameters)
}

// runForAnalyst uses a new session each time, so that nothing of one request reaches the next.
func (s *Server) runForAnalyst(ctx context.Context, req *request) ([]byte, error) {
	if s.cancellable.obey(req) {
		return nil, nil
	}
	ctx, done := s.cancellable.begin(ctx, req.id)
	defer done()

	if err := admitSettings(req.settings); err != nil {
		return nil, err
	}
	if req.database == fileDatabase { // Many clients ask for it when they are given no database.
		req.database = Database
	}
	select {
	case s.analysts <- struct{}{}:
		defer func() { <-s.analysts }()
	case <-ctx.Done():
		return nil, cancelled.errorf("Query was cancelled")
	}

	session, err := s.engine.connect(analystSettings(), req.setup())
	if err != nil {
		return nil, err
	}
	defer session.close()

	sql, err := s.guard.admit(session, req)
	if err != nil {
		return nil, err
	}
	req.summary = &session.last
	return s.engine.query(ctx, session, sql, req.format, req.parameters)
}
