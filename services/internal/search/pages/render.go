package pages

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
)

const (
	profilePath     = "user/profile.md"
	stylePath       = "user/style.md"
	correctionsPath = "knowledge/learning/corrections.md"

	maxSlugRunes = 40
	maxKeywords  = 12
)

// The classes of line that are not units of recall.
const (
	feedbackClass = "feedback"
	sectionClass  = "section"
	skillClass    = "skill"
)

// edition is pages being written.
type edition struct {
	*lifecycle.Memory
	household string
	pages     map[string]*page
	// turns gives the page of each turn, for its topic to find.
	turns map[event.Ref]*page
}

// Render writes a viewer's memory as pages, by path. It depends on nothing but that memory.
func Render(m *lifecycle.Memory, household, viewer string) map[string]string {
	ed := &edition{m, household, map[string]*page{}, map[event.Ref]*page{}}
	ed.page(profilePath, "profile", "profile", "Profile").Summary = "What holds now of the household's people."
	ed.page(stylePath, "style", "style", "Style").Summary = "What assistants should always do. Add a line to add a rule."
	ed.page(correctionsPath, "corrections", "learning", "Corrections").Summary = "Feedback on memories, and rules for one scenario."

	outputs := ed.Outputs()
	events := slices.DeleteFunc(m.Events(), func(e *model.Evidence) bool { return m.Retracted(e.Ref) })
	ed.addSessions(events)
	ed.addDays(outputs, events)
	ed.addEntities(outputs)
	ed.addKnowledge()
	ed.addIndex(viewer)

	written := make(map[string]string, len(ed.pages))
	for name, p := range ed.pages {
		written[name] = p.String()
	}
	return written
}

func (ed *edition) page(name, id, kind, title string) *page {
	if ed.pages[name] == nil {
		ed.pages[name] = &page{front: front{ID: id, Type: kind, Status: "active", Title: title, Source: "weft/" + ed.household}}
	}
	return ed.pages[name]
}

