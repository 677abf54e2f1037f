package api

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/index"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/server/pipeline"
)

func (a *API) getDigest(r *request) (any, error) {
	position, past, err := a.asOf(r, r.query.Get("as_of"))
	if err != nil {
		return nil, err
	}
	var summary pipeline.Summary
	if past {
		summary, err = a.Pipeline.PastInArchive(r.ctx, r.household, position)
	} else {
		summary, err = a.Pipeline.Present(r.ctx, r.household)
	}
	return client.Digest{Digest: summary.Digest, Position: summary.Position}, err
}

// households lists them once what has been accepted is archived, if that does not take long.
func (a *API) households(ctx context.Context) ([]string, error) {
	settling, cancel := context.WithTimeout(ctx, settleFor)
	defer cancel()
	if err := a.Pipeline.SyncAll(settling); err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return nil, err
	}
	return a.Pipeline.Store.Households(ctx, event.Latest)
}

func (a *API) getHouseholds(r *request) (any, error) {
	names, err := []string{r.principal.Household}, error(nil)
	if r.principal.Household == "" {
		names, err = a.households(r.ctx)
	}
	reply := Page[map[string]string]{Items: make([]map[string]string, len(names))}
	for i, name := range names {
		reply.Items[i] = map[string]string{"household": name}
	}
	return reply, err
}

// getEndpoints gives the other addresses, under the host name by which the caller reached this one.
func (a *API) getEndpoints(r *request) (any, error) {
	reply := map[string]string{"nats": a.NATS, "sql": a.SQL}
	for name, address := range reply {
		if u, err := url.Parse(address); err == nil && net.ParseIP(u.Hostname()).IsUnspecified() {
			u.Host = net.JoinHostPort((&url.URL{Host: r.Host}).Hostname(), u.Port())
			reply[name] = u.String()
		}
	}
	return reply, nil
}

// Status is the reply of GET /v1/status.
type Status struct {
	Partitions int                 `json:"partitions"`
	Epoch      uint16              `json:"epoch"`
	Services   []pipeline.Progress `json:"services"`
	// Index is apart from the other services, because nothing but POST sync waits for it.
	Index index.Status `json:"index"`
	// Ingest counts what this process has taken since it started.
	Ingest *ingest.Stats `json:"ingest,omitempty"`
	// Gaps are the losses that the log has recorded.
	Gaps []eventlog.Gap `json:"gaps,omitempty"`
}

func (a *API) getStatus(r *request) (any, error) {
	progress, err := a.Pipeline.Progress(r.ctx)
	status := Status{Partitions: a.Pipeline.Log.Partitions(), Epoch: a.Pipeline.Log.Epoch(), Services: progress, Gaps: a.Pipeline.Log.AllGaps()}
	if err == nil {
		status.Index, err = a.Index.Status(r.ctx)
	}
	if a.Ingest != nil {
		status.Ingest = new(a.Ingest.Stats())
	}
	return status, err
}

// LogEntry is an item of GET log.
type LogEntry struct {
	Position event.Position `json:"position"`
	Received time.Time      `json:"received"`
	// Record is the sequence and hash of the record that holds it.
	Record eventlog.Checkpoint `json:"record"`
	Event  json.RawMessage     `json:"event"`
}

// LogPage is the reply of GET log.
type LogPage struct {
	Page[LogEntry]
	// Gaps are the losses in which the household may lack events.
	Gaps []eventlog.Gap `json:"gaps,omitempty"`
}

var errPageFull = errors.New("the page is full")

