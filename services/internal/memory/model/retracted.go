package model

import "github.com/weftlog/weft/pkg/event"

// RetractedEvents lists the events that some current evidence retracts. Readers leave them out, but scenes and
// days are still derived from them. The view weft_store.retractions repeats this rule.
func RetractedEvents(evidence []*Evidence) (refs []event.Ref) {
	for _, e := range evidence {
		f, ok := e.Data.(*event.Feedback)
		if !ok || f.Action != event.Retract || !f.Changes("event") {
			continue
		}
		for _, a := range f.Anchors {
			refs = append(refs, a.Ref)
		}
	}
	return refs
}
