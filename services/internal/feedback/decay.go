package feedback

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

// maxUsed is how many memories one report of use may name.
const maxUsed = 100

// Use records that memories were used, which slows their decay. Each gets an event of its own, so
// that forgetting one leaves the others' uses.
func (a Author) Use(ctx context.Context, body client.Use) (client.Written, error) {
	citations := slices.Compact(slices.Sorted(slices.Values(body.Memories)))
	if len(citations) == 0 || len(citations) > maxUsed {
		return client.Written{}, problem.Invalid("memories: give from 1 to %d citations", maxUsed)
	}

	var events []event.Event
	named := map[event.Ref]memory.Key{}
	for i, citation := range citations {
		use := &event.MemoryUsed{Conversation: body.Conversation}
		var about cited
		var err error
		switch words := strings.Fields(strings.Trim(citation, "[] ")); {
		case len(words) > 0 && words[0] == string(memory.Day):
			continue // A day's summary never fades.
		case len(words) > 1 && words[0] == "skill":
			s, err := a.skill(ctx, words[1])
			if err != nil {
				return client.Written{}, err
			}
			use.Skill = s.Name
		default:
			about, err = a.resolve(ctx, citation)
			if errors.Is(err, errNoEvents) {
				continue // An inferred trip has no event to record a use on. The other citations still count.
			}
			if err != nil {
				return client.Written{}, err
			}
			use.Anchors = about.anchors[:min(len(about.anchors), 1)]
		}

		writing := body.Writing
		if writing.ID != "" {
			writing.ID = fmt.Sprint(writing.ID, "-", i)
		}
		e, err := a.newEvent(writing, use)
		if err != nil {
			return client.Written{}, err
		}
		e.Item = "" // Every item stays in memory for ever, and uses are many.
		about.name(named, e)
		events = append(events, e)
	}
	if len(events) == 0 {
		return client.Written{}, nil
	}
	return a.publish(ctx, named, events...)
}

// Dream sets aside the memories that have decayed or, in a dry run, only reports what it would do.
func (a Author) Dream(ctx context.Context, w client.Writing, everyDays *int, dryRun bool) (report lifecycle.Report, written client.Written, err error) {
	e, err := a.newEvent(w, &event.Dream{EveryDays: everyDays})
	if err != nil {
		return report, written, err
	}
	report, err = lookUp(ctx, a, func(m *lifecycle.Memory) lifecycle.Report { return m.Dream(e.Time) })
	if err != nil || dryRun {
		return report, written, err
	}
	written, err = a.publish(ctx, nil, e)
	if err != nil {
		return report, written, err
	}
	if everyDays != nil {
		report.EveryDays = *everyDays
	}
	// Reading it back also brings the metrics up to date.
	report.After, err = lookUp(ctx, a, (*lifecycle.Memory).Counts)
	return report, written, err
}
