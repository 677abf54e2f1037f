package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
)

func typed(id, eventType string, day int, data string) []byte {
	return fmt.Appendf(nil, `{"specversion":"1.0","id":%q,"source":"home/hub","type":%q,"time":"2026-07-%02dT08:00:00Z","data":%s}`, id, eventType, day, data)
}

// limit registers x.dose with a maximum.
func limit(most, day int) []byte {
	return typed(fmt.Sprint("limit", most), event.TypeRegistration, day, fmt.Sprintf(`{"type":"x.dose","schema":{"properties":{"marker":{"maximum":%d}}}}`, most))
}

func dose(id string, n int) []byte { return typed(id, "x.dose", 1, fmt.Sprintf(`{"marker":%d}`, n)) }

func TestTheRegistrationInForceValidates(t *testing.T) {
	rig, dir := logtest.New(t, 1), t.TempDir()
	s, stop := start(t, rig.Log, ingest.Config{Dir: dir})
	other, _ := start(t, rig.Open(), ingest.Config{})
	sent := 0
	expect := func(when string, s *ingest.Service, doses map[int]bool) {
		t.Helper()
		for n, fits := range doses {
			sent++
			if r := publish(t, s, dose(fmt.Sprint(sent), n)); fits != (r.Accepted == 1) || fits == (len(r.Rejected) == 1) {
				t.Errorf("%s, a dose of %d gave %+v", when, n, r)
			}
		}
	}

	publish(t, s, dose("early", 99))
	publish(t, s, limit(10, 2))
	expect("after a registration", s, map[int]bool{10: true, 11: false})
	expect("in another process", other, map[int]bool{11: false})
	if r := publish(t, s, dose("a", 11), []byte("{"), dose("early", 99), dose("a", 1)); r.Accepted != 2 || r.Repeats != 1 ||
		len(r.Rejected) != 2 || r.Rejected[0] != (ingest.Rejection{Field: "data.marker", Reason: "11 is above the maximum of 10"}) {
		t.Errorf("a mixed batch gave %+v", r)
	}
	if r := testkit.Must(s.Publish(t.Context(), "next-door", [][]byte{dose("a", 11)}, access.Sender{})); r.Accepted != 1 {
		t.Errorf("another household got %+v", r)
	}

	looser := publish(t, other, limit(20, 3)).Position
	expect("after another process loosened it", s, map[int]bool{20: true})
	publish(t, other, limit(5, 1))
	expect("after an earlier one came late", s, map[int]bool{20: true, 21: false})

	stop()
	if files := logtest.FilesHolding(t, dir, []byte("marker")); files != nil {
		t.Errorf("a schema is readable in %v", files)
	}
	s, stop = start(t, rig.Log, ingest.Config{Dir: dir})
	expect("after a restart", s, map[int]bool{20: true, 21: false})
	fresh, _ := start(t, rig.Log, ingest.Config{})
	expect("with no index", fresh, map[int]bool{20: true, 21: false})

	forget(t, rig.Log, looser)
	expect("after a forget", s, map[int]bool{11: false})
	stop()
	s, _ = start(t, rig.Log, ingest.Config{Dir: dir})
	expect("after a forget and a restart", s, map[int]bool{10: true, 11: false})

	publish(t, other, typed("gone", event.TypeRegistration, 4, `{"type":"x.dose","removed":true}`))
	expect("after its removal", s, map[int]bool{99: true})
}

func forget(t *testing.T, log *eventlog.Log, position event.Position) {
	chosen := eventlog.Selection{Positions: []event.Position{position}}
	_, err := log.Intend(t.Context(), "home", func() (eventlog.Selection, error) {
		err := log.Read(t.Context(), 0, chosen.At, func(rec *eventlog.Record) error {
			chosen.At = rec.Checkpoint()
			for _, entry := range rec.Entries {
				if entry.Position == position {
					chosen.Days = append(chosen.Days, entry.Day)
				}
			}
			return nil
		})
		return chosen, err
	})
	check(t, err)
	check(t, log.FinishForget(t.Context(), 0))
}

func TestWarningsCannotCrowdOutRefusals(t *testing.T) {
	s, _ := start(t, logtest.New(t, 1).Log, ingest.Config{})
	publish(t, s, limit(10, 1))
	publish(t, s, dose("refused", 11))
	var events [][]byte
	for n := range 40 {
		path := "Vehicle.Powertrain.TractionBattery.StateOfCharge.Current"
		events = append(events, typed(fmt.Sprint(n), event.TypeVehicleSignal, 1, fmt.Sprintf(`{"path":%q,"value":1}`, path[:n+1]+path[n:])))
	}
	events = append(events, typed("a", "x.dose", 1, `{"makrer":1}`), typed("b", "x.dose", 1, `{"makrer":1}`))
	if r := publish(t, s, events...); r.Accepted != len(events) {
		t.Errorf("got %+v", r)
	}

	listed := s.Refusals("home")
	refusals := slices.DeleteFunc(slices.Clone(listed), func(r ingest.Refusal) bool { return r.Warning })
	if len(listed) != 21 || len(refusals) != 1 || refusals[0].Field != "data.marker" || s.Stats().Rejected != 1 {
		t.Errorf("got %+v", listed)
	}
	if latest := listed[0]; latest.Field != "data.makrer" || latest.Count != 2 || !strings.Contains(latest.Reason, `"marker"`) {
		t.Errorf("the latest is %+v", latest)
	}
}
