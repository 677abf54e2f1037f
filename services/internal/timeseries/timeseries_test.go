package timeseries_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
	"github.com/weftlog/weft/services/internal/timeseries"
)

// The readings lie on both sides of 1970, where days are numbered from.
var start = time.Date(1969, 12, 22, 0, 0, 0, 0, time.UTC)

const days = 20

func someTime(random *rand.Rand) time.Time {
	return start.AddDate(0, 0, random.IntN(days)).Add(time.Duration(random.IntN(5)-2) * 5 * time.Minute)
}

// household has a store, a cache over it, and the same evidence in a list.
type household struct {
	t        *testing.T
	store    *store.Store
	cache    *timeseries.Cache
	scope    timeseries.Scope
	evidence []*model.Evidence
}

// publish adds readings at any time, some of them private, and some revisions that replace or delete others.
func (h *household) publish(random *rand.Rand, n int) {
	var rows []store.EvidenceRow
	for range n {
		h.scope.Position++
		// Most readings repeat their sensor's value, so that it holds for days.
		value := max(random.IntN(12)-9, 0)
		data := &event.SensorState{Entity: fmt.Sprint("sensor.", random.IntN(2)), State: fmt.Sprint(value)}
		e := event.New(fmt.Sprint("home/hub", random.IntN(2)), fmt.Sprint(random.Uint64()), someTime(random), data)
		e.Person = []string{"", "mei", "jun"}[random.IntN(3)]
		if e.Person != "" && random.IntN(3) == 0 {
			e.Visibility = event.Private
		}
		if random.IntN(3) == 0 {
			e.Item = fmt.Sprint("item", random.IntN(15))
			e.Revision = random.Int64N(int64(h.scope.Position))
			e.Deleted = random.IntN(5) == 0
		}
		evidence := model.NewEvidence(e, h.scope.Position, e.Time)
		h.evidence = append(h.evidence, evidence)
		rows = append(rows, store.EvidenceRow{Household: h.scope.Household, Evidence: evidence, JSON: testkit.Must(e.MarshalJSON())})
	}
	// A crash may store some twice.
	testkit.Check(h.t, h.store.InsertEvidence(h.t.Context(), rows))
	testkit.Check(h.t, h.store.InsertEvidence(h.t.Context(), rows[:n/2]))
}

func (h *household) forget(random *rand.Rand) {
	var positions []event.Position
	h.evidence = slices.DeleteFunc(h.evidence, func(e *model.Evidence) bool {
		forgotten := random.IntN(5) == 0
		if forgotten {
			positions = append(positions, e.Position)
		}
		return forgotten
	})
	testkit.Check(h.t, h.store.DeleteForgotten(h.t.Context(), h.scope.Household, positions))
	h.scope.Position++
	h.scope.LastForget = h.scope.Position
}

// expected is what the filter selects, worked out without a store.
func (h *household) expected(f reading.Filter) []*model.Evidence {
	return slices.DeleteFunc(memory.Current(h.evidence), func(e *model.Evidence) bool {
		at := e.Time.UnixNano()
		return !e.VisibleTo(h.scope.Viewer) || slices.Contains(h.scope.Retracted, e.Ref) || at < f.From || at > f.To
	})
}

func stateOf(e *model.Evidence) *event.SensorState { return e.Data.(*event.SensorState) }

func (h *household) checkReadings(a reading.Archive, f reading.Filter) {
	var got, want []event.Ref
	var gotSum, wantSum float64
	for _, e := range h.expected(f) {
		want = append(want, e.Ref)
		wantSum += testkit.Must(strconv.ParseFloat(stateOf(e).State, 64))
	}
	for _, r := range testkit.Must(a.Readings(f)) {
		got = append(got, r.Ref())
	}
	if !slices.Equal(got, want) {
		h.t.Fatalf("at %d the readings are\n%v, want\n%v", h.scope.Position, got, want)
	}

	f.Pick = reading.Highest
	count := 0
	for _, summary := range testkit.Must(a.Readings(f)) {
		count += summary.Count
		gotSum += summary.Sum
	}
	if count != len(want) || gotSum != wantSum {
		h.t.Fatalf("the summaries have %d readings that add up to %v, want %d and %v", count, gotSum, len(want), wantSum)
	}
}

func (h *household) checkSeries(a reading.Archive, f reading.Filter) {
	type state struct {
		latest event.Ref
		value  string
		since  int64
	}
	got, want := map[string]state{}, map[string]state{}
	for _, e := range h.expected(f) {
		name := e.Source + stateOf(e).Entity
		next := state{e.Ref, stateOf(e).State, e.Time.Unix()}
		if want[name].value == next.value {
			next.since = want[name].since
		}
		want[name] = next
	}
	all := testkit.Must(a.Series(f))
	testkit.Check(h.t, a.AddSince(f, all))
	for _, s := range all {
		got[s.Latest.Source+s.Entity] = state{s.Latest.Ref, stateOf(s.Latest).State, s.Since.Unix()}
	}
	if len(want) == 0 || !maps.Equal(got, want) {
		h.t.Fatalf("at %d the states are\n%v, want\n%v", h.scope.Position, got, want)
	}
}

func TestTheCacheFollowsLateRevisedPrivateAndForgottenReadings(t *testing.T) {
	st := testkit.Must(store.Open(t.Context(), chdbtest.DSN(t), ""))
	t.Cleanup(func() { testkit.Check(t, st.Close()) })
	h := &household{t: t, store: st, cache: timeseries.NewCache(st), scope: timeseries.Scope{Household: "home"}}
	random := rand.New(rand.NewPCG(1, 1))
	h.publish(random, 200)

	for round := range 24 {
		if round%8 == 7 {
			h.forget(random)
		} else {
			h.publish(random, 6)
		}
		h.scope.Viewer = []string{"", "mei", "jun"}[round%3]
		h.scope.Retracted = []event.Ref{h.evidence[random.IntN(len(h.evidence))].Ref}
		archive := h.cache.Archive(t.Context(), h.scope)

		from := someTime(random)
		for _, f := range []reading.Filter{
			{From: from.UnixNano(), To: from.AddDate(0, 0, 5).UnixNano()},
			{From: math.MinInt64, To: math.MaxInt64},
		} {
			h.checkReadings(archive, f)
			h.checkSeries(archive, f)
		}
	}
}
