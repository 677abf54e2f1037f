package pages

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// Edit is what one changed line asks for. It has feedback, a section or an undoing, or is refused.
type Edit struct {
	Path string
	// Line is what the line says now or, if it is gone, said.
	Line string
	// New says that the line stands for no memory yet.
	New bool

	// Undo is feedback to take back first.
	Undo *event.Ref
	// Feedback is about the memory that Memory cites, if it is set.
	Feedback *event.Feedback
	Memory   string
	Section  *event.SectionWritten

	// Refused says why the line cannot be taken back into memory.
	Refused string
}

// Edits compares pages as they were written with how they are now. A page that is missing asks for
// nothing, since a slip of the hand would otherwise retract a whole day.
func Edits(before, after map[string]string) (edits []Edit) {
	moved := map[string]bool{}
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(before)), func(name string) bool {
		return strings.TrimSpace(after[name]) == "" || after[name] == before[name]
	})
	for _, name := range changed {
		had := keysOf(parsePage(before[name]))
		for key := range keysOf(parsePage(after[name])) {
			moved[key] = moved[key] || !had[key]
		}
	}
	for _, name := range changed {
		for _, edit := range compare(parsePage(before[name]), parsePage(after[name]), moved) {
			edit.Path = name
			edits = append(edits, edit)
		}
	}
	return edits
}

func keysOf(p page) map[string]bool {
	keys := map[string]bool{}
	for _, l := range p.lines() {
		keys[l.Key] = true
	}
	return keys
}

// compare finds one page's edits. A line that has moved to another page has not been deleted.
func compare(before, after page, moved map[string]bool) (edits []Edit) {
	old, written, kept := map[string]line{}, map[string]bool{}, keysOf(after)
	for _, s := range before.body {
		written[strings.TrimSpace(s)] = true
		if l, ok := parseLine(s); ok && l.Key != "" {
			old[l.Key] = l
		}
	}

	var added []line
	for _, s := range after.body {
		s = strings.TrimSpace(s)
		if s == "" || written[s] {
			continue
		}
		l, ok := parseLine(s)
		switch was, known := old[l.Key]; {
		case !ok:
			if key := keyIn(s, old); key != "" {
				delete(old, key) // It was damaged, not deleted.
			}
			edits = append(edits, Edit{Line: s, Refused: "it is not an item of a list, or its comment is damaged"})
		case l.Key == "":
			added = append(added, l)
		case known && l.text == "":
			edits = append(edits, deleted(was))
		case known && l.text != was.text:
			edits = append(edits, rewritten(was, l.text))
		case known && l.label != was.label:
			edits = append(edits, Edit{Line: l.label, Refused: "only the text after a label can be changed"})
		}
	}

	for _, key := range slices.Sorted(maps.Keys(old)) {
		was := old[key]
		if kept[key] || moved[key] {
			continue
		}
		// A line that was typed again without its comment is still the same line.
		if i := slices.IndexFunc(added, func(l line) bool { return l.label == was.label }); i < 0 {
			edits = append(edits, deleted(was))
		} else {
			if added[i].text != was.text {
				edits = append(edits, rewritten(was, added[i].text))
			}
			added = slices.Delete(added, i, i+1)
		}
	}
	for _, l := range added {
		if l.text != "" {
			edits = append(edits, before.addition(l))
		}
	}
	return edits
}

// keyIn finds the key that a damaged line still has.
func keyIn(damaged string, lines map[string]line) string {
	for key := range lines {
		if strings.Contains(damaged, string(encode(key))) {
			return key
		}
	}
	return ""
}

func rewritten(was line, now string) Edit {
	edit := Edit{Line: now, Memory: was.Key, Feedback: &event.Feedback{Action: event.Correct, Text: now}}
	switch was.class() {
	case string(rank.Fact):
		edit.Feedback.Text, edit.Feedback.Value = "", event.ValueOf(now)
	case string(rank.Day):
		edit.Memory = ""
		edit.Feedback.Scope = event.LongTerm
		edit.Feedback.Text = fmt.Sprintf("On %s: %s", was.id(), now)
	case feedbackClass:
		old := into(was, &event.Feedback{})
		if old.Target != "" {
			return Edit{Line: now, Refused: "edit the memory itself, or delete this line to undo it"}
		}
		edit.Feedback.When = old.When
		// A correction that was noticed in a turn has no event of its own to undo, so it gets a further
		// correction.
		if was.Kind == event.TypeDialogueTurn {
			edit.Memory = rank.EventKey(was.ref())
		} else {
			edit.Memory, edit.Undo, edit.Feedback.Scope = "", new(was.ref()), old.Scope
		}
	case sectionClass:
		edit = Edit{Line: now, Section: into(was, &event.SectionWritten{})}
		edit.Section.Text = now
	case skillClass:
		return Edit{Line: now, Refused: "a skill changes only by a new version"}
	}
	return edit
}

func deleted(was line) Edit {
	edit := Edit{Line: was.text, Memory: was.Key, Feedback: &event.Feedback{Action: event.Retract}}
	switch was.class() {
	case string(rank.Fact):
		if !was.End.IsZero() {
			return Edit{Line: was.text, Refused: "it has ended already"}
		}
	case string(rank.Day), string(rank.Episode):
		return Edit{Line: was.text, Refused: "it is made of scenes, so delete those"}
	case feedbackClass:
		edit.Memory = rank.EventKey(was.ref())
		if was.Kind != event.TypeDialogueTurn {
			return Edit{Line: was.text, Undo: new(was.ref())}
		}
	case sectionClass:
		return Edit{Line: was.text, Section: into(was, &event.SectionWritten{})}
	case skillClass:
		return Edit{Line: was.text, Refused: "a skill is withdrawn by rolling it back"}
	}
	return edit
}

// addition is a new line: a fact on an entity's page, a section on a document's, and otherwise an instruction.
func (p *page) addition(l line) Edit {
	label, said := l.label, l.text
	if before, rest, labelled := strings.Cut(said, ": "); label == "" && labelled && len(strings.Fields(before)) <= 3 {
		label, said = before, rest
	}
	edit := Edit{Line: l.text, New: true, Feedback: &event.Feedback{Action: event.Correct, Text: strings.TrimPrefix(l.label+": "+l.text, ": ")}}
	switch {
	case p.Type == "entity" && label != "":
		edit.Feedback = &event.Feedback{Action: event.Correct, Entity: p.ID, Property: strings.ReplaceAll(strings.ToLower(label), " ", "_"), Value: event.ValueOf(said)}
	case p.Type == "entity" || p.Type == "skill":
		edit.Feedback.When = p.Title
	case p.Type == "pinned":
		edit.Feedback, edit.Section = nil, &event.SectionWritten{Document: p.ID, Heading: cmp.Or(label, said), Text: said}
	case p.Type == "daily" || p.Type == "session":
		edit.Feedback.Scope, edit.Feedback.Text = event.LongTerm, fmt.Sprintf("On %s: %s", p.Title, edit.Feedback.Text)
	}
	return edit
}
