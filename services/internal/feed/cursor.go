package feed

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/problem"
)

// Cursor is a subscriber's place. It is made of letters, digits, - and _, and holds only positions, times,
// hashes and the ids of alerts. With another subscription or log than its own, it resets the subscriber.
type Cursor string

const (
	// Next is whatever happens next.
	Next Cursor = ""
	// Start is all of memory, and then whatever happens next.
	Start Cursor = "start"
	// Lost is Start after a reset, for a subscriber whose cursor is no longer known.
	Lost Cursor = "lost"
)

const (
	cursorVersion = 1
	// maxCursorAlerts keeps a cursor within the 8 KB that proxies allow a header. One that would
	// need more resets its subscriber.
	maxCursorAlerts = 100
	// maxRecent is how many messages from the topics a cursor remembers. Resuming may repeat the others.
	maxRecent = 12
	// maxOpen is how many open scenes and episodes it remembers. Resuming may open the others again.
	maxOpen = 64
	// anyFloor is the floor of a cursor that was made without reading the store.
	anyFloor = event.Latest
)

// place is what a cursor says. A copy shares its slices, so they are replaced and never changed.
type place struct {
	progress
	// recent has the forms that were delivered ahead of the positions.
	recent []form
	// open has the keys of the scenes and episodes that the subscriber has seen open, and not yet closed.
	open   []uint16
	alerts []heldAlert
}

// progress is the part of a cursor that has a fixed size.
type progress struct {
	// Scope is a hash of the log, the rules and the subscription.
	Scope uint32
	// Floor is that of the view when the subscriber listed it.
	Floor event.Position
	// Every change up to Outputs, or to States, has been delivered.
	Outputs, States event.Position
	// Every closing up to Closed, and every message about an alert that came up to Heard, has been delivered.
	// They are Unix nanoseconds.
	Closed, Heard int64
	// Series is the sum of the keys of the states that the subscriber may have.
	Series uint32
}

// form is hashes of what a message is about, and of what it says.
type form struct {
	Key     uint16
	Content [6]byte
}

func formOf(key any, content ...any) (f form) {
	f.Key = shortHash(key)
	copy(f.Content[:], binary.LittleEndian.AppendUint64(nil, hash(key, content)))
	return f
}

func hash(parts ...any) uint64 {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return binary.LittleEndian.Uint64(sum[:])
}

func shortHash(key any) uint16 { return uint16(hash(key)) }

// heldAlert is an alert that the subscriber takes to be in force. Its whole id is needed to clear it.
type heldAlert struct {
	id      string
	content uint32
}

const (
	// doubted is the content of an alert that the subscriber is not known to hold.
	doubted = 0
	// formLost is the bit of a content which says that the subscriber has been told of the alert, but may not have this form.
	formLost = 1
)

// withFormLost is an alert that must be sent again, though not as news.
func (a heldAlert) withFormLost() heldAlert {
	if a.content != doubted {
		a.content |= formLost
	}
	return a
}

// Doubt is what a cursor no longer knows of an alert, once a later message about it may have arrived. Its zero value is none.
type Doubt struct {
	alert    string
	onlyForm bool
}

// Doubting is the cursor for a subscriber that may also have had later messages about some alerts. Resuming from it raises,
// updates or clears each of them. Whoever keeps a cursor for a subscriber must store this before sending such a message: an alert
// that has been cleared leaves no tombstone, so nothing else would clear it after a crash.
func (c Cursor) Doubting(doubts ...Doubt) Cursor {
	p, err := c.parse()
	if err != nil {
		return c
	}
	for _, doubt := range doubts {
		held, known := p.alert(doubt.alert)
		if known && doubt.onlyForm {
			p = p.withAlert(held.withFormLost())
		} else if doubt.alert != "" {
			p = p.withAlert(heldAlert{doubt.alert, doubted})
		}
	}
	return p.cursor()
}

func (p place) withRecent(f form) place {
	others := slices.DeleteFunc(slices.Clone(p.recent), func(other form) bool { return other.Key == f.Key })
	p.recent = append(others[max(len(others)+1-maxRecent, 0):], f)
	return p
}

func (p place) hasOpen(key any) bool { return slices.Contains(p.open, shortHash(key)) }

func (p place) withOpen(key any, open bool) place {
	short := shortHash(key)
	p.open = slices.DeleteFunc(slices.Clone(p.open), func(other uint16) bool { return other == short })
	if open {
		p.open = append(p.open[max(len(p.open)+1-maxOpen, 0):], short)
	}
	return p
}

func (p place) alert(id string) (held heldAlert, ok bool) {
	i := slices.IndexFunc(p.alerts, func(a heldAlert) bool { return a.id == id })
	if i < 0 {
		return heldAlert{}, false
	}
	return p.alerts[i], true
}

func (p place) withoutAlert(id string) place {
	p.alerts = slices.DeleteFunc(slices.Clone(p.alerts), func(a heldAlert) bool { return a.id == id })
	return p
}

func (p place) withAlert(a heldAlert) place {
	p = p.withoutAlert(a.id)
	p.alerts = append(p.alerts, a)
	return p
}

func (p place) cursor() Cursor {
	if len(p.alerts) > maxCursorAlerts {
		return Lost
	}
	raw := []byte{cursorVersion, byte(len(p.recent)), byte(len(p.open)), byte(len(p.alerts))}
	for _, part := range []any{p.progress, p.recent, p.open} {
		raw, _ = binary.Append(raw, binary.BigEndian, part) // Each has a fixed size.
	}
	for _, a := range p.alerts {
		raw = binary.BigEndian.AppendUint32(raw, a.content)
		raw = append(append(raw, a.id...), ' ')
	}
	return Cursor(base64.RawURLEncoding.EncodeToString(raw))
}

var errCursor = problem.Invalid("the cursor is neither start nor the id of an earlier message")

// Validate refuses what is no cursor.
func (c Cursor) Validate() error {
	if c == Next || c == Start || c == Lost {
		return nil
	}
	_, err := c.parse()
	return err
}

func (c Cursor) parse() (p place, err error) {
	raw, err := base64.RawURLEncoding.DecodeString(string(c))
	if err != nil || len(raw) < 4 || raw[0] != cursorVersion || raw[1] > maxRecent || raw[2] > maxOpen || raw[3] > maxCursorAlerts {
		return p, errCursor
	}
	p.recent = make([]form, raw[1])
	p.open = make([]uint16, raw[2])
	p.alerts = make([]heldAlert, raw[3])
	rest := bytes.NewBuffer(raw[4:])
	read := func(into any) bool { return binary.Read(rest, binary.BigEndian, into) == nil }
	if !read(&p.progress) || !read(p.recent) || !read(p.open) {
		return p, errCursor
	}
	for i := range p.alerts {
		ok := read(&p.alerts[i].content)
		id, err := rest.ReadString(' ')
		if !ok || err != nil || !event.ValidHandle(id[:len(id)-1]) {
			return p, errCursor
		}
		p.alerts[i].id = id[:len(id)-1]
	}
	if rest.Len() > 0 {
		return p, errCursor
	}
	return p, nil
}
