package fusion

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// maxTurns is where a conversation goes on in a new scene, at the end of that block, so that
// reading its topics does not cost ever more.
const maxTurns = 1000

// floodTurns is more turns than people take in a block. Such a conversation is cut every hour.
const floodTurns = 100

func talkReach(s *settings.Household) int64 { return minutes(s.Strategy.Fusion.TalkGapMinutes) }

func sameTrack(a, b *Piece, _ *settings.Household) bool { return a.track == b.track }

func readTalk(w window, s *settings.Household) []*Piece {
	p := w.piece(laneTalk, w.lo, w.hi)
	p.texts = slices.Clone(w.events[w.lo:w.hi])
	return []*Piece{p.withPeriod(s)}
}

func talkScenes(group []*Piece, _ Around, s *settings.Household) []*model.Scene {
	var scenes []*model.Scene
	for lo, hi := 0, 0; lo < len(group); lo = hi {
		turns := 0
		for ; hi < len(group) && turns < maxTurns; hi++ {
			turns += group[hi].count
		}

		d := newDraft("conversation", group[lo:hi], s)
		// A group has every turn of its track, so one span holds them all.
		d.Spans = []model.Span{{Track: group[0].track, From: d.start, To: d.end}}
		d.Texts = make([]*model.Evidence, 0, turns)
		for _, p := range group[lo:hi] {
			d.Texts = append(d.Texts, p.texts...)
		}
		d.describeTalk()

		wait := talkReach(s)
		if hi < len(group) {
			wait = 0
		}
		scenes = append(scenes, d.finish(wait))
	}
	return scenes
}

func (d *draft) describeTalk() {
	const maxSpeakers, openingRunes = 8, 100

	var speakers []string
	for _, e := range d.Texts {
		d.addPerson(e.Person)
		if speaker := e.Data.(*event.DialogueTurn).Speaker; len(speakers) < maxSpeakers && !slices.Contains(speakers, speaker) {
			speakers = append(speakers, speaker)
		}
	}
	// An assistant's log names roles rather than people.
	assisted := slices.Contains(speakers, text.AssistantRole) || slices.Contains(speakers, "user")
	speakers = slices.DeleteFunc(speakers, func(speaker string) bool { return speaker == text.AssistantRole })
	for i, speaker := range speakers {
		if speaker == "user" && len(d.People) == 1 {
			speaker = d.People[0]
		}
		speakers[i] = text.Capital(name(speaker))
	}
	switch {
	case len(speakers) == 0:
		d.Summary = "The assistant spoke"
	case assisted:
		d.Summary = list(speakers) + " talked with the assistant"
	default:
		d.Summary = list(speakers) + " talked"
	}

	d.Why = "turns of one conversation, with no long silence"
	d.Summary += " (" + model.SayCount(len(d.Texts), "turn") + ")"
	if opening := text.Clip(text.Body(d.first), openingRunes); opening != "" {
		d.Summary += ": “" + opening + "”"
	}
}
