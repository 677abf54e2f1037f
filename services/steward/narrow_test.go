package steward

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/archive"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/search/mention"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
)

// rig is a steward whose archive moves only when the test says so.
type rig struct {
	*Steward
	t        *testing.T
	archived eventlog.Checkpoint
	replays  uint64
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t}
	stored := testkit.Must(store.Open(t.Context(), chdbtest.DSN(t), ""))
	t.Cleanup(func() { _ = stored.Close() })
	synced := func(context.Context) error { return nil }
	r.Steward = New(Config{
		Log: logtest.New(t, 1).Log, Store: stored, Logger: slog.New(slog.DiscardHandler), Replays: func(string) uint64 { return r.replays },
		SyncAll: synced, Sync: func(ctx context.Context, _ string) error { return synced(ctx) },
	})
	return r
}

func (r *rig) publish(household string, events ...event.Event) {
	var entries []eventlog.Entry
	for _, e := range events {
		entries = append(entries, eventlog.Entry{Household: household, Day: eventlog.DayOf(e.Time), JSON: testkit.Must(e.MarshalJSON())})
	}
	var head eventlog.Checkpoint
	testkit.Check(r.t, r.Log.Read(r.t.Context(), 0, head, func(rec *eventlog.Record) error {
		head = rec.Checkpoint()
		return nil
	}))
	testkit.Must(r.Log.Append(r.t.Context(), 0, head, entries))
}

// archive writes the new rows, and leaves the checkpoint behind them unless it is to save.
func (r *rig) archive(save bool) {
	var rows []store.EvidenceRow
	at := r.archived
	testkit.Check(r.t, r.Log.Read(r.t.Context(), 0, at, func(rec *eventlog.Record) error {
		rows = append(rows, testkit.Must(projector.Decode(rec.Entries))...)
		at = rec.Checkpoint()
		return nil
	}))
	testkit.Check(r.t, r.Store.InsertEvidence(r.t.Context(), rows))
	if save {
		r.archived = at
		testkit.Check(r.t, r.Store.SaveCheckpoints(r.t.Context(), archive.Name, map[int]eventlog.Checkpoint{0: at}))
	}
}

// search returns what a selector would take, how many events were looked at, and whether the archive was used.
func (r *rig) search(selector Selector, narrow bool) (chosen selection, considered int, narrowed bool) {
	if !narrow {
		r.replays++
		defer func() { r.replays++ }()
	}
	s := testkit.Must(r.matcher(r.t.Context(), "home", selector, "")).search(r.Steward, "home")
	s.explaining = true
	match := s.match
	s.match = func(e *event.Event, at event.Position) (mention.Match, error) {
		considered++
		return match(e, at)
	}
	testkit.Check(r.t, s.read(r.t.Context()))
	chosen = s.selection()
	slices.SortFunc(chosen.Ledger, func(a, b eventlog.Identity) int { return bytes.Compare(a[:], b[:]) })
	chosen.banned = nil
	chosen.reach = reach{}
	return chosen, considered, s.narrowing != nil
}

// tangle makes events that revise and cite each other, in any order of arrival.
type tangle struct {
	*rand.Rand
	today time.Time
}

const tangleEvents = 400

func (g tangle) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g tangle) time() time.Time { return g.today.Add(-time.Duration(g.IntN(40*24)) * time.Hour) }

func refOf(n int) event.Ref {
	return event.Ref{Source: []string{"phone/mei", "phone/jun", "car/ev"}[n%3], ID: fmt.Sprint(n)}
}

func (g tangle) event(n int) event.Event {
	at := g.time()
	payloads := []event.Payload{
		&event.LocationFix{Lat: 1, Lon: 1}, &event.LocationFix{Lat: 2, Lon: 2},
		&event.LocationVisit{End: at.Add(50 * time.Hour), Place: "Clinic"},
		&event.NoteWritten{Text: strings.Repeat("long ", g.IntN(800)+1)},
		&event.MessageText{Text: "hi", Conversation: g.pick("c", "d")},
		&event.CalendarEntry{Title: "Yoga", Start: g.time().Format(time.RFC3339), RRule: g.pick("", "", "FREQ=WEEKLY")},
		&event.ContactCard{Name: "Mei Chen", Person: g.pick("mei", "")},
		&event.MemoryUsed{Anchors: []event.Anchor{{Ref: refOf(g.IntN(tangleEvents))}}},
		&event.FactStated{Entity: "mei", Property: g.pick("likes", "owns"), Value: "tea"},
		&event.Feedback{Action: "confirm", Target: "fact", Entity: "mei", Property: "likes"},
		&event.RetentionChosen{},
	}
	e := event.New(refOf(n).Source, refOf(n).ID, at, payloads[g.IntN(len(payloads))])
	e.Person = g.pick("mei", "jun", "")
	if g.IntN(3) == 0 {
		e.Item = fmt.Sprint("item-", g.IntN(20))
		e.Revision = int64(g.IntN(5))
	}
	return e
}

