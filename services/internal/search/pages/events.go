package pages

import (
	"encoding/json"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// eventLine shows all of an event that is searched. Its comment keeps the few other fields that rank it.
func (ed *edition) eventLine(e *model.Evidence) line {
	u, _ := rank.EventUnit(e)
	about, _, _ := strings.Cut(strings.TrimPrefix(e.Type, "x."), ".")
	local, known := ed.Clocks().OfEvent(e)
	l := line{text: u.Text, mark: mark{Key: rank.EventKey(e.Ref), Kind: e.Type, Start: local, People: people(e.Person)}}

	var kept event.Payload
	switch d := e.Data.(type) {
	case *event.DialogueTurn:
		kept, about, l.text = &event.DialogueTurn{Conversation: d.Conversation, Speaker: d.Speaker}, d.Speaker, text.Body(e)
	case *event.MessageText:
		kept = &event.MessageText{Conversation: rank.ThreadOf(e)}
	case *event.CalendarEntry:
		timing := *d
		timing.Title, timing.Description, timing.Place, timing.Attendees = "", "", "", nil
		kept, about = &timing, about+" for "+d.Start
	case *event.VisionDetection:
		kept, about = (&event.VisionDetection{Present: d.Present}), "seen"
		if d.Present != nil && !*d.Present {
			about = "no longer seen"
		}
	case *event.VehicleRoute:
		kept, about = &event.VehicleRoute{ETA: d.ETA}, "route"
	}
	l.label = model.SayClock(local, !known) + " " + about
	if kept != nil {
		l.Data = encode(kept)
	}
	return l
}

// evidence is the event that a line stands for, with the text that the line has now.
func (l line) evidence(eventType string, data event.Payload) *model.Evidence {
	e := &model.Evidence{Ref: l.ref(), Type: eventType, Time: l.Start, At: l.Start.UnixNano(), Data: data}
	if len(l.People) > 0 {
		e.Person = l.People[0]
	}
	return e
}

// into fills in what a line's comment kept. A damaged comment leaves the fields as they are.
func into[T any](l line, data *T) *T {
	_ = json.Unmarshal(l.Data, data)
	return data
}

func (l line) payload() event.Payload {
	switch l.Kind {
	case event.TypeDialogueTurn:
		d := into(l, &event.DialogueTurn{})
		d.Text = l.text
		return d
	case event.TypeMessageText:
		d := into(l, &event.MessageText{})
		d.Text = l.text
		return d
	case event.TypeCalendarEntry:
		d := into(l, &event.CalendarEntry{})
		d.Title = l.text
		return d
	case event.TypeVisionDetection:
		d := into(l, &event.VisionDetection{})
		d.Label = l.text
		return d
	case event.TypeVehicleRoute:
		d := into(l, &event.VehicleRoute{})
		d.Destination = l.text
		return d
	case event.TypePhotoTaken:
		return &event.PhotoTaken{Caption: l.text}
	}
	if event.IsCustom(l.Kind) {
		return &model.Custom{Type: l.Kind, Text: l.text}
	}
	return &event.NoteWritten{Text: l.text}
}
