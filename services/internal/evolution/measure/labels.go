// Package measure scores memory against labels, and says how sure a score or a difference is.
// It is pure: whatever needs chance takes a generator.
package measure

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
)

// K is how many returned events count.
const K = 10

// Question is a query with the evidence that answers it. Events are named "SOURCE ID".
type Question struct {
	Query    string    `json:"query"`
	At       time.Time `json:"at,omitzero"`
	Answer   Text      `json:"answer,omitempty"`
	Category Text      `json:"category,omitempty"`
	// Gold lists units of evidence, each found if any of its events is. With none, the right
	// reply is that nothing was found.
	Gold [][]string `json:"gold"`
	// Viewer is who asks, whose private evidence may be used.
	Viewer string `json:"viewer,omitempty"`
}

// Text is a string that a file may also give as a number.
type Text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(raw []byte) error {
	if n := json.Number(""); raw[0] != '"' && json.Unmarshal(raw, &n) == nil {
		*t = Text(n)
		return nil
	}
	return json.Unmarshal(raw, (*string)(t))
}

// Group is the events of one activity, which should be one scene.
type Group struct {
	Label  Text     `json:"label,omitempty"`
	Events []string `json:"events"`
}

// Dialogue is one conversation's turns, by topic. Each topic should be one episode.
type Dialogue struct {
	Segments [][]string `json:"segments"`
}

// Validate says what keeps the question from being scored.
func (q Question) Validate() error {
	switch {
	case strings.TrimSpace(q.Query) == "":
		return errors.New("query is missing or empty")
	case q.Gold == nil:
		return errors.New("gold is missing; give [] for a question that has no answer")
	}
	return checkUnits("gold", q.Gold...)
}

// Validate says what keeps the group from being scored.
func (g Group) Validate() error { return checkUnits("events", g.Events) }

// Validate says what keeps the dialogue from being scored.
func (d Dialogue) Validate() error {
	if len(d.Segments) == 0 {
		return errors.New("segments is missing or empty")
	}
	return checkUnits("segments", d.Segments...)
}

func checkUnits(field string, units ...[]string) error {
	for _, unit := range units {
		if len(unit) == 0 || slices.ContainsFunc(unit, func(name string) bool { return !strings.Contains(name, " ") }) {
			return errors.New(field + `: each list needs one or more events, written "SOURCE ID"`)
		}
	}
	return nil
}

// Owners maps an event to the scene or episode that holds it.
type Owners map[string]string

// Of returns an event's owner. One that nothing holds stands alone.
func (o Owners) Of(name string) string {
	if owner, held := o[name]; held {
		return owner
	}
	return name
}

// Reply is what scoring needs of a recall.
type Reply struct {
	// Evidence is the events returned, best first, and Packed those of them in the context.
	Evidence, Packed []string
	// Found is whether recall vouched for them.
	Found bool
}

// rankCost is what each place further down takes from a unit's part in Score.Guide.
const rankCost = 0.03

// Score scores a reply. A unit earns half for being returned, and half for reaching the context.
// Where strict, the second half also needs Found, or else always abstaining would cost nothing.
func (q Question) Score(r Reply, strict bool) Score {
	s := Score{Kind: Questions, Category: string(q.Category)}
	if len(q.Gold) == 0 {
		s.Kind, s.Value = Abstentions, share(!r.Found)
		s.Guide, s.Figures[abstained] = s.Value, s.Value
		return s
	}

	var returned, packed float64
	for _, unit := range q.Gold {
		inUnit := func(name string) bool { return slices.Contains(unit, name) }
		place := slices.IndexFunc(r.Evidence[:min(K, len(r.Evidence))], inUnit)
		if place < 0 {
			continue
		}
		inContext := slices.ContainsFunc(r.Packed, inUnit)
		credit := (1 + share(inContext && (r.Found || !strict))) / 2
		returned, packed = returned+1, packed+share(inContext)
		s.Value += credit
		s.Guide += credit * (1 - rankCost*float64(place))
	}
	units := float64(len(q.Gold))
	s.Value, s.Guide = s.Value/units, s.Guide/units
	s.Figures[recall], s.Figures[context] = returned/units, packed/units
	s.Figures[anyUnit], s.Figures[allUnits] = share(returned > 0), share(returned == units)
	return s
}

// ScoreGroups gives each group its B-cubed precision and recall. Only labelled events count
// towards a scene's size.
func ScoreGroups(groups []Group, scenes Owners) []Score {
	size, counted := map[string]int{}, map[string]bool{}
	for _, g := range groups {
		for _, name := range g.Events {
			if !counted[name] {
				counted[name] = true
				size[scenes.Of(name)]++
			}
		}
	}

	scores := make([]Score, len(groups))
	for i, g := range groups {
		overlap := map[string]float64{}
		for _, name := range g.Events {
			overlap[scenes.Of(name)]++
		}
		var p, r float64
		for _, name := range g.Events {
			scene := scenes.Of(name)
			p, r = p+overlap[scene]/float64(size[scene]), r+overlap[scene]
		}
		n := float64(len(g.Events))
		p, r = p/n, r/n/n
		scores[i] = Score{Kind: Groups, Category: string(g.Label), Value: min(1, harmonic(p, r))}
		scores[i].Guide, scores[i].Figures[scenePrecision], scores[i].Figures[sceneRecall] = scores[i].Value, p, r
	}
	return scores
}

// Score gives the dialogue its Pk: how often two turns, half a mean topic apart, are wrongly put
// together or apart. It is false for a dialogue too short to have such a pair.
func (d Dialogue) Score(episodes Owners) (Score, bool) {
	var topics []int
	var ours []string
	for topic, segment := range d.Segments {
		for _, name := range segment {
			topics, ours = append(topics, topic), append(ours, episodes.Of(name))
		}
	}
	window := max(2, int(math.RoundToEven(float64(len(topics))/float64(len(d.Segments))/2)))
	pairs := len(topics) - window
	if pairs <= 0 {
		return Score{}, false
	}
	var wrong float64
	for i := range pairs {
		together := !slices.ContainsFunc(ours[i:i+window+1], func(owner string) bool { return owner != ours[i] })
		wrong += share(together != (topics[i] == topics[i+window]))
	}
	s := Score{Kind: Topics, Value: 1 - wrong/float64(pairs)}
	s.Guide, s.Figures[pk] = s.Value, wrong/float64(pairs)
	return s, true
}

func share(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

func harmonic(a, b float64) float64 { return 2 * a * b / (a + b) }
