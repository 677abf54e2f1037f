package lifecycle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/rank"
)

const (
	// maxGuiding is how many skills one context has.
	maxGuiding = 3
	// enoughOfTrigger is the share of a trigger's words that a task must have.
	enoughOfTrigger = 0.5
)

// Skill is a procedure and its history.
type Skill struct {
	Name string `json:"name"`
	// Published is the version that guides assistants, and Previous the one that a rollback gives.
	Published string     `json:"published,omitempty"`
	Previous  string     `json:"previous,omitempty"`
	Versions  []*Version `json:"versions"`
	// Draft is what the runs of the published version suggest.
	Draft *Draft `json:"draft,omitempty"`
}

// Version is one text of a skill, and how it has done.
type Version struct {
	ID     string    `json:"version"`
	Parent string    `json:"parent,omitempty"`
	Event  event.Ref `json:"event"`
	Time   time.Time `json:"time"`
	event.Procedure
	Runs      int     `json:"runs"`
	Failures  int     `json:"failures"`
	MeanScore float64 `json:"mean_score"`

	runs []*model.Evidence
}

// VersionOf is a version's id: a hash of its content and its parent.
func VersionOf(s *event.SkillWritten) string {
	content, _ := json.Marshal(s.Procedure) // It holds only strings.
	return model.NewID("v", s.Skill, s.Parent, string(content))
}

// Version returns the version with an id, or nil.
func (s *Skill) Version(id string) *Version {
	if i := slices.IndexFunc(s.Versions, func(v *Version) bool { return v.ID == id }); i >= 0 {
		return s.Versions[i]
	}
	return nil
}

// Skills lists the skills by name. They are shared, and must not be modified.
func (m *Memory) Skills() []*Skill { return m.skills() }

// Skill returns the skill with a name, or nil.
func (m *Memory) Skill(name string) *Skill {
	if i := slices.IndexFunc(m.Skills(), func(s *Skill) bool { return s.Name == name }); i >= 0 {
		return m.Skills()[i]
	}
	return nil
}

func (m *Memory) findSkills() []*Skill {
	skills := map[string]*Skill{}
	for _, e := range m.byType[event.TypeSkillWritten] {
		written := e.Data.(*event.SkillWritten)
		s := cmp.Or(skills[written.Skill], &Skill{Name: written.Skill})
		skills[s.Name] = s
		if s.Version(VersionOf(written)) == nil {
			s.Versions = append(s.Versions, &Version{ID: VersionOf(written), Parent: written.Parent, Event: e.Ref, Time: e.Time, Procedure: written.Procedure})
		}
	}

	// Releasing a version again goes back to it, so that a second rollback goes further back.
	released := map[string][]string{}
	for _, e := range m.byType[event.TypeSkillReleased] {
		r := e.Data.(*event.SkillReleased)
		if s := skills[r.Skill]; s != nil && (r.Version == "" || s.Version(r.Version) != nil) {
			stack := append(released[r.Skill], r.Version)
			stack = stack[:slices.Index(stack, r.Version)+1]
			released[r.Skill], s.Published, s.Previous = stack, r.Version, ""
			if r.Version == "" {
				released[r.Skill] = nil
			} else if len(stack) > 1 {
				s.Previous = stack[len(stack)-2]
			}
		}
	}

	for _, e := range m.byType[event.TypeTrajectory] {
		if t := e.Data.(*event.Trajectory); skills[t.Skill] != nil {
			if v := skills[t.Skill].Version(t.Version); v != nil {
				v.runs = append(v.runs, e)
			}
		}
	}
	for _, s := range skills {
		for _, v := range s.Versions {
			v.tally()
		}
		s.Draft = s.draft(m.Setting.Strategy.Life.DraftEvery)
	}
	return slices.SortedFunc(maps.Values(skills), func(a, b *Skill) int { return cmp.Compare(a.Name, b.Name) })
}

