package ingest

import (
	"slices"
	"sync"
	"time"
)

// Refusals are kept in memory only, for this many households, and this many for each. As many warnings are kept
// besides, so that they never push out a refusal.
const (
	maxRefusalHouseholds = 1000
	maxRefusals          = 20
)

// Refusal is a recent reason for not storing events, or a warning. It never holds an event.
type Refusal struct {
	Last   time.Time `json:"last"`
	Count  int       `json:"count"`
	Sender string    `json:"sender,omitempty"`
	Field  string    `json:"field"`
	Reason string    `json:"reason"`
	// Warning says that the events were accepted, but that a part of them looks like a mistake.
	Warning bool `json:"warning,omitempty"`
}

type refusals struct {
	mu sync.Mutex
	of map[string][]Refusal // Latest first.
}

func (r *refusals) add(household string, latest Refusal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.of == nil {
		r.of = map[string][]Refusal{}
	}
	list, known := r.of[household]
	if !known && !r.makeRoom(latest) {
		return
	}

	latest.Last, latest.Count = time.Now().UTC(), 1
	alike, oldest := 0, 0
	for i, o := range list {
		if o.Warning == latest.Warning {
			alike, oldest = alike+1, i
		}
	}
	i := slices.IndexFunc(list, func(o Refusal) bool {
		return o.Sender == latest.Sender && o.Field == latest.Field && o.Reason == latest.Reason
	})
	switch {
	case i >= 0:
		latest.Count += list[i].Count
		list = slices.Delete(list, i, i+1)
	case alike == maxRefusals:
		list = slices.Delete(list, oldest, oldest+1)
	}
	r.of[household] = slices.Insert(list, 0, latest)
}

// makeRoom drops another household's, if there are too many. For a warning, it drops only warnings.
func (r *refusals) makeRoom(latest Refusal) bool {
	if len(r.of) < maxRefusalHouseholds {
		return true
	}
	for other, list := range r.of {
		if !latest.Warning || !slices.ContainsFunc(list, func(o Refusal) bool { return !o.Warning }) {
			delete(r.of, other)
			return true
		}
	}
	return false
}

// Refusals returns a household's recent rejections, conflicts and warnings, the latest first.
func (s *Service) Refusals(household string) []Refusal {
	s.refusals.mu.Lock()
	defer s.refusals.mu.Unlock()
	return append([]Refusal{}, s.refusals.of[household]...)
}

// ClearRefusals drops a household's refusals, since a reason may quote a value that is being forgotten.
func (s *Service) ClearRefusals(household string) {
	s.refusals.mu.Lock()
	defer s.refusals.mu.Unlock()
	delete(s.refusals.of, household)
}
