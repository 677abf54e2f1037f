package answer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

var eventTypes = map[string]string{"calls": event.TypeCallLogged, "messages": event.TypeMessageText, "photos": event.TypePhotoTaken}

// eventTable has a row for each call, message or photo.
func (c *computation) eventTable() *table {
	q := c.query
	t := newTable(nounOfEvents(q.Of, q.Kind))
	if q.Of == "calls" {
		t.unit, t.noun.measure = "s", "duration"
		if q.Op != "first" && q.Op != "last" {
			c.measure = cmp.Or(c.measure, durationIfNeeded(q))
		}
	}
	events := model.Filter(c.events(), func(e *model.Evidence) bool {
		return e.Type == eventTypes[q.Of] && !e.Time.After(c.at) && c.fromSource(e.Source) && c.concerns(c.whose(addNew(nil, e.Person)))
	})
	names, sources := &labels{c.people(), map[string]string{}, map[string]bool{}, c.with}, set{}
	chats := c.chatsOf(events, names)
	from, to := c.window.reach(c.at)
	for _, e := range events {
		sources.add(e.Source)
		t.seen[measure.DateOf(c.localTime(e))] = true
		if t.recorded && (e.At < from || e.At > to) {
			continue
		}
		r := c.eventRow(e, names, chats)
		// A zero is believed only of someone who appears at all: they may be recorded under another name.
		if r == nil || !names.wanted(r.with) {
			continue
		}
		t.recorded = t.recorded || q.Of == "calls" || q.Kind == "" || r.kind != ""
		if !c.window.holds(r.start) || !isOfDirection(e, r.kind, q.Kind) {
			continue
		}
		c.locate(r)
		if c.covers(c.place, r.place, r.people, r.start) {
			t.rows = append(t.rows, r)
		}
	}
	if len(events) > 0 {
		c.seeScenesOf(t, sources)
		// A phone that reports these is silent between them, which is no gap.
		t.seeSilences(measure.DateOf(c.localTime(events[0])), measure.DateOf(c.localTime(events[len(events)-1])))
	}
	return t
}

// durationIfNeeded is the measure of a query that names none, where only a duration could be meant.
func durationIfNeeded(q *event.Query) string {
	if (q.Op == "count" || q.Op == "any") && q.Above == nil && q.Below == nil {
		return ""
	}
	return "duration"
}

// eventRow is nil for a message of another app.
func (c *computation) eventRow(e *model.Evidence, names *labels, chats map[chatKey]*chat) *row {
	start := c.localTime(e)
	r := &row{stretch: stretch{start, start.Add(e.End().Sub(e.Time))}, date: measure.DateOf(start), people: c.whose(addNew(nil, e.Person)), ref: e.Ref}
	switch d := e.Data.(type) {
	case *event.CallLogged:
		r.kind, r.with = d.Direction, names.of(d.With)
		r.said = func() string { return text.Capital(text.Of(e)) }
		if c.measure != "" && (!d.End.IsZero() || !answered(d)) {
			r.measure(r.length().Seconds())
		}
	case *event.MessageText:
		if c.query.Name != "" && !strings.EqualFold(c.query.Name, d.App) {
			return nil
		}
		r.kind, r.with = chats[chatKeyOf(e)].read(e, names)
		r.sender = names.one(d.From)
		if r.kind == "sent" && len(r.people) > 0 {
			r.sender = r.people[0]
		}
		r.said = func() string { return strings.TrimPrefix(d.From+": "+d.Text, ": ") }
	case *event.PhotoTaken:
		r.kind, r.with, r.place = "photo", names.of(d.People...), new(placeOfPhoto(e, c.gazetteer))
		r.said = func() string { return cmp.Or(text.Of(e), "A photo") }
	}
	return r
}

func answered(call *event.CallLogged) bool {
	return call.Direction == "" || call.Direction == "incoming" || call.Direction == "outgoing"
}

func isOfDirection(e *model.Evidence, direction, asked string) bool {
	if call, ok := e.Data.(*event.CallLogged); ok && asked == "answered" {
		return answered(call) && (call.End.IsZero() || call.End.After(e.Time))
	}
	return asked == "" || asked == direction
}

// labels remembers who each recorded name is, since a chat repeats a few names many times.
type labels struct {
	people  *directory
	known   map[string]string
	matches map[string]bool
	with    set
}

func (l *labels) one(name string) string {
	label, ok := l.known[name]
	if !ok {
		label = l.people.labelRecorded(name)
		l.known[name] = label
	}
	return label
}

func (l *labels) of(names ...string) (labels []string) {
	for _, name := range names {
		labels = addNew(labels, l.one(name))
	}
	return labels
}

// wanted reports whether any of some labels is the query's company.
func (l *labels) wanted(labels []string) bool {
	return l.with == nil || slices.ContainsFunc(labels, func(label string) bool {
		matches, ok := l.matches[label]
		if !ok {
			matches = l.with[keyOf(label)]
			l.matches[label] = matches
		}
		return matches
	})
}

type chatKey struct{ source, conversation string }

func chatKeyOf(e *model.Evidence) chatKey {
	return chatKey{e.Source, e.Data.(*event.MessageText).Conversation}
}

// chat is who wrote in one conversation.
type chat struct {
	// others are the senders but for the phone's owner, and ownerWrote says that the owner was one.
	others     []string
	ownerWrote bool
	// named says that it is one conversation, and not all the messages that name none.
	named bool
}

func (c *computation) chatsOf(events []*model.Evidence, names *labels) map[chatKey]*chat {
	chats := map[chatKey]*chat{}
	for _, e := range events {
		message, ok := e.Data.(*event.MessageText)
		if !ok {
			break
		}
		key := chatKeyOf(e)
		if chats[key] == nil {
			chats[key] = &chat{named: key.conversation != ""}
		}
		if ch := chats[key]; sentByOwner(e, names) {
			ch.ownerWrote = true
		} else if ch.named {
			ch.others = addNew(ch.others, names.one(message.From))
		}
	}
	return chats
}

func sentByOwner(e *model.Evidence, names *labels) bool {
	from := e.Data.(*event.MessageText).From
	if from == "" || e.Person == "" {
		return from == ""
	}
	first, _, _ := strings.Cut(from, " ")
	return names.one(from) == e.Person || strings.EqualFold(first, e.Person) || len(from) <= len("myself") && graph.Author(e, from) == e.Person
}

// read says whether a message was sent or received, and who was at the other end. In an export of a chat between
// two people, neither known as the owner, either may be, so it gives no direction.
func (ch *chat) read(e *model.Evidence, names *labels) (direction string, with []string) {
	message := e.Data.(*event.MessageText)
	switch {
	case !sentByOwner(e, names):
		if ch.ownerWrote || len(ch.others) != 2 || len(message.To) > 0 {
			direction = "received"
		}
		return direction, names.of(message.From)
	case len(message.To) > 0:
		return "sent", names.of(message.To...)
	}
	return "sent", ch.others
}
