package rank

import (
	"math"
	"time"
)

// Trace says how a question was read, and what became of each candidate.
type Trace struct {
	// Units is the size of the viewer's index, and Filtered how many of them the filter ruled out.
	Units    int `json:"units"`
	Filtered int `json:"filtered"`
	// Shelved is how many others were left out because they are archived or retracted.
	Shelved int `json:"shelved"`
	// Dense says that vectors took part.
	Dense bool `json:"dense"`
	// Reranked is how many passages the reranker scored.
	Reranked int `json:"reranked,omitempty"`

	Terms    []string `json:"terms"`
	Periods  []Period `json:"periods,omitempty"`
	Entities []string `json:"entities,omitempty"`
	Feedback []string `json:"feedback,omitempty"`
	// Router is the weight that each granularity got.
	Router map[Granularity]float64 `json:"router,omitempty"`
	// Coverage and Similarity are the best that any unit had of the question's subject, by which evidence is judged good.
	Coverage   float64 `json:"coverage"`
	Similarity float64 `json:"similarity"`

	Stages     []Stage     `json:"stages"`
	Candidates []Candidate `json:"candidates"`

	// Tokens is the context's estimated size, and Omitted cites the reserved lines that did not fit.
	Budget  int      `json:"budget"`
	Tokens  int      `json:"tokens"`
	Omitted []string `json:"omitted,omitempty"`
}

// Period is a time that the question names.
type Period struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// Stage is one step of scoring, named as in the strategy.
type Stage struct {
	Name   string  `json:"name"`
	Weight float64 `json:"weight"`
	// Units is how many units it gave a signal.
	Units int `json:"units"`
}

// Candidate is one unit's path through the stages.
type Candidate struct {
	Key   string  `json:"key"`
	Score float64 `json:"score"`
	// Path is what each stage added to the score, in order.
	Path []Step `json:"path"`
	Fate Fate   `json:"fate"`
	// Why explains a fate other than Packed.
	Why string `json:"why,omitempty"`

	slot slot
}

// Step is what one stage added to a score.
type Step struct {
	Stage string  `json:"stage"`
	Added float64 `json:"added"`
}

// Fate is the furthest that a candidate got.
type Fate string

// The fates, from the earliest loss to none.
const (
	Filtered     Fate = "filtered"  // The query's filter ruled it out.
	Outranked    Fate = "outranked" // K others were better.
	Repeated     Fate = "repeated"  // A better candidate says the same.
	NotInContext Fate = "unpacked"  // It was returned, but is not in the context.
	Packed       Fate = "packed"    // It was returned, and is in the context.
)

func rounded(value float32) float64 { return math.Round(float64(value)*1e4) / 1e4 }

func (s *search) candidate(i slot) Candidate {
	c := Candidate{Key: s.entries[i].Key, Score: rounded(s.score[i]), Path: []Step{}, slot: i}
	for _, stage := range s.stages {
		if added := rounded(stage.weight * stage.signal[i]); added != 0 {
			c.Path = append(c.Path, Step{stage.name, added})
		}
	}
	return c
}
