package fusion

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// aroundCall is how far other things may stretch beyond a call before the scene is a moment rather than a
// call.
const aroundCall = 30 * minute

func momentScenes(group []*Piece, _ Around, s *settings.Household) []*model.Scene {
	var scenes []*model.Scene
	for _, things := range occasions(unbundle(group), s) {
		call := slices.IndexFunc(things, isCall)
		if len(things) == 1 && things[0].count == 1 && call < 0 {
			continue
		}

		d := newDraft("moment", things, s)
		for _, p := range things {
			d.Texts = append(d.Texts, p.texts[:min(len(p.texts), maxTexts-len(d.Texts))]...)
		}
		slices.SortFunc(d.Texts, model.Compare)
		d.Place = photosPlace(d.Texts)
		d.Why = "close in time, or about the same things or people"
		d.Summary = d.sayMoment(things)

		wait := momentReach(s)
		if call >= 0 && d.end-d.start <= things[call].length()+aroundCall {
			d.Kind, d.Summary = "call", d.sayCall(things, call)
			if things[call].length() > 0 {
				wait = 0
			}
		}
		scenes = append(scenes, d.finish(wait))
	}
	return scenes
}

func isCall(p *Piece) bool { return p.first.Type == event.TypeCallLogged }

func (d *draft) sayCall(things []*Piece, i int) string {
	call := things[i].first.Data.(*event.CallLogged)
	did := "had a call with "
	switch call.Direction {
	case "outgoing":
		did = "called "
	case "incoming":
		did = "took a call from "
	case "missed":
		did = "missed a call from "
	case "rejected":
		did = "declined a call from "
	case "voicemail":
		did = "had a voicemail from "
	}
	did += name(call.With)
	if length := things[i].length(); length > 0 {
		did += " for " + sayDuration(length)
	}
	if len(things) > 1 {
		did += ", with " + d.sayThings(slices.Delete(slices.Clone(things), i, i+1))
	} else {
		d.Why = "the phone logged a call"
	}
	return d.sentence(did)
}

// sayMoment writes a moment's summary, which leads with its most informative member.
func (d *draft) sayMoment(things []*Piece) string {
	const headlineRunes = 100

	headline, best := "", -1
	for _, e := range d.Texts {
		rank, said := 0, ""
		switch data := e.Data.(type) {
		case *event.CalendarEntry:
			rank, said = 4, data.Title
		case *event.NoteWritten:
			rank, said = 3, cmp.Or(data.Title, data.Text)
		case *event.PhotoTaken:
			rank, said = 2, data.Caption
		case *event.MessageText:
			rank, said = 1, data.Text
		case *event.AppActivity:
			said = cmp.Or(data.Title, data.Text, data.App)
		}
		if said != "" && rank > best {
			headline, best = said, rank
		}
	}

	var with []string
	for _, p := range things {
		if who := p.gist.with; who != "" && len(with) < maxListed && !slices.Contains(with, name(who)) {
			with = append(with, name(who))
		}
	}
	said := d.sayThings(things)
	if with != nil {
		said += "; with " + list(with)
	}
	headline = text.Clip(headline, headlineRunes)
	if headline == "" {
		return said
	}
	return "“" + headline + "” (" + said + ")"
}

var thingNouns = [...]struct{ eventType, one, many string }{
	{event.TypeCallLogged, "call", "calls"},
	{event.TypeMessageText, "message", "messages"},
	{event.TypePhotoTaken, "photo", "photos"},
	{event.TypeNoteWritten, "note", "notes"},
	{event.TypeCalendarEntry, "calendar entry", "calendar entries"},
	{event.TypeAppActivity, "notification", "notifications"},
}

// sayThings counts things by sort. The place goes with the photos, since only they tell it.
func (d *draft) sayThings(things []*Piece) string {
	var counts []string
	for _, noun := range thingNouns {
		n := 0
		for _, p := range things {
			if p.first.Type == noun.eventType {
				n += p.count
			}
		}
		if n == 0 {
			continue
		}
		said := model.SayIrregular(n, noun.one, noun.many)
		if noun.eventType == event.TypePhotoTaken && d.Place != (event.Place{}) {
			said += " at " + model.PlaceMark
		}
		counts = append(counts, said)
	}
	return strings.Join(counts, ", ")
}
