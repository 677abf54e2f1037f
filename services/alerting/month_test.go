package alerting

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/alert"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/simulator"
)

var (
	days   = flag.Int("days", 4, "how many days to play")
	seeds  = flag.String("seeds", "1", "the households to play, separated by commas")
	misses = flag.Bool("misses", false, "list each false alert and each situation that had none")
)

type score struct {
	// Of the alerts, some are true, and some are of situations too slight to count either way.
	alerts, trueAlerts, slight, repeats int
	situations, found                   int
	// delays is how long after its situation began each was raised.
	delays []time.Duration
}

// An alert is true if it was in force at some time while its situation held.
func matches(s *spell, truth simulator.Situation) bool {
	a := s.raised.alert
	overlaps := !s.raised.at.After(truth.End) && (s.cleared.IsZero() || !s.cleared.Before(truth.Start))
	if a.Kind != truth.Kind || !overlaps {
		return false
	}
	switch a.Kind {
	case event.AlertLeftBehind:
		return a.Name == truth.Thing
	case event.AlertLate, event.AlertLeaveNow:
		return a.Appointment.Title == truth.Title
	}
	return a.Source == truth.Source && a.Entity == truth.Entity
}

func scoreMonth(t *testing.T, c simulator.Config, scores map[string]*score) (reads int) {
	p := newPlayer(t)
	p.Play(simulator.Uploads(c))
	spells, situations := p.spells(), simulator.Situations(c)
	// Late uploads run past the last midnight, where the record ends and every device stops.
	year, month, date := p.Evidence[0].Received().In(c.Zone()).Date()
	end := time.Date(year, month, date+c.Days, 0, 0, 0, 0, c.Zone())
	spells = slices.DeleteFunc(spells, func(s *spell) bool { return s.raised.at.After(end) })
	add := func(kind string, count func(*score)) {
		count(scores[kind])
		count(scores["all"])
	}
	miss := func(format string, args ...any) {
		if *misses {
			t.Logf("seed %d: %s", c.Seed, fmt.Sprintf(format, args...))
		}
	}
	clock := func(at time.Time) string { return at.In(c.Zone()).Format("Jan 2 15:04:05") }

	told := map[int]bool{}
	for _, s := range spells {
		a := s.raised.alert
		i := slices.IndexFunc(situations, func(truth simulator.Situation) bool { return matches(s, truth) })
		switch {
		case i < 0:
			miss("false %s, %s to %s: %s", a.Kind, clock(s.raised.at), clock(s.cleared), a.Summary)
			add(a.Kind, func(k *score) { k.alerts++ })
		case situations[i].Slight:
			add(a.Kind, func(k *score) { k.slight++ })
		case told[i]:
			// To raise one situation twice is a fault, so the second is not counted as true.
			miss("repeated %s, %s: %s", a.Kind, clock(s.raised.at), a.Summary)
			add(a.Kind, func(k *score) { k.alerts++; k.repeats++ })
		default:
			told[i] = true
			add(a.Kind, func(k *score) { k.alerts++; k.trueAlerts++ })
		}
	}
	for _, truth := range situations {
		if truth.Slight {
			continue
		}
		add(truth.Kind, func(k *score) { k.situations++ })
		i := slices.IndexFunc(spells, func(s *spell) bool { return matches(s, truth) })
		if i < 0 {
			miss("missed %s, %s to %s: %v %s%s%s %s %s", truth.Kind, clock(truth.Start), clock(truth.End), truth.People, truth.Source, truth.Entity, truth.Thing, truth.Title, truth.Note)
			continue
		}
		add(truth.Kind, func(k *score) {
			k.found++
			k.delays = append(k.delays, spells[i].raised.at.Sub(truth.Start))
		})
	}
	return p.reads
}

// TestAlertsAreTrueByTheSimulatorsRecord prints the figures of docs/alerts.md, given -days 30 and its seeds.
func TestAlertsAreTrueByTheSimulatorsRecord(t *testing.T) {
	kinds := append(slices.DeleteFunc(slices.Clone(alert.Kinds), func(kind string) bool { return kind == event.AlertCustom }), "all")
	scores := map[string]*score{}
	for _, kind := range kinds {
		scores[kind] = &score{}
	}
	reads, played := 0, 0
	for seed := range strings.SplitSeq(*seeds, ",") {
		reads += scoreMonth(t, simulator.Config{Seed: testkit.Must(strconv.ParseUint(seed, 10, 64)), Days: *days, Incidents: true}, scores)
		played += *days
	}

	for _, kind := range kinds {
		k := scores[kind]
		slices.SortFunc(k.delays, cmp.Compare)
		median := time.Duration(0)
		if len(k.delays) > 0 {
			median = k.delays[len(k.delays)/2].Round(time.Second)
		}
		t.Logf("%-12s %3d of %3d alerts true (%d repeats; %d more slight); %3d of %3d situations raised, after a median of %v",
			kind, k.trueAlerts, k.alerts, k.repeats, k.slight, k.found, k.situations, median)
	}
	t.Logf("%d reads a day", reads/played)
	// In the first days, devices' habits are still being learned.
	leastFound := 90
	if *days < 28 {
		leastFound = 50
	}
	if all := scores["all"]; all.situations == 0 || 100*all.trueAlerts < 90*all.alerts || 100*all.found < leastFound*all.situations {
		t.Errorf("%d of %d alerts are true, and %d of %d situations were raised; want 90%% and %d%%",
			all.trueAlerts, all.alerts, all.found, all.situations, leastFound)
	}
}
