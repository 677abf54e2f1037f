package pages

import (
	"maps"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/pkg/tz"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// Read makes memory of pages, as they are now, and says whose view they are.
func Read(pages map[string]string) (m *lifecycle.Memory, viewer string) {
	v, index := &memory.View{Setting: settings.Default()}, parsePage(pages[IndexPath])
	if zone, err := tz.Load(index.Timezone); err == nil {
		v.Setting.Zone = zone
	}
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		p := parsePage(pages[name])
		if p.Type == "entity" {
			v.Entities = append(v.Entities, &event.Entity{ID: p.ID, Kind: p.Kind, Name: p.Title, Aliases: p.Aliases})
		}
		for _, l := range p.lines() {
			l.addTo(v)
		}
	}
	return lifecycle.New(v), index.Viewer
}

func (l line) addTo(v *memory.View) {
	stretch := event.Stretch{ID: l.id(), Kind: l.Kind, Start: l.Start, End: l.End, ZoneUnknown: l.ZoneUnknown, People: l.People, Summary: l.text}
	switch l.class() {
	case string(rank.Event):
		if rank.Searches(l.Kind) {
			v.Evidence = append(v.Evidence, l.evidence(l.Kind, l.payload()))
		}
	case string(rank.Scene):
		v.Scenes = append(v.Scenes, &model.Scene{Scene: event.Scene{Stretch: stretch}, Closes: l.Closes})
	case string(rank.Episode):
		episode := event.Episode{Stretch: stretch}
		episode.Title, episode.Summary, _ = strings.Cut(l.text, "\n")
		v.Episodes = append(v.Episodes, &model.Episode{Episode: episode, Closes: l.Closes})
	case string(rank.Day):
		v.Days = append(v.Days, &event.Day{Date: l.id(), Start: l.Start, End: l.End, People: l.People, Summary: l.text})
	case string(rank.Fact):
		d := into(l, &factData{})
		v.Facts = append(v.Facts, &event.Fact{
			ID: l.id(), Kind: l.Kind, Entity: d.Entity, Property: d.Property, Value: l.text, Object: d.Object, Summary: d.Summary,
			ValidFrom: l.Start, ValidTo: l.End, SupersededBy: d.SupersededBy, People: l.People, Evidence: d.Evidence,
		})
	case feedbackClass:
		// What was noticed in a turn is noticed there again.
		if l.Kind != event.TypeDialogueTurn {
			v.Evidence = append(v.Evidence, l.evidence(event.TypeFeedback, into(l, &event.Feedback{})))
		}
	case sectionClass:
		section := into(l, &event.SectionWritten{})
		section.Text = l.text
		v.Evidence = append(v.Evidence, l.evidence(event.TypeSectionWritten, section))
	case skillClass:
		skill := into(l, &event.SkillWritten{})
		release := l.evidence(event.TypeSkillReleased, &event.SkillReleased{Skill: skill.Skill, Version: lifecycle.VersionOf(skill)})
		release.ID += " release"
		v.Evidence = append(v.Evidence, l.evidence(event.TypeSkillWritten, skill), release)
	}
}
