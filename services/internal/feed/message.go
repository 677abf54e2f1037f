package feed

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/topics"
)

// The types of the feed's own messages.
const (
	// TypeReset says that what changed is no longer known. The subscriber discards what it kept, and all of memory follows.
	TypeReset = "stream.reset"
	// TypeCurrent says that the first catch-up is over. Each call of Follow sends it once.
	TypeCurrent = "stream.current"
)

// What a message says has happened: the end of its type.
const (
	opened  = "opened"
	raised  = "raised"
	updated = "updated"
	changed = "changed"
	closed  = "closed"
	cleared = "cleared"
	removed = "removed"
)

// nobody stands in a subject for an unknown person or kind.
const nobody = "_"

// Message is one CloudEvent.
type Message struct {
	// ID and Type are the CloudEvent's.
	ID, Type string
	// Subject is a NATS subject of its topic. That of the feed's own messages is weft.stream.HOUSEHOLD.reset or current.
	Subject string
	// Key is a hash of what it is about. A later message with the same key replaces it.
	Key uint64
	// JSON is the whole CloudEvent, on one line. It must not be changed.
	JSON []byte
	// Cursor is where to resume once this message, and all before it, have been handled.
	Cursor Cursor
}

// Doubt is none unless it is about an alert.
func (m Message) Doubt() Doubt {
	action, isAlert := strings.CutPrefix(m.Type, "alert.")
	if !isAlert {
		return Doubt{}
	}
	return Doubt{gjson.GetBytes(m.JSON, "data.id").Str, action == updated}
}

// announcement is a message from a topic.
type announcement struct {
	Message
	household, topic string
	// viewer is empty unless the topic is private.
	viewer   string
	action   string
	position event.Position
	live     bool
	data     gjson.Result
}

// parseAnnouncement goes by the subject that the message bears. A pull from a durable consumer can name any subject for
// its reply, so a subscription may get what belongs elsewhere.
func parseAnnouncement(m *nats.Msg) (a announcement, ok bool) {
	words := strings.Split(m.Subject, ".")
	switch {
	case m.Reply != "" || !gjson.ValidBytes(m.Data):
		return a, false
	case len(words) == 6 && words[1] == "private":
		a.household, a.viewer, a.topic = words[2], words[3], words[4]
	case len(words) == 5:
		a.topic, a.household = words[1], words[2]
	}
	raw := oneLine(m.Data)
	envelope := gjson.ParseBytes(raw)
	a.Message = Message{ID: envelope.Get("id").Str, Type: envelope.Get("type").Str, Subject: m.Subject, JSON: raw}
	a.Key = hash(envelope.Get("subject").Str)
	_, a.action, _ = strings.Cut(a.Type, ".")
	a.position, _ = event.ParsePosition(envelope.Get("position").Str) // Without one, it counts as older than any forget.
	a.live = envelope.Get("live").Bool()
	a.data = envelope.Get("data")
	return a, envelope.Get("source").Str == "weft/"+a.household && a.data.IsObject()
}

// oneLine relies on valid JSON having line breaks only between its tokens.
func oneLine(raw []byte) []byte {
	return slices.DeleteFunc(raw, func(c byte) bool { return c == '\n' || c == '\r' })
}

// draft is a message that the feed writes itself, in the form that the topics use.
type draft struct {
	id, eventType string
	// about is the id of what changed.
	about    string
	subject  string
	position event.Position
	live     bool
	data     any
}

func (d draft) message(household string) (Message, error) {
	raw, err := topics.Envelope{
		ID: d.id, Type: d.eventType, Subject: d.about, Time: time.Now(), Position: d.position, Live: d.live, Data: d.data,
	}.Encode(household)
	return Message{ID: d.id, Type: d.eventType, Subject: d.subject, Key: hash(d.about), JSON: raw}, err
}

// subject picks one of the shared subjects on which something about these people belongs.
func (s Subscription) subject(topic, kind string, people ...string) string {
	person := nobody
	if slices.Contains(people, s.Person) {
		people = []string{s.Person}
	}
	if i := slices.IndexFunc(people, event.ValidHandle); i >= 0 {
		person = people[i]
	}
	if !event.ValidHandle(kind) {
		kind = ""
	}
	return strings.Join([]string{"weft", topic, s.Household, person, cmp.Or(kind, nobody)}, ".")
}
