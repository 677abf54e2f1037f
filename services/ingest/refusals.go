package ingest

import (
	"slices"
	"sync"
	"time"
)

// Refusals are kept in memory only, for this many households, and this many for each.
const (
	maxRefusalHouseholds = 1000
	maxRefusals          = 20
)

// Refusal is a recent reason for not storing events. It never holds an event.
type Refusal struct {
	Last   time.Time `json:"last"`
	Count  int       `json:"count"`
	Sender string    `json:"sender,omitempty"`
	Field  string    `json:"field"`
	Reason string    `json:"reason"`
}

type refusals struct {
	mu sync.Mutex
	of map[string][]Refusal // Latest first.
}

func (r *refusals) add(household, sender, field, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.of == nil {
		r.of = map[string][]Refusal{}
	}
	list, known := r.of[household]
	if !known && len(r.of) >= maxRefusalHouseholds {
		for other := range r.of {
			delete(r.of, other)
			break
		}
	}

	latest := Refusal{time.Now().UTC(), 1, sender, field, reason}
	if i := slices.IndexFunc(list, func(o Refusal) bool { return o.Sender == sender && o.Field == field && o.Reason == reason }); i >= 0 {
		latest.Count += list[i].Count
		list = slices.Delete(list, i, i+1)
	}
	r.of[household] = slices.Insert(list[:min(len(list), maxRefusals-1)], 0, latest)
}

// Refusals returns a household's recent rejections and conflicts, the latest first.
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
