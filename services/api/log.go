package api

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/problem"
)

func (a *API) getBackup(r *request) (any, error) {
	r.writer.Header().Set("Content-Type", "application/octet-stream")
	if err := a.Log.Backup(r.ctx, r.writer); err != nil {
		a.Logger.Error("a backup failed", "error", err)
		// The status may have been sent, and only a broken reply can take it back.
		panic(http.ErrAbortHandler)
	}
	return nil, nil
}

func (a *API) postRotate(r *request) (any, error) {
	return map[string]bool{"rotated": true}, a.Log.RotateMasterKey(r.ctx)
}

// LogEntry is an element of GET log.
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
	var after event.Position
	var from eventlog.Checkpoint
	// A next also names the record before its own, so that a page need not read from the start.
	position, record, resumes := strings.Cut(r.query.Get("after"), "@")
	if position != "" && after.UnmarshalText([]byte(position)) != nil || resumes && from.UnmarshalText([]byte(record)) != nil {
		r.wrong("after", "is neither a position nor the next of an earlier reply")
	}
	if r.err != nil {
		return nil, r.err
	}
	reply := LogPage{Page[LogEntry]{Items: []LogEntry{}}, a.Log.Gaps(r.household)}
	size := 0
	err := a.Log.ReadHousehold(r.ctx, r.household, from, func(record *eventlog.Record) error {
		for _, entry := range record.Entries {
			if entry.Household != r.household || entry.Position <= after {
				continue
			}
			if len(reply.Items) == limit || size >= maxPageBytes {
				reply.Next = new(after.String() + "@" + from.String())
				return errPageFull
			}
			reply.Items = append(reply.Items, LogEntry{entry.Position, entry.Received, record.Checkpoint(), entry.JSON})
			after = entry.Position
			size += len(entry.JSON)
		}
		from = record.Checkpoint()
		return nil
	})
	switch {
	case errors.Is(err, errPageFull):
		return reply, nil
	case errors.Is(err, eventlog.ErrForeignCheckpoint):
		return nil, problem.Invalid("after: %v", err)
	case errors.Is(err, eventlog.ErrDamaged), errors.Is(err, eventlog.ErrMissingKey):
		a.Logger.Error("cannot read the log", "error", err)
		return nil, problem.Refuse(http.StatusInternalServerError, "%v", eventlog.WithAdvice(eventlog.ErrDamaged))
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
	partitions := a.Log.Partitions()
	if len(body.Heads) != 0 && len(body.Heads) != partitions {
		return nil, problem.Invalid("heads: the log has %d partitions, but %d heads were given", partitions, len(body.Heads))
	}
	return a.Log.Verify(r.ctx, body.Heads...)
}
