package fusion

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// homeScenes writes a scene for each activity in a busy spell at home.
func homeScenes(group []*Piece, around Around, s *settings.Household) []*model.Scene {
	beats := unbundle(group)
	start, end := extent(beats)
	all := spells(beats, s)

	scenes := make([]*model.Scene, 0, len(all))
	for _, sp := range all {
		if sp.thin() {
			continue
		}
		sp.activity = sp.chief()
		d := newDraft("activity", sp.beats, s)
		d.Room, d.Activity, d.Place = sp.room, sp.activity, homePlace(d.start, s)
		d.Why = "sensors in one part of the home, with no long pause"
		if sp.spot != doorway || !d.cross(sp, d.start-start, end-d.end, around) {
			d.sayActivity(sp)
			d.doubted = sp.doubted(all)
		}

		wait := sp.patience(s)
		if sp.left {
			wait = 0
		}
		scenes = append(scenes, d.finish(wait))
	}
	return scenes
}

// chief is the activity that the things handled point to most.
func (sp *spell) chief() string {
	weights := make([]float64, len(uses))
	best, hint := -1, ""
	for _, p := range sp.beats {
		if b := p.beat; b.room == sp.room {
			hint = cmp.Or(hint, b.hint)
			if i := slices.IndexFunc(uses, func(u use) bool { return u.activity == b.activity }); i >= 0 {
				weights[i] += b.weight
				if best < 0 || weights[i] > weights[best] {
					best = i
				}
			}
		}
	}
	switch {
	case sp.spot == doorway, sp.activity == eating:
	case best >= 0 && uses[best].activity != passing:
		return uses[best].activity
	case hint != "" && sp.activity == "":
		return hint
	case sp.kind == diningRoom && sp.end-sp.beats[0].Start > 3*meal:
		return eating
	}
	return sp.activity
}

// thin reports whether a spell is too little to be a scene: one stray event, or only things ending.
func (sp *spell) thin() bool {
	return len(sp.beats) == 1 && sp.beats[0].count == 1 && (sp.beats[0].beat.onlyStops || sp.activity == "")
}

// cross decides whether a use of the front door was someone arriving or leaving: by a phone's
// word, by a trip, or by whether the home was busy before or after. It reports whether it could.
func (d *draft) cross(sp *spell, busyBefore, busyAfter int64, around Around) bool {
	const maxLingering = 3 * minute

	way, why := sp.crossing, "a phone crossed the edge of home"
	if travelled, pieces := d.travellers(around); travelled != "" && (way == "" || way == travelled) {
		way, why = travelled, "the front door was used at the end of a trip"
		if way == leaving {
			why = "the front door was used at the start of a trip"
		}
		for _, p := range pieces {
			d.addPerson(p.person())
		}
	}

	switch {
	case way != "":
	case min(busyBefore, busyAfter) > maxLingering:
		return false
	case max(busyBefore, busyAfter) < minute:
		way, why = leaving, "the front door was used, and the home was quiet after"
		if earlier := unbundle(around.Pieces(laneHome, d.start-int64(usualReach), d.start-busyBefore-1)); len(earlier) > 0 &&
			earlier[len(earlier)-1].beat.spot == doorway {
			way, why = arriving, "the front door was used, and the home had been quiet since it last was"
		}
	case busyAfter > busyBefore:
		way, why = arriving, "the front door was used, and the home had been quiet before"
	default:
		way, why = leaving, "the front door was used, and the home was quiet after"
	}
	d.Kind, d.Activity, d.Why = way, "", why
	d.sayCrossing()
	return true
}

func (d *draft) sayActivity(sp *spell) {
	var things []string
	for _, p := range sp.beats {
		b := p.beat
		used := b.role != rolePresence && sp.spot != doorway && b.name != "" && (b.room == sp.room || b.room == "")
		if used && len(things) <= 2*maxListed && !slices.Contains(things, b.name) {
			things = append(things, b.name)
		}
	}

	var said strings.Builder
	switch {
	case len(d.People) > 0 && sp.activity != "":
		said.WriteString(d.sentence(d.was() + " " + sp.activity))
	case len(d.People) > 0:
		said.WriteString(d.sentence(d.was()))
	case sp.activity != "":
		said.WriteString(text.Capital(sp.activity))
	default:
		said.WriteString("Someone was")
	}
	switch {
	case sp.spot == doorway || sp.activity == toilet:
	case sp.room == "":
		said.WriteString(" at home")
	default:
		said.WriteString(" in the " + sp.room)
	}
	if d.end-d.start >= minute {
		said.WriteString(" for " + d.duration())
	}
	things = things[:min(len(things), maxListed+1)]
	if len(things) > 0 {
		for i := range things {
			things[i] = name(things[i])
		}
		said.WriteString(" (" + strings.Join(things, ", ") + ")")
	}
	d.Summary = said.String()
}

func (d *draft) was() string {
	if len(d.People) > 1 {
		return "were"
	}
	return "was"
}