func (g tangle) selector() (s Selector) {
	for range 1 + g.IntN(2) {
		switch g.IntN(7) {
		case 0:
			s.Events = []event.Ref{refOf(g.IntN(tangleEvents)), refOf(g.IntN(tangleEvents))}
		case 1:
			s.From = g.time()
			s.To = s.From.Add(time.Duration(1+g.IntN(60)) * time.Hour)
		case 2:
			s.Source = g.pick("car/ev", "phone/*")
		case 3:
			s.Type = g.pick("location.*", "note.written", "fact.stated", "memory.retention")
		case 4:
			s.Person = "mei"
		case 5:
			s.Conversation = "c"
		case 6:
			for range 3 {
				s.Expire = append(s.Expire, event.RetentionRule{Type: g.pick("*", "location.*", "location.fix", "note.*"), Days: 1 + g.IntN(40)})
			}
		}
	}
	return s
}

func TestTheNarrowedSearchEqualsTheFullOne(t *testing.T) {
	const seed = 1
	r := newRig(t)
	g := tangle{rand.New(rand.NewPCG(seed, 0)), time.Now().Truncate(time.Hour)}
	for first := 0; first < tangleEvents; first += 50 {
		var events []event.Event
		for n := first; n < first+50; n++ {
			events = append(events, g.event(n))
		}
		r.publish("home", events...)
		// The archive has some rows twice, some past its checkpoint, and none of the last record.
		if first == 100 || first == 250 || first == 300 {
			r.archive(first == 250)
		}
	}
	// It has also yet to delete these.
	m := testkit.Must(r.matcher(t.Context(), "home", Selector{Source: "car/ev", Person: "jun"}, ""))
	_, _, err := m.search(r.Steward, "home").intend(t.Context())
	testkit.Check(t, err)

	var covered, bounded int
	for range 20 {
		selector := g.selector()
		got, _, narrowed := r.search(selector, true)
		want, _, _ := r.search(selector, false)
		if !narrowed || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d, %+v, narrowed %t:\n got %+v\nwant %+v", seed, selector, narrowed, got, want)
		}
		covered += len(got.covered)
		if got.Reach != nil && len(got.Reach.Days) > 0 {
			bounded++
		}
	}
	if covered == 0 || bounded == 0 {
		t.Errorf("the selectors covered %d events, and %d had a bounded reach", covered, bounded)
	}

	one := Selector{Events: []event.Ref{refOf(7)}}
	want, _, _ := r.search(one, true)
	testkit.Check(t, r.Store.Close())
	r.publish("other", g.event(0))
	one.Until = event.Latest
	s := testkit.Must(r.matcher(t.Context(), "home", one, "")).search(r.Steward, "home")
	s.background = nil // Feedback without anchors needs the stored scenes.
	testkit.Check(t, s.read(t.Context()))
	if got := s.selection(); len(got.Positions) == 0 || !slices.Equal(got.Positions, want.Positions) {
		t.Errorf("without ClickHouse it finds %v, want %v", got.Positions, want.Positions)
	}
}

func TestRetentionLooksOnlyAtWhatExpires(t *testing.T) {
	r := newRig(t)
	today := time.Now().Truncate(day)
	rules := &event.RetentionChosen{Rules: []event.RetentionRule{{Type: "*", Days: 10}, {Type: "note.*", Days: 100}}}
	for household, days := range map[string]int{"home": 12, "young": 9, "relented": 12} {
		events := []event.Event{event.New("phone/mei", "rules", today, rules), event.New("phone/mei", "note", today.Add(-50*day), &event.NoteWritten{Text: "x"})}
		for n := range days {
			events = append(events, event.New("car/ev", fmt.Sprint(n), today.Add(-time.Duration(n)*day), &event.LocationFix{Lat: 1, Lon: 1}))
		}
		r.publish(household, events...)
	}
	r.archive(true)
	r.publish("relented", event.New("phone/mei", "keep-all", today, &event.RetentionChosen{}))

	chosen, considered, _ := r.search(Selector{Expire: rules.Rules}, true)
	expired := eventlog.DayOf(today) - 11
	if considered != 2 || !reflect.DeepEqual(chosen.Reach.Days, []eventlog.DayRange{{First: expired, Last: expired}}) {
		t.Errorf("looked at %d events, not the old fix and the rules; the reach is %v", considered, chosen.Reach)
	}
	testkit.Check(t, r.expire(t.Context()))
	for household, want := range map[string]int{"home": 13, "young": 11, "relented": 15} {
		if got := len(logtest.Entries(t, r.Log, household)); got != want {
			t.Errorf("%s has %d events, want %d", household, got, want)
		}
	}
}
