package lifecycle

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// A report shows this many examples of each reason, and this many facts of the profile.
const maxExamples, maxProfileChanges = 3, 10

// Report says what a dream does.
type Report struct {
	// Since is the dream before it, if there was one.
	Since     time.Time `json:"since,omitzero"`
	EveryDays int       `json:"every_days"`
	Before    Counts    `json:"before"`
	After     Counts    `json:"after"`
	// Archived counts what it archives, by reason, and Examples are the latest few of each.
	Archived map[Reason]int `json:"archived"`
	Examples []Status       `json:"examples"`
	Profile  Profile        `json:"profile"`
}

// Profile is how the facts about the household's people stand after a dream.
type Profile struct {
	Holding int `json:"holding"`
	// Began and Ended are the latest changes since the dream before.
	Began []string `json:"began"`
	Ended []string `json:"ended"`
}

// Dream reports what a dream at a time would do. Only logging an event.Dream makes it so.
func (m *Memory) Dream(at time.Time) Report {
	since, before := m.lastDream(), m.consolidated()
	if at.Before(since) {
		at = since
	}
	after := m.consolidate(at)
	r := Report{Before: m.counts(before), After: m.counts(after), Archived: map[Reason]int{}, Examples: []Status{}, Profile: m.profile(since, at)}
	_, r.EveryDays = m.schedule()
	if since.Unix() != 0 {
		r.Since = since
	}
	for _, reason := range Reasons {
		r.Archived[reason] = 0
	}
	for _, s := range slices.Backward(m.statuses(at, after)) {
		if s.Archived != "" && !before.hidden[s.Key] {
			r.Archived[s.Archived]++
			if r.Archived[s.Archived] <= maxExamples {
				r.Examples = append(r.Examples, s)
			}
		}
	}
	return r
}

func (m *Memory) profile(since, at time.Time) Profile {
	p := Profile{Began: []string{}, Ended: []string{}}
	holds := func(f *event.Fact, t time.Time) bool {
		return !f.ValidFrom.After(t) && (f.ValidTo.IsZero() || f.ValidTo.After(t))
	}
	for _, output := range slices.Backward(m.Outputs()) {
		f, ok := output.(*event.Fact)
		if !ok || !InProfile(f) {
			continue
		}
		then, now := holds(f, since), holds(f, at)
		if now {
			p.Holding++
		}
		if now && !then && len(p.Began) < maxProfileChanges {
			p.Began = append(p.Began, f.Summary)
		} else if then && !now && len(p.Ended) < maxProfileChanges {
			p.Ended = append(p.Ended, f.Summary)
		}
	}
	return p
}

// Describe writes the report for a person or a language model to read.
func (r Report) Describe() string {
	const exampleRunes = 90
	var b strings.Builder
	fmt.Fprintf(&b, "Active memories: %d before, %d after. Archived in all: %d.\n", r.Before.Active, r.After.Active, r.After.Archived)
	for _, reason := range Reasons {
		fmt.Fprintf(&b, "%s: %d\n", doings[reason], r.Archived[reason])
		for _, s := range r.Examples {
			if s.Archived == reason {
				b.WriteString("  " + rank.Line{Cite: s.Key, About: s.Start.Format(time.DateOnly), Text: text.Clip(s.Text, exampleRunes)}.String())
			}
		}
	}
	fmt.Fprintf(&b, "Facts in the profile: %d\n", r.Profile.Holding)
	for _, began := range r.Profile.Began {
		fmt.Fprintf(&b, "  + %q\n", began)
	}
	for _, ended := range r.Profile.Ended {
		fmt.Fprintf(&b, "  - %q\n", ended)
	}
	if r.EveryDays > 0 {
		fmt.Fprintf(&b, "Days between dreams: %d\n", r.EveryDays)
	}
	return b.String()
}

var doings = map[Reason]string{
	Settled: "Conflicts settled", Fragment: "Fragments joined", Duplicate: "Duplicates merged", Stale: "Stale memories archived",
}

// InProfile reports whether a fact is about one of the household's own people.
func InProfile(f *event.Fact) bool { return slices.Contains(f.People, f.Entity) }
