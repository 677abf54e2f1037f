package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
)

// These tests need a server that misbehaves on demand. Those against a real one are in services/.
type faultyServer struct {
	*client.Household
	status    atomic.Int32 // If set, the reply to everything.
	maxEvents int          // If set, a larger batch is too large.

	mu  sync.Mutex
	ids []string
}

func newFaultyServer(t *testing.T) *faultyServer {
	s := new(faultyServer)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.Household = client.New(server.URL, "token").Household("lin")
	return s
}

func (s *faultyServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var events []event.Event
	status := int(s.status.Load())
	if err := json.NewDecoder(r.Body).Decode(&events); err != nil {
		status = http.StatusBadRequest
	} else if s.maxEvents > 0 && len(events) > s.maxEvents {
		status = http.StatusRequestEntityTooLarge
	}
	if status != 0 {
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, `{"detail":"not now"}`)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var result client.Result
	for i, e := range events {
		if e.Person == "stranger" {
			result.Rejected = append(result.Rejected, client.Rejection{Index: i, Field: "person", Reason: "not yours"})
			continue
		}
		result.Accepted++
		s.ids = append(s.ids, e.ID)
	}
	if result.Accepted == 0 {
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
	_ = json.NewEncoder(w).Encode(result)
}

func (s *faultyServer) expect(t *testing.T, events []event.Event) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.EqualFunc(s.ids, events, func(id string, e event.Event) bool { return id == e.ID }) {
		t.Fatalf("the server has %d events, want these %d in order: %.20q", len(s.ids), len(events), s.ids[:min(len(s.ids), 9)])
	}
}

func (s *faultyServer) publisher(t *testing.T, cfg client.PublisherConfig) *client.Publisher {
	t.Helper()
	if cfg.OnError == nil {
		cfg.OnError = func(error) {}
	}
	p, err := s.NewPublisher(cfg)
	must(t, err)
	t.Cleanup(func() { _ = p.Close(ended()) })
	return p
}

func notes(n int) (events []event.Event) {
	for i := range n {
		events = append(events, event.New("phone/a", strconv.Itoa(i), time.Unix(1e9, 0), &event.NoteWritten{Text: "a"}))
	}
	return events
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// patient bounds a call that would otherwise retry for ever. This package cannot import testkit.
func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func ended() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func TestPublishKeepsIndexesThroughSplitting(t *testing.T) {
	s, events := newFaultyServer(t), notes(2500)
	s.maxEvents = 300
	events[7].Data = []byte("{")
	events[1999].Person = "stranger"
	result, err := s.Publish(patient(t), events...)
	must(t, err)
	if r := result.Rejected; result.Accepted != 2498 || len(r) != 2 || r[0].Index != 7 || r[1].Index != 1999 {
		t.Fatalf("got %+v", result)
	}
	s.expect(t, slices.Concat(events[:7], events[8:1999], events[2000:]))
}

func TestPublisherOutlastsAnOutage(t *testing.T) {
	// A 200 without an account of the events is what a captive portal sends.
	for _, status := range []int32{http.StatusServiceUnavailable, http.StatusOK, http.StatusUnauthorized} {
		s, events := newFaultyServer(t), notes(1200)
		ctx := patient(t)
		s.status.Store(status)
		failed := make(chan error, 100)
		p := s.publisher(t, client.PublisherConfig{OnError: func(err error) { failed <- err }})
		for _, e := range events {
			must(t, p.Publish(ctx, e))
		}
		select {
		case err := <-failed:
			if status != http.StatusOK && !strings.Contains(err.Error(), "not now") {
				t.Errorf("OnError was told %v", err)
			}
		case <-ctx.Done():
			t.Fatal("OnError was not told")
		}
		if status == http.StatusUnauthorized {
			if problem, ok := errors.AsType[*client.Problem](p.Flush(ctx)); !ok || problem.Detail != "not now" {
				t.Fatalf("Flush gave %v", problem)
			}
		}
		s.status.Store(0)
		// Flush repeats a refusal until the publisher's next attempt.
		for err := p.Flush(ctx); err != nil; err = p.Flush(ctx) {
			must(t, ctx.Err())
			time.Sleep(10 * time.Millisecond)
		}
		s.expect(t, events)
	}
}

func TestSpoolSurvivesACrash(t *testing.T) {
	s, events, dir := newFaultyServer(t), notes(6), t.TempDir()
	s.status.Store(http.StatusBadGateway)
	p := s.publisher(t, client.PublisherConfig{SpoolDir: dir})
	must(t, p.Publish(patient(t), events[:4]...))
	if _, err := s.NewPublisher(client.PublisherConfig{SpoolDir: dir}); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Fatalf("a second publisher on one spool gave %v", err)
	}

	// What is on disk now is what a crash would leave, here with a damaged line and a torn one.
	crashed := t.TempDir()
	must(t, os.CopyFS(crashed, os.DirFS(dir)))
	if p.Close(ended()) == nil {
		t.Error("Close did not say that events are unsent")
	}
	segments, _ := filepath.Glob(filepath.Join(crashed, "lin", "*.jsonl"))
	lines, err := os.ReadFile(segments[0])
	must(t, err)
	must(t, os.WriteFile(segments[0], slices.Concat([]byte("\x00\x00\n"), lines, []byte(`{"specver`)), 0o600))

	s = newFaultyServer(t)
	var rejected []string
	p = s.publisher(t, client.PublisherConfig{SpoolDir: crashed, OnReject: func(_ []byte, why client.Rejection) {
		rejected = append(rejected, why.Reason)
	}})
	events[5].Person = "stranger"
	must(t, p.Publish(patient(t), events[4:]...))
	must(t, p.Close(patient(t)))
	s.expect(t, events[:5])
	if left, _ := filepath.Glob(filepath.Join(crashed, "lin", "*.jsonl")); len(left) > 0 || len(rejected) != 2 {
		t.Errorf("left %v, rejected %q", left, rejected)
	}
	if err := p.Publish(patient(t), events[0]); !errors.Is(err, client.ErrClosed) {
		t.Errorf("Publish after Close gave %v", err)
	}
}

func TestFullSpoolPushesBack(t *testing.T) {
	s, events := newFaultyServer(t), notes(20)
	s.status.Store(http.StatusServiceUnavailable)
	p := s.publisher(t, client.PublisherConfig{SpoolDir: t.TempDir(), MaxBytes: 1000})
	n := 0
	for p.Publish(ended(), events[n]) == nil {
		n++
	}
	if err := p.Publish(ended(), events[n]); !errors.Is(err, client.ErrFull) || n == 0 || p.Pending() > 1000 {
		t.Fatalf("after %d events and %d bytes: %v", n, p.Pending(), err)
	}
	s.status.Store(0)
	for _, e := range events[n:] {
		must(t, p.Publish(patient(t), e))
	}
	if _, ok := errors.AsType[*event.FieldError](p.Publish(patient(t), notes(1)[0], event.Event{})); !ok {
		t.Error("an invalid event was queued")
	}
	must(t, p.Flush(patient(t)))
	s.expect(t, events)
}

func TestNamesStayOutOfPathsAndSubjects(t *testing.T) {
	s := newFaultyServer(t)
	for _, err := range []error{
		client.New("", "").Household("../tokens").Sync(t.Context()),
		s.Watch(t.Context(), client.WatchConfig{Person: ">"}, nil),
	} {
		if err == nil || !strings.Contains(err.Error(), "not a handle") {
			t.Errorf("got %v", err)
		}
	}
}
