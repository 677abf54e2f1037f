package lifecycle

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

const (
	// A draft learns from at most this many of the latest runs.
	maxStudied = 64
	// A failure or a step must be in this many runs to be learnt from.
	minRepeats = 2
	goodScore  = 0.7
	// maxLearntRunes bounds what a draft takes from one step or error.
	maxLearntRunes = 200
)

// Draft is a proposed next version of a skill.
type Draft struct {
	ID string `json:"version"`
	event.SkillWritten
	// Reasons says what each change depends on.
	Reasons []string `json:"reasons"`
}

// draft learns from the published version's runs. It counts only whole batches of them, so that a draft
// does not change while it is being reviewed.
func (s *Skill) draft(batch int) *Draft {
	v := s.Version(s.Published)
	if v == nil || len(v.runs) < batch {
		return nil
	}
	runs := v.runs[:len(v.runs)/batch*batch]
	runs = runs[max(len(runs)-maxStudied, 0):]

	d := &Draft{SkillWritten: event.SkillWritten{Skill: s.Name, Parent: v.ID, Procedure: v.Procedure, Evidence: []event.Ref{v.Event}}}
	d.Steps, d.Constraints = slices.Clone(d.Steps), slices.Clone(d.Constraints)
	d.learnSteps(runs)
	d.learnFailures(runs)
	d.ID = VersionOf(&d.SkillWritten)
	if len(d.Reasons) == 0 || s.Version(d.ID) != nil {
		return nil // A draft that was tried and rolled back is not proposed again.
	}
	slices.SortFunc(d.Evidence, model.CompareRefs)
	d.Evidence = slices.Compact(d.Evidence)
	return d
}

// gist is equal for texts that differ only in numbers and wording such as tense.
func gist(said string) string {
	return strings.Join(slices.DeleteFunc(text.Terms(said), func(term string) bool { return strings.ContainsFunc(term, unicode.IsDigit) }), " ")
}

// lesson is something that happened in several runs, as the first of them had it.
type lesson struct {
	said string
	// after is the steps that came before it.
	after []event.Step
	runs  []event.Ref
}

type lessons struct {
	list   []*lesson
	byGist map[string]*lesson
}

func (ls *lessons) note(said string, after []event.Step, run event.Ref) {
	key := gist(said)
	if key == "" {
		return
	}
	l := ls.byGist[key]
	if l == nil {
		l = &lesson{said: text.Clip(said, maxLearntRunes), after: after}
		ls.list = append(ls.list, l)
		ls.byGist[key] = l
	}
	if !slices.Contains(l.runs, run) {
		l.runs = append(l.runs, run)
	}
}

func newLessons() *lessons { return &lessons{byGist: map[string]*lesson{}} }

// learnSteps adds what most good runs did, and poor runs did less than half as often.
func (d *Draft) learnSteps(runs []*model.Evidence) {
	good, poor, goodRuns := newLessons(), newLessons(), 0
	for _, e := range runs {
		t, among := e.Data.(*event.Trajectory), poor
		if scoreOf(t) >= goodScore {
			among, goodRuns = good, goodRuns+1
		}
		for i, step := range t.Steps {
			if step.Error == "" {
				among.note(step.Action, t.Steps[:i], e.Ref)
			}
		}
	}

	for _, l := range good.list {
		inPoor := 0
		if other := poor.byGist[gist(l.said)]; other != nil {
			inPoor = len(other.runs)
		}
		poorRuns := len(runs) - goodRuns
		if len(l.runs) < minRepeats || 2*len(l.runs) <= goodRuns || 2*inPoor*goodRuns > len(l.runs)*poorRuns || d.stepLike(l.said) >= 0 {
			continue
		}
		at := 0
		for _, earlier := range l.after {
			at = max(at, d.stepLike(earlier.Action)+1)
		}
		d.Steps = slices.Insert(d.Steps, at, l.said)
		d.Evidence = append(d.Evidence, l.runs...)
		d.Reasons = append(d.Reasons, fmt.Sprintf("%d of %d good runs and %d of %d others did: %s", len(l.runs), goodRuns, inPoor, poorRuns, l.said))
	}
}

// stepLike finds the step that has most of an action's words, or returns -1.
func (d *Draft) stepLike(action string) int {
	return slices.IndexFunc(d.Steps, func(step string) bool { return share(action, termsOf(step)) > 0.5 })
}

// learnFailures adds a constraint for each failure that happened again.
func (d *Draft) learnFailures(runs []*model.Evidence) {
	failures := newLessons()
	for _, e := range runs {
		t, explained := e.Data.(*event.Trajectory), false
		for _, step := range t.Steps {
			if step.Error != "" {
				failures.note(step.Action+": "+step.Error, nil, e.Ref)
				explained = explained || strings.Contains(t.Error, step.Error)
			}
		}
		if !explained {
			failures.note(t.Error, nil, e.Ref)
		}
	}
	for _, l := range failures.list {
		constraint := "Guard against this failure. " + l.said
		if len(l.runs) >= minRepeats && !slices.ContainsFunc(d.Constraints, func(c string) bool { return gist(c) == gist(constraint) }) {
			d.Constraints = append(d.Constraints, constraint)
			d.Evidence = append(d.Evidence, l.runs...)
			d.Reasons = append(d.Reasons, fmt.Sprintf("%d of %d runs failed with: %s", len(l.runs), len(runs), l.said))
		}
	}
}
