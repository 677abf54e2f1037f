package ical

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	recurrence "github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Feed remembers a calendar that is fetched again and again, and can be saved as JSON. A feed
// only says what it holds now, so edits and deletions are found by comparing.
type Feed struct {
	Entries map[string]feedEntry // By item.
}

type feedEntry struct {
	Content  uint64 // Zero once it has been deleted.
	Revision int64
	Ends     int64 // When its last occurrence does, in Unix nanoseconds.
	UID      string
	// What its deletion must repeat.
	Source, Person string
	Visibility     event.Visibility
}

var unfold = strings.NewReplacer("\r\n ", "", "\r\n\t", "", "\n ", "", "\n\t", "")

// Changes takes the events that Format read from text, and returns those that are new or edited,
// with a deletion for each entry that has gone. One that is over is kept, because many servers
// leave the past out.
func (f *Feed) Changes(read adapters.Batch, text []byte, now time.Time) (changes []event.Event) {
	if f.Entries == nil {
		f.Entries = map[string]feedEntry{}
	}
	// A file may hold several revisions of an entry.
	present := map[string]event.Event{}
	for _, e := range read.Events {
		if other, ok := present[e.Item]; !ok || cmp.Or(cmp.Compare(e.Revision, other.Revision), cmp.Compare(e.ID, other.ID)) > 0 {
			present[e.Item] = e
		}
	}

	for _, item := range slices.Sorted(maps.Keys(present)) {
		e := present[item]
		last, known := f.Entries[item]
		entry := entryOf(e)
		if entry.Content == last.Content {
			continue
		}
		if known {
			// Not every server counts its edits, and an entry may come back as it once was.
			entry.Revision = max(e.Revision, last.Revision+1)
			e.ID, e.Revision = fmt.Sprintf("%s-r%d", e.ID, entry.Revision), entry.Revision
		}
		f.Entries[item] = entry
		changes = append(changes, e)
	}

	unread := ""
	if len(read.Damage) > 0 {
		unread = unfold.Replace(string(text))
	}
	for _, item := range slices.Sorted(maps.Keys(f.Entries)) {
		last := f.Entries[item]
		_, still := present[item]
		if still || last.Content == 0 || last.Ends < now.UnixNano() || unread != "" && strings.Contains(unread, last.UID) {
			continue
		}
		last.Content = 0
		last.Revision++
		f.Entries[item] = last
		changes = append(changes, event.Event{
			ID: fmt.Sprintf("%s-r%d", item, last.Revision), Source: last.Source, Type: event.TypeCalendarEntry, Time: now,
			Person: last.Person, Visibility: last.Visibility, Item: item, Revision: last.Revision, Deleted: true,
		})
	}
	return changes
}

func entryOf(e event.Event) feedEntry {
	entry := feedEntry{Content: event.Fingerprint(e.Data), Revision: e.Revision, Source: e.Source, Person: e.Person, Visibility: e.Visibility}
	evidence := model.NewEvidence(e, 0, time.Time{})
	if data, ok := evidence.Data.(*event.CalendarEntry); ok {
		data.RecurrenceID = "" // Where a moved instance used to be does not matter here.
		_, entry.Ends = recurrence.Bounds(evidence, time.UTC)
		entry.UID = data.UID
	}
	return entry
}