func (v *Version) tally() {
	var sum float64
	for _, e := range v.runs {
		t := e.Data.(*event.Trajectory)
		v.Runs, sum = v.Runs+1, sum+scoreOf(t)
		if t.Error != "" {
			v.Failures++
		}
	}
	v.MeanScore = math.Round(1000*sum/float64(max(v.Runs, 1))) / 1000
}

func scoreOf(t *event.Trajectory) float64 {
	switch {
	case t.Score != nil:
		return *t.Score
	case t.Error != "":
		return 0
	}
	return 1
}

// Describe writes a line for each version, and for the draft and each of its reasons.
func (s *Skill) Describe() string {
	var b strings.Builder
	for _, v := range s.Versions {
		about := fmt.Sprintf("%d runs, %d failed, mean score %.2f", v.Runs, v.Failures, v.MeanScore)
		if v.Runs == 0 {
			about = "no runs"
		}
		if v.ID == s.Published {
			about = "published, " + about
		}
		b.WriteString(s.line(v.ID, about, v.Procedure).String())
	}
	if d := s.Draft; d != nil {
		b.WriteString(s.line(d.ID, "draft", d.Procedure).String())
		for _, reason := range d.Reasons {
			fmt.Fprintf(&b, "  because %q\n", reason)
		}
	}
	return b.String()
}

func (s *Skill) line(version, about string, p event.Procedure) rank.Line {
	return rank.Line{Cite: "skill " + s.Name + " " + version, About: about, Text: oneLine(p)}
}

func oneLine(p event.Procedure) string {
	parts := []string{"For: " + p.Trigger}
	for i, step := range p.Steps {
		parts = append(parts, fmt.Sprintf("%d. %s", i+1, step))
	}
	for _, constraint := range p.Constraints {
		parts = append(parts, "Mind: "+constraint)
	}
	if p.Check != "" {
		parts = append(parts, "Check: "+p.Check)
	}
	return strings.Join(parts, " | ")
}

// skillSections gives the skills that the question calls for, and those that its conversation
// called for or used within the last few turns.
func (m *Memory) skillSections(s situation, conversation string, at time.Time) []rank.Section {
	turns := slices.DeleteFunc(m.sitting(conversation, at), byAssistant)
	turns = turns[max(len(turns)-m.Setting.Strategy.Life.SkillIdleTurns, 0):]

	var guiding []*Skill
	wanted := map[*Skill]float64{}
	for _, skill := range m.Skills() {
		v := skill.Version(skill.Published)
		if v == nil {
			continue
		}
		wanted[skill] = share(v.Trigger, s.asked)
		recent := slices.ContainsFunc(turns, func(e *model.Evidence) bool { return share(v.Trigger, termsOf(text.Body(e))) >= enoughOfTrigger })
		if wanted[skill] >= enoughOfTrigger || recent || len(turns) > 0 && m.usedSince(skill.Name, conversation, turns[0].Time) {
			guiding = append(guiding, skill)
		}
	}
	slices.SortStableFunc(guiding, func(a, b *Skill) int { return cmp.Compare(wanted[b], wanted[a]) })

	section := rank.Section{Title: "Skills: guidance, not evidence"}
	for _, skill := range guiding[:min(len(guiding), maxGuiding)] {
		section.Lines = append(section.Lines, skill.line(skill.Published, "", skill.Version(skill.Published).Procedure))
	}
	return []rank.Section{section}
}

func (m *Memory) usedSince(skill, conversation string, since time.Time) bool {
	for _, events := range [][]*model.Evidence{m.byType[event.TypeMemoryUsed], m.byType[event.TypeTrajectory]} {
		for i := len(events) - 1; i >= 0 && !events[i].Time.Before(since); i-- {
			var used [2]string
			switch d := events[i].Data.(type) {
			case *event.MemoryUsed:
				used = [2]string{d.Skill, d.Conversation}
			case *event.Trajectory:
				used = [2]string{d.Skill, d.Conversation}
			}
			if used == [2]string{skill, conversation} {
				return true
			}
		}
	}
	return false
}
