package adapters

import (
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/adapters/scan"
)

// Message is one thing that a live source sent: an MQTT message, a request's body, a WebSocket frame.
type Message struct {
	// Topic is the part of an MQTT topic below the source's prefix.
	Topic   string
	Payload []byte
	// Retained means that the broker kept it from some earlier time.
	Retained bool
	// At is when it arrived, for the formats that carry no time.
	At time.Time
}

// JSON parses the payload, which must be an object or an array, or else gives up the record.
func (m Message) JSON(out *Emitter) (gjson.Result, bool) {
	v, err := scan.ParseJSON(m.Payload)
	if err != nil {
		out.Fail("%w", err)
	} else if v.Type != gjson.JSON {
		out.Fail("want a JSON object")
	}
	return v, !out.Failed()
}

// Mapping is an adapter for a live source. It may remember earlier messages, and is called for
// one at a time.
type Mapping interface {
	Map(m Message, out *Emitter)
}

// maxLatest bounds a Latest. At the limit it starts again, which only lets some repeats through.
const maxLatest = 1 << 16

// Latest remembers the last value of each thing, for sources that repeat what has not changed.
type Latest struct{ values map[string]any }

// Changed stores a comparable value, and reports whether it differs from the last one.
func (l *Latest) Changed(key string, value any) bool {
	if last, ok := l.values[key]; ok && last == value {
		return false
	}
	if l.values == nil || len(l.values) >= maxLatest {
		l.values = map[string]any{}
	}
	l.values[key] = value
	return true
}
