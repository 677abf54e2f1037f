package ingest

import (
	"context"
	"net/http"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/problem"
)

// ErrAbsent refuses a write in a process that does not run ingest.
var ErrAbsent = problem.Refuse(http.StatusMisdirectedRequest, "this process does not run ingest")

// Absent takes the place of the service in such a process.
type Absent struct{}

// PublishAll returns ErrAbsent.
func (Absent) PublishAll(context.Context, string, []event.Event, access.Sender) (event.Position, error) {
	return 0, ErrAbsent
}
