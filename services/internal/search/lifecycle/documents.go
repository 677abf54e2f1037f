package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/rank"
)

const (
	// documentShare is the part of a context that expanded sections may take.
	documentShare = 0.25
	// collapsedRunes is how much of a collapsed section is shown.
	collapsedRunes = 60
)

// Section is one version of a section of a pinned document.
type Section struct {
	event.Ref
	Time time.Time `json:"time"`
	// Version counts from 1 within its section.
	Version int `json:"version"`
	event.SectionWritten
}

// Line is the section as a context has it when it is expanded.
func (s Section) Line() rank.Line {
	return rank.Line{Cite: rank.EventKey(s.Ref), About: fmt.Sprintf("%s, version %d", s.Document, s.Version), Text: s.Heading + ": " + s.Text}
}

// Sections lists the sections of every pinned document in the order that they were begun: the
// current version of each or, with history, all versions and removals.
func (m *Memory) Sections(history bool) []Section {
	var versions [][]Section
	places := map[[2]string]int{}
	for _, e := range m.byType[event.TypeSectionWritten] {
		written := e.Data.(*event.SectionWritten)
		name := [2]string{written.Document, written.Heading}
		i, known := places[name]
		if !known {
			i = len(versions)
			places[name] = len(versions)
			versions = append(versions, nil)
		}
		at, _ := m.Clocks().OfEvent(e)
		versions[i] = append(versions[i], Section{e.Ref, at, len(versions[i]) + 1, *written})
	}

	all := []Section{}
	for _, some := range versions {
		if last := some[len(some)-1]; history {
			all = append(all, some...)
		} else if last.Text != "" {
			all = append(all, last)
		}
	}
	slices.SortStableFunc(all, func(a, b Section) int { return cmp.Compare(a.Document, b.Document) })
	return all
}

// documentSections expands the sections that matter most to the question while they fit, and
// shows only the start of the others.
func (m *Memory) documentSections(s situation, budget int) []rank.Section {
	sections := m.Sections(false)
	wanted := make(map[event.Ref]float64, len(sections))
	for _, section := range sections {
		wanted[section.Ref] = 2*share(section.Heading, s.asked) + share(section.Text, s.asked)
		if section.Display == "expanded" {
			wanted[section.Ref] += 4
		}
	}
	slices.SortStableFunc(sections, func(a, b Section) int { return cmp.Compare(wanted[b.Ref], wanted[a.Ref]) })

	pinned, room := rank.Section{Title: "Pinned documents"}, int(documentShare*float64(budget))
	for _, section := range sections {
		line := section.Line()
		if cost := rank.Tokens(line.String()); cost <= room && section.Display != "collapsed" {
			room -= cost
		} else {
			line.About = line.About + ", collapsed"
			line.Text = text.Clip(line.Text, len([]rune(section.Heading))+collapsedRunes)
		}
		pinned.Lines = append(pinned.Lines, line)
	}
	return []rank.Section{pinned}
}
