package topics

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
)

// What a message says has happened: the end of its type.
const (
	opened  = "opened"
	updated = "updated"
	closed  = "closed"
	removed = "removed"
)

// nobody stands in a subject for an unknown person.
const nobody = "_"

// subjects lists where an output is announced. Every token is a handle or one of our own words.
func (k watchKey) subjects(output memory.Output) []string {
	if output == nil {
		return nil
	}
	h := memory.HeadOf(output)
	return k.subjectsOf(h.People, h.Kind)
}

func (k watchKey) subjectsOf(people []string, kind string) []string {
	topic := string(k.Class) + "s"
	if k.viewer != "" {
		return []string{"weft.private." + k.household + "." + k.viewer + "." + topic + "." + kind}
	}
	subjects := make([]string, 0, len(people)+1)
	for _, person := range people {
		if event.ValidHandle(person) {
			subjects = append(subjects, "weft."+topic+"."+k.household+"."+person+"."+kind)
		}
	}
	if len(subjects) == 0 {
		subjects = append(subjects, "weft."+topic+"."+k.household+"."+nobody+"."+kind)
	}
	return subjects
}

// send announces an output's latest form on some subjects.
func (p *Publisher) send(w *watch, subjects []string, action string, now time.Time) {
	if len(subjects) == 0 {
		return
	}
	renderer := memory.Renderer{Gazetteer: w.gazetteer, Now: now}
	// An opening says that it is open, even if its closing follows at once. Subscribers order the two by that.
	if action == opened {
		renderer.Now = time.Time{}
	}
	p.sendTo(subjects, w.watchKey, action, w.position, w.live, renderer.Render(w.output, w.position, nil), now)
}

func (p *Publisher) sendRemoval(w *watch, subjects []string, now time.Time) {
	if len(subjects) == 0 {
		return
	}
	data := struct {
		ID         string         `json:"id"`
		Position   event.Position `json:"position"`
		ReplacedBy []string       `json:"replaced_by"`
	}{w.ID, w.position, append([]string{}, w.heirs...)}
	p.sendTo(subjects, w.watchKey, removed, w.position, w.fresh, data, now)
}

// sendTo wraps data in a CloudEvent, which is the same on every subject. The envelope is written
// by hand because none of its values can need escaping.
func (p *Publisher) sendTo(subjects []string, key watchKey, action string, position event.Position, live bool, data any, now time.Time) {
	at := position.String()
	liveMember := `"live":` + strconv.FormatBool(live)
	message := &p.message
	message.Reset()
	for _, part := range []string{
		`{"specversion":"1.0","id":"`, key.ID, "-", at, "-", action, `","source":"weft/`, key.household,
		`","type":"`, string(key.Class), ".", action, `","subject":"`, key.ID, `","time":"`, now.UTC().Format(time.RFC3339Nano),
		`","datacontenttype":"application/json","position":"`, at, `",`, liveMember, `,"data":`,
	} {
		message.WriteString(part)
	}
	if err := json.NewEncoder(message).Encode(data); err != nil {
		p.drop(key, err, now)
		return
	}
	// Cut the data's closing brace, to add live inside it too.
	message.Truncate(message.Len() - len("}\n"))
	message.WriteString("," + liveMember + "}}")
	for _, subject := range subjects {
		if err := p.conn.Publish(subject, message.Bytes()); err != nil {
			p.drop(key, err, now)
			continue
		}
		published.Inc()
	}
}

// drop gives up one message. Waiting to send it again would hold up every household.
func (p *Publisher) drop(key watchKey, err error, now time.Time) {
	dropped.Inc()
	if now.Sub(p.warnedAt) > 30*time.Second {
		p.logger.Warn("cannot publish on a topic; subscribers must catch up", "household", key.household, "class", key.Class, "error", err)
		p.warnedAt = now
	}
}