// slug makes any name safe as a file's, on any system. One that had to change gets a hash, so
// that no two names share a file.
func slug(name string) string {
	runes := []rune(strings.Join(strings.FieldsFunc(text.Fold(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-"))
	safe := string(runes[:min(len(runes), maxSlugRunes)])
	reserved := slices.Contains([]string{"con", "prn", "aux", "nul", "com", "lpt"}, strings.TrimRight(safe, "0123456789"))
	if safe == name && safe != "" && !reserved {
		return safe
	}
	const hashDigits = 8
	return strings.TrimPrefix(safe+model.NewID("", name)[:1+hashDigits], "-")
}

// date is the local date of an event.
func (ed *edition) date(e *model.Evidence) string {
	local, _ := ed.Clocks().OfEvent(e)
	return local.Format(time.DateOnly)
}

func (ed *edition) day(date string) *page { return ed.page("daily/"+date+".md", date, "daily", date) }

// addSessions gives each conversation a page for each day.
func (ed *edition) addSessions(events []*model.Evidence) {
	for _, e := range events {
		turn, ok := e.Data.(*event.DialogueTurn)
		if !ok {
			continue
		}
		id := ed.date(e) + "-" + slug(turn.Conversation)
		p := ed.page("sessions/"+id+".md", id, "session", ed.date(e)+", "+text.Clip(turn.Conversation, maxSlugRunes))
		if len(p.body) == 0 {
			ed.day(ed.date(e)).add("Sessions", "- "+link("sessions/"+id+".md", p.Title))
		}
		ed.turns[e.Ref] = p
		p.add("Turns", ed.eventLine(e).String())
	}
}

func link(name, title string) string {
	title = strings.Map(func(r rune) rune {
		if strings.ContainsRune("[]|<>\\#^", r) {
			return ' '
		}
		return r
	}, text.Clip(title, 2*maxSlugRunes))
	return "[[" + strings.TrimSuffix(name, ".md") + "|" + title + "]]"
}

// addDays leaves out what is archived, though never evidence.
func (ed *edition) addDays(outputs []memory.Output, events []*model.Evidence) {
	for _, class := range []memory.Class{memory.Day, memory.Episode, memory.Scene} {
		for _, output := range outputs {
			if head := memory.HeadOf(output); head.Class == class {
				ed.addStretch(output, head)
			}
		}
	}
	for _, e := range events {
		if _, searchable := rank.EventUnit(e); searchable && ed.turns[e.Ref] == nil {
			ed.day(ed.date(e)).add("Evidence", ed.eventLine(e).String())
		}
	}
}

func (ed *edition) addStretch(output memory.Output, head memory.Head) {
	u := rank.OutputUnits(output, ed.Gazetteer())[0]
	l := line{text: u.Text, mark: mark{Key: u.Key, Kind: head.Kind, Start: head.Start, End: head.End, Closes: head.Closes, People: head.People}}

	heading, kind := "Scenes", head.Kind
	switch v := output.(type) {
	case *event.Day:
		p := ed.day(v.Date)
		p.Summary, l.label = v.Summary, "Day"
		p.add("Summary", l.String())
		return
	case *model.Scene:
		kind, l.ZoneUnknown = v.SayKind(), v.ZoneUnknown
	case *model.Episode:
		heading, l.ZoneUnknown = "Episodes", v.ZoneUnknown
		if len(v.Refs) > 0 && ed.turns[v.Refs[0]] != nil {
			p := ed.turns[v.Refs[0]]
			p.Summary = text.Clip(strings.TrimPrefix(p.Summary+"; "+v.Title, "; "), 300)
			for _, keyword := range v.Keywords {
				if len(p.Keywords) < maxKeywords && !slices.Contains(p.Keywords, keyword) {
					p.Keywords = append(p.Keywords, keyword)
				}
			}
		}
	}
	l.label = model.SayClock(head.Start, l.ZoneUnknown) + " " + kind
	if !ed.Archived(head.Key) {
		ed.day(head.Start.Format(time.DateOnly)).add(heading, l.String())
	}
}

func (ed *edition) addEntities(outputs []memory.Output) {
	pages := map[string]*page{}
	for _, output := range outputs {
		if e, ok := output.(*event.Entity); ok {
			pages[e.ID] = ed.page(entityPath(e.ID), e.ID, "entity", titleOf(e))
			pages[e.ID].Kind, pages[e.ID].Aliases = e.Kind, e.Aliases
		}
	}
	for _, heading := range []string{"Facts", "No longer true"} {
		for _, output := range outputs {
			f, ok := output.(*event.Fact)
			if !ok || pages[f.Entity] == nil || f.ValidTo.IsZero() != (heading == "Facts") {
				continue
			}
			pages[f.Entity].add(heading, ed.factLine(f).String())
			if pages[f.Object] != nil {
				pages[f.Entity].body = append(pages[f.Entity].body, "  "+link(entityPath(f.Object), pages[f.Object].Title))
			}
		}
	}

	for _, id := range slices.Sorted(maps.Keys(pages)) {
		profile, linked := ed.pages[profilePath], false
		for _, f := range ed.FactsOf(id) {
			if f.ValidTo.IsZero() && lifecycle.InProfile(f) {
				if !linked {
					profile.add(pages[id].Title, link(entityPath(id), pages[id].Title)+"\n")
				}
				linked = true
				profile.add(pages[id].Title, ed.factLine(f).String())
			}
		}
	}
}

// titleOf calls a place that has no name by its town.
func titleOf(e *event.Entity) string {
	if e.Name == "" && e.Town != "" {
		return text.Capital(towns.Label(e.Place()))
	}
	return cmp.Or(e.Name, e.ID)
}

func entityPath(id string) string { return "entity/" + slug(id) + ".md" }

// factData is the part of a fact that its line does not show.
type factData struct {
	Entity       string      `json:"entity"`
	Property     string      `json:"property"`
	Object       string      `json:"object,omitempty"`
	Summary      string      `json:"summary"`
	SupersededBy string      `json:"superseded_by,omitempty"`
	Evidence     []event.Ref `json:"evidence,omitempty"`
}

func (ed *edition) factLine(f *event.Fact) line {
	value, isText := f.Value.(string)
	if !isText {
		value = string(encode(f.Value))
	}
	// Telemetry has no line to lead to.
	evidence := slices.DeleteFunc(slices.Clone(f.Evidence), func(ref event.Ref) bool { return ed.Event(ref) == nil })
	data := factData{f.Entity, f.Property, f.Object, f.Summary, f.SupersededBy, evidence}
	l := line{f.Property, value, mark{Key: "fact " + f.ID, Kind: f.Kind, Start: f.ValidFrom, End: f.ValidTo, People: f.People, Data: encode(data)}}
	if !f.ValidTo.IsZero() {
		l.label += ", until " + f.ValidTo.Format(time.DateOnly)
	}
	return l
}

func people(person string) []string {
	if person == "" {
		return nil
	}
	return []string{person}
}

func (ed *edition) addKnowledge() {
	for _, c := range ed.Corrections() {
		if c.Action == event.Pin && c.Text == "" {
			continue
		}
		l := line{c.Time.Format(time.DateOnly), c.Summary, mark{Key: feedbackClass + " " + c.String(), Start: c.Time, People: people(c.Person)}}
		l.Data = encode(c.Feedback)
		if c.Noticed {
			l.Kind = event.TypeDialogueTurn
		}
		if c.When != "" {
			l.label += ", on " + c.When
		}
		if c.Target != "" {
			l.label += ", " + c.Action + " " + c.Target
		}
		if c.Scope == event.LongTerm && c.Target == "" {
			ed.pages[stylePath].add("Rules", l.String())
		} else {
			ed.pages[correctionsPath].add("Feedback", l.String())
		}
	}

	for _, s := range ed.Sections(false) {
		data := event.SectionWritten{Document: s.Document, Heading: s.Heading, Display: s.Display}
		l := line{s.Heading, s.Text, mark{Key: sectionClass + " " + s.String(), Start: s.Time, Data: encode(data)}}
		ed.page("knowledge/pinned/"+slug(s.Document)+".md", s.Document, "pinned", s.Document).add("Sections", l.String())
	}

	for _, s := range ed.Skills() {
		v := s.Version(s.Published)
		if v == nil {
			continue
		}
		p := ed.page("knowledge/skill/"+slug(s.Name)+".md", s.Name, "skill", s.Name)
		p.Summary = v.Trigger
		data := encode(event.SkillWritten{Skill: s.Name, Parent: v.Parent, Procedure: v.Procedure})
		p.add("Procedure", line{"For", v.Trigger, mark{Key: skillClass + " " + v.Event.String(), Start: v.Time, Data: data}}.String()+"\n")
		for i, step := range v.Steps {
			p.add("Procedure", fmt.Sprintf("%d. %s", i+1, escape(step)))
		}
		for _, constraint := range v.Constraints {
			p.add("Constraints", "> "+escape(constraint)+"\n")
		}
		if v.Check != "" {
			p.add("Check", "> "+escape(v.Check))
		}
	}
}

func (ed *edition) addIndex(viewer string) {
	names := slices.Sorted(maps.Keys(ed.pages))
	index := ed.page(IndexPath, "index", "index", "The memory of "+ed.household)
	index.Viewer, index.Timezone = viewer, ed.Setting.Zone.String()
	for _, top := range []string{"user/", "knowledge/", "entity/", "sessions/", "daily/"} {
		for _, name := range names {
			if strings.HasPrefix(name, top) {
				index.add(path.Dir(name), "- "+link(name, ed.pages[name].Title))
			}
		}
	}
}
