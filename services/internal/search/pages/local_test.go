package pages

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/testkit/householdtest"
	"github.com/weftlog/weft/services/internal/testkit/traveltest"
)

func render(events ...event.Event) map[string]string {
	return Render(lifecycle.New(memory.Derive(householdtest.Evidence(events)).View), "home", "")
}

func TestPagesAreOnThePersonsClock(t *testing.T) {
	events, stopovers := traveltest.Traveller(1)
	pages := render(events...)
	for _, e := range events {
		if e.Type != event.TypeCallLogged {
			continue
		}
		i := slices.IndexFunc(stopovers, func(s traveltest.Stopover) bool { return !e.Time.After(s.To) })
		name := "daily/" + e.Time.In(stopovers[i].Zone).Format(time.DateOnly) + ".md"
		if !strings.Contains(pages[name], "12:00 call") || !strings.Contains(pages[name], e.ID) {
			t.Errorf("the call at noon in %v is not in %s:\n%s", stopovers[i].Zone, name, pages[name])
		}
	}
}

func TestPagesSayUTCWhereNoZoneIsKnown(t *testing.T) {
	at := time.Date(2025, 1, 10, 20, 0, 0, 0, time.UTC)
	page := render(event.New("phone/ana", "1", at, &event.CallLogged{With: "Ben", End: at.Add(time.Minute)}))["daily/2025-01-10.md"]
	if strings.Count(page, "20:00 UTC call") != 2 {
		t.Errorf("the scene and its event should both say UTC:\n%s", page)
	}
}
