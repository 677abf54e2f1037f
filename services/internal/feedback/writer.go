// Package feedback records what people and assistants say about memory: corrections, uses,
// documents, skills and dreams.
//
// Writer turns a request into events. It resolves citations to anchors, since a logged event never
// names a derived id. Reviewer keeps whatever concerns a private memory private, for those events
// and for the ones that an assistant publishes itself.
package feedback

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

// Reader shows a viewer's present memory, behind the read barrier.
type Reader interface {
	Read(ctx context.Context, household, viewer string, read func(*lifecycle.Memory)) error
}

// Publisher appends events to the log. It returns a rejection as an *event.FieldError.
type Publisher interface {
	PublishAll(ctx context.Context, household string, events []event.Event, from access.Sender) (event.Position, error)
}

// Model is the help that a language model can give.
type Model interface {
	// Scope says for how long, and in what situation, a remark is meant to hold.
	Scope(ctx context.Context, said string) (scope, when string, err error)
	// Reword improves the wording of a drafted skill.
	Reword(ctx context.Context, p event.Procedure) (event.Procedure, error)
}

// Writer is safe for concurrent use.
type Writer struct {
	Reviewer Reviewer
	Reader   Reader
	Ingest   Publisher
	// Model may be nil.
	Model  Model
	Logger *slog.Logger
}

// Author is a Writer bound to one token, household and viewer.
type Author struct {
	writer    *Writer
	principal *access.Principal
	household string
	// viewer is the person whose view the caller reads, and for whom it writes, or "".
	viewer string
}

// As writes under a caller's token, and so within its rights.
func (w *Writer) As(principal *access.Principal, household, viewer string) Author {
	return Author{w, principal, household, viewer}
}

// lookUp reads something from the author's view.
func lookUp[T any](ctx context.Context, a Author, read func(*lifecycle.Memory) T) (result T, err error) {
	err = a.writer.Reader.Read(ctx, a.household, a.viewer, func(m *lifecycle.Memory) { result = read(m) })
	return result, err
}

// newEvent makes the event that records a request. It is an item of its own, so that a later
// revision can undo it.
func (a Author) newEvent(w client.Writing, payload event.Payload) (event.Event, error) {
	e := event.New(a.principal.Source(access.OwnSource), cmp.Or(w.ID, rand.Text()), cmp.Or(w.Time, time.Now().UTC()), payload)
	e.Person = a.viewer
	e.Item = e.ID
	if w.Private {
		e.Visibility = event.Private
	}
	if w.Private && e.Person == "" {
		return e, problem.Invalid("private: needs a viewer, whose it is")
	}
	return e, nil
}

// write records one payload.
func (a Author) write(ctx context.Context, w client.Writing, payload event.Payload) (client.Written, error) {
	e, err := a.newEvent(w, payload)
	if err != nil {
		return client.Written{}, err
	}
	return a.publish(ctx, nil, e)
}

// publish reviews events and appends them, and describes the first. If one is invalid, none is
// stored. named gives the memory, if any, that the request cited for each.
func (a Author) publish(ctx context.Context, named map[event.Ref]memory.Key, events ...event.Event) (client.Written, error) {
	request := Request{Household: a.household, Viewer: a.viewer, Owner: a.principal.Role == access.Owner, Named: named}
	for i := range events {
		if err := events[i].Validate(); err != nil {
			return client.Written{}, problem.Invalid("%s", strings.TrimPrefix(err.Error(), "data."))
		}
		request.Events = append(request.Events, &events[i])
	}
	if err := a.writer.Reviewer.Prepare(ctx, request); err != nil {
		return client.Written{}, err
	}

	from := a.principal.Sender()
	from.Viewer = "" // Ingest reviews the events of a sender that has a viewer, and these have been.
	position, err := a.writer.Ingest.PublishAll(ctx, a.household, events, from)
	if rejected, ok := errors.AsType[*event.FieldError](err); ok {
		err = problem.Refuse(http.StatusUnprocessableEntity, "%s: %s", rejected.Field, rejected.Reason)
	}
	first := events[0]
	return client.Written{Stored: true, Source: first.Source, ID: first.ID, Private: first.Visibility == event.Private, Position: position}, err
}