// getLog reads the log itself, in order of arrival. A next is the after of the next page.
func (a *API) getLog(r *request) (any, error) {
	limit := r.limit(defaultLimit)
	after, from := event.Position(0), eventlog.Checkpoint{}
	// A next also names the record before its own, so that a page need not read from the start.
	position, record, resumes := strings.Cut(r.query.Get("after"), "@")
	if position != "" && after.UnmarshalText([]byte(position)) != nil || resumes && from.UnmarshalText([]byte(record)) != nil {
		r.wrong("after", "is neither a position nor the next of an earlier reply")
	}
	if r.err != nil {
		return nil, r.err
	}
	reply := LogPage{Page[LogEntry]{Items: []LogEntry{}}, a.Pipeline.Log.Gaps(r.household)}
	size := 0
	err := a.Pipeline.Log.ReadHousehold(r.ctx, r.household, from, func(record *eventlog.Record) error {
		for _, entry := range record.Entries {
			if entry.Household != r.household || entry.Position <= after {
				continue
			}
			if len(reply.Items) == limit || size >= maxPageBytes {
				reply.Next = new(after.String() + "@" + from.String())
				return errPageFull
			}
			reply.Items = append(reply.Items, LogEntry{entry.Position, entry.Received, record.Checkpoint(), entry.JSON})
			after, size = entry.Position, size+len(entry.JSON)
		}
		from = record.Checkpoint()
		return nil
	})
	switch {
	case errors.Is(err, errPageFull):
		return reply, nil
	case errors.Is(err, eventlog.ErrForeignCheckpoint):
		return nil, badRequest("after: %v", err)
	case errors.Is(err, eventlog.ErrDamaged), errors.Is(err, eventlog.ErrMissingKey):
		a.Logger.Error("cannot read the log", "error", err)
		return nil, refuse(http.StatusInternalServerError, "%v", eventlog.WithAdvice(eventlog.ErrDamaged))
	}
	return reply, err
}

// VerifyRequest is the body of POST /v1/verify.
type VerifyRequest struct {
	// Heads are those of an earlier report, which the log must still reach.
	Heads []eventlog.Checkpoint `json:"heads,omitempty"`
}

func (a *API) postVerify(r *request) (any, error) {
	var body VerifyRequest
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	partitions := a.Pipeline.Log.Partitions()
	if len(body.Heads) != 0 && len(body.Heads) != partitions {
		return nil, badRequest("heads: the log has %d partitions, but %d heads were given", partitions, len(body.Heads))
	}
	return a.Pipeline.Log.Verify(r.ctx, body.Heads...)
}

// ReplayRequest is the body of POST /v1/replay.
type ReplayRequest struct {
	// Household is empty for all.
	Household string `json:"household,omitempty"`
	// Stores is empty for all.
	Stores []string `json:"stores,omitempty"`
	// To is a position or a time of arrival. With it, no store is touched.
	To string `json:"to,omitempty"`
}

func (a *API) postReplay(r *request) (any, error) {
	var body ReplayRequest
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if body.Household != "" && !event.ValidHandle(body.Household) {
		return nil, badRequest("household: %q %s", body.Household, notHandle)
	}
	for _, name := range body.Stores {
		if !slices.Contains(pipeline.Stores, name) {
			return nil, badRequest("stores: there is no %q; there are %s", name, strings.Join(pipeline.Stores, ", "))
		}
	}
	if body.To != "" {
		return a.replayTo(r, body)
	}
	if len(body.Stores) == 0 {
		body.Stores = pipeline.Stores
	}
	err := a.Pipeline.Replay(r.ctx, body.Household, body.Stores)
	if errors.Is(err, pipeline.ErrElsewhere) || errors.Is(err, pipeline.ErrReplaying) {
		return nil, refuse(http.StatusConflict, "%v", err)
	} else if err != nil {
		return nil, err
	}

	names := []string{body.Household}
	if body.Household == "" {
		if names, err = a.households(r.ctx); err != nil {
			return nil, err
		}
	}
	reply := Page[pipeline.Summary]{Items: make([]pipeline.Summary, len(names))}
	for i, name := range names {
		if reply.Items[i], err = a.Pipeline.Present(r.ctx, name); err != nil {
			return nil, err
		}
	}
	return reply, nil
}

func (a *API) replayTo(r *request, body ReplayRequest) (any, error) {
	if body.Household == "" || len(body.Stores) > 0 {
		return nil, badRequest("to needs a household, and takes no stores because it changes none")
	}
	position, notPosition := event.ParsePosition(body.To)
	arrival, isTime := parseTime(body.To)
	if notPosition != nil && !isTime {
		return nil, badRequest("to: %q is neither a position nor a time", body.To)
	}
	summary, err := a.Pipeline.PastInLog(r.ctx, body.Household, func(l store.Logged) bool {
		return isTime && !l.Received.After(arrival) || !isTime && l.Position <= position
	})
	return Page[pipeline.Summary]{Items: []pipeline.Summary{summary}}, err
}
