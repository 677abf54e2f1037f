package event

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"
)

// New makes an event that carries the payload. A payload that JSON cannot hold, such as one
// with a NaN, leaves Data empty, and Validate reports it.
func New(source, id string, t time.Time, p Payload) Event {
	data, _ := json.Marshal(p)
	return Event{ID: id, Source: source, Type: p.EventType(), Time: t, Data: data}
}

// MarshalJSON writes the event as a structured CloudEvent, on one line.
func (e Event) MarshalJSON() ([]byte, error) {
	const typicalEnvelope = 192
	return e.AppendJSON(make([]byte, 0, typicalEnvelope+len(e.Data)))
}

// AppendJSON appends what MarshalJSON writes. It fails only if Data or an extension is not
// JSON, and then returns dst as it was.
func (e Event) AppendJSON(dst []byte) ([]byte, error) {
	b := append(dst, `{"specversion":"1.0"`...)
	b = appendAttribute(b, "id", e.ID)
	b = appendAttribute(b, "source", e.Source)
	b = appendAttribute(b, "type", e.Type)
	if t := e.Time; !t.IsZero() {
		// RFC 3339 cannot hold the seconds of a historical offset, and dropping them moves the time.
		if _, offset := t.Zone(); offset%60 != 0 {
			t = t.In(offsetZone(offset - offset%60))
		}
		b = append(t.AppendFormat(append(b, `,"time":"`...), time.RFC3339Nano), '"')
	}
	b = appendAttribute(b, "person", e.Person)
	b = appendAttribute(b, "visibility", string(e.Visibility))
	b = appendAttribute(b, "item", e.Item)
	if e.Revision != 0 {
		b = strconv.AppendInt(append(b, `,"revision":`...), e.Revision, 10)
	}
	if e.Deleted {
		b = append(b, `,"deleted":true`...)
	}

	var err error
	if len(e.Extensions) > 0 {
		for _, key := range slices.Sorted(maps.Keys(e.Extensions)) {
			if slices.Contains(attributes, key) {
				return dst, refuse(key, "is an attribute, and cannot be an extension too")
			}
			if b, err = appendRaw(b, key, e.Extensions[key]); err != nil {
				return dst, err
			}
		}
	}
	if len(e.Data) > 0 {
		if b, err = appendRaw(b, "data", e.Data); err != nil {
			return dst, err
		}
	}
	return append(b, '}'), nil
}

func appendKey(b []byte, key string) []byte {
	return append(appendString(append(b, ','), key), ':')
}

func appendAttribute(b []byte, key, value string) []byte {
	if value == "" {
		return b
	}
	return appendString(appendKey(b, key), value)
}

func appendString(b []byte, s string) []byte {
	for i := range len(s) {
		if !plain[s[i]] {
			quoted, _ := json.Marshal(s) // A string always encodes.
			return append(b, quoted...)
		}
	}
	return append(append(append(b, '"'), s...), '"')
}

func appendRaw(b []byte, key string, value []byte) ([]byte, error) {
	if err := checkSyntax(value, 1); err != nil {
		return b, err.under(key)
	}
	b = appendKey(b, key)
	if bytes.IndexByte(value, '\n') < 0 && bytes.IndexByte(value, '\r') < 0 {
		return append(b, value...), nil
	}
	out := bytes.NewBuffer(b)
	err := json.Compact(out, value)
	return out.Bytes(), err
}
