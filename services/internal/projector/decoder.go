package projector

import (
	"fmt"
	"slices"
	"sync"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
)

// maxShared bounds the decoded events that wait for a slower service, which otherwise decodes
// them again.
const maxShared = 100_000

// Batch is a record with its events decoded. Services share it, and must not modify it.
type Batch struct {
	*eventlog.Record
	Events []store.EvidenceRow
}

// Decoder decodes each record once for all the services in a process.
type Decoder struct {
	readers int

	mu sync.Mutex
	// pending is the records that some service has yet to ask for, and events their size.
	pending map[*eventlog.Record]*decoding
	events  int
	// order is the pending records, oldest first, among some that have since been released.
	order []*eventlog.Record
}

type decoding struct {
	once    sync.Once
	readers int
	batch   Batch
	err     error
}

// NewDecoder makes a decoder for a number of services.
func NewDecoder(readers int) *Decoder {
	return &Decoder{readers: readers, pending: map[*eventlog.Record]*decoding{}}
}

func (d *Decoder) decode(r *eventlog.Record) (*Batch, error) {
	work := d.join(r)
	work.once.Do(func() {
		work.batch.Record = r
		work.batch.Events, work.err = Decode(r.Entries)
	})
	return &work.batch, work.err
}

// join finds or starts the decoding of a record, and counts one more reader of it.
func (d *Decoder) join(r *eventlog.Record) *decoding {
	d.mu.Lock()
	defer d.mu.Unlock()
	work := d.pending[r]
	if work == nil {
		work = new(decoding)
		d.pending[r] = work
		d.order = append(d.order, r)
		d.events += len(r.Entries) + 1
	}
	work.readers++
	if work.readers >= d.readers {
		d.releaseLocked(r)
	}
	d.evictLocked()
	return work
}

// evictLocked releases the oldest records while there are too many events, and keeps order short.
func (d *Decoder) evictLocked() {
	for len(d.order) > 0 && (d.events > maxShared || d.pending[d.order[0]] == nil) {
		d.releaseLocked(d.order[0])
		d.order[0] = nil
		d.order = d.order[1:]
	}
	if len(d.order) > 2*len(d.pending)+64 {
		d.order = slices.DeleteFunc(d.order, func(r *eventlog.Record) bool { return d.pending[r] == nil })
	}
}

func (d *Decoder) releaseLocked(r *eventlog.Record) {
	if d.pending[r] != nil {
		delete(d.pending, r)
		d.events -= len(r.Entries) + 1
	}
}

// Decode turns a record's entries into evidence.
func Decode(entries []eventlog.Entry) ([]store.EvidenceRow, error) {
	events := make([]store.EvidenceRow, len(entries))
	for i, entry := range entries {
		e, err := event.Decode(entry.JSON)
		if err != nil {
			return nil, fmt.Errorf("decode the event at %s: %w", entry.Position, err)
		}
		events[i] = store.EvidenceRow{
			Household: entry.Household, JSON: entry.JSON,
			Evidence: model.NewEvidence(e, entry.Position, entry.Received),
		}
	}
	return events, nil
}
