package topics

import (
	"encoding/json"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// Envelope is a topic's CloudEvent, for messages that are too few to need the publisher's own encoding.
type Envelope struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	// Subject is the id of what changed.
	Subject  string         `json:"subject,omitempty"`
	Time     time.Time      `json:"time"`
	Position event.Position `json:"position"`
	Live     bool           `json:"live"`
	Data     any            `json:"data"`
}

// Encode writes it on one line, as a household's.
func (e Envelope) Encode(household string) ([]byte, error) {
	e.Time = e.Time.UTC()
	return json.Marshal(struct {
		SpecVersion string `json:"specversion"`
		Source      string `json:"source"`
		ContentType string `json:"datacontenttype"`
		Envelope
	}{"1.0", "weft/" + household, "application/json", e})
}
