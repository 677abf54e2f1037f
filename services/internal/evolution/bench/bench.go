// Package bench runs strategies on a copy of the past, apart from any live state: it scores them,
// says where a miss was lost, and shows what a candidate would change.
package bench

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// Suite is one household's evidence, and labels that say what memory should make of it.
type Suite struct {
	Name     string
	Evidence []*model.Evidence
	// Refused gives the reason for each event that ingest would not have taken.
	Refused map[string]string

	Questions []measure.Question
	Groups    []measure.Group
	Dialogues []measure.Dialogue
}

// Recall answers a question from one index. It is called concurrently.
type Recall = func(context.Context, rank.Query) (rank.Result, error)

// Searcher readies a memory for questions, with whatever vectors there are.
type Searcher func(context.Context, *lifecycle.Memory) (Recall, error)

// Bench runs strategies on one suite. It is not safe for concurrent use.
type Bench struct {
	Suite
	searcher Searcher
	// end is when the evidence ends, which is the time of a question that gives none.
	end    time.Time
	strict bool
	states []*state // The most recently used first.
}

// keptStates is enough for a search's present strategy and its candidate.
const keptStates = 2

// New makes a bench.
func New(s Suite, searcher Searcher) *Bench {
	b := &Bench{Suite: s, searcher: searcher}
	if len(s.Evidence) > 0 {
		b.end = slices.MaxFunc(s.Evidence, model.Compare).Time
	}
	b.strict = slices.ContainsFunc(s.Questions, func(q measure.Question) bool { return len(q.Gold) == 0 })
	return b
}

// Own is the strategy that the suite's own events choose.
func (b *Bench) Own() strategy.Strategy { return memory.SettingOf(memory.Current(b.Evidence)).Strategy }

// state is what one strategy derives. Strategies that differ only in recall share it.
type state struct {
	strategy strategy.Strategy
	views    map[string]*view
}

// view is one viewer's memory. What follows View is filled when first needed.
type view struct {
	*memory.View
	scenes, episodes measure.Owners
	recall           Recall
	// standIns names the event by which a reply cites a scene or a fact, by the unit's key.
	standIns map[string]string
}

func (b *Bench) view(s strategy.Strategy, viewer string) *view {
	shared := s
	shared.Recall = strategy.Recall{}
	st := &state{shared, map[string]*view{}}
	if i := slices.IndexFunc(b.states, func(st *state) bool { return len(strategy.Diff(st.strategy, shared)) == 0 }); i >= 0 {
		st = b.states[i]
		b.states = slices.Delete(b.states, i, i+1)
	}
	b.states = append([]*state{st}, b.states[:min(len(b.states), keptStates-1)]...)
	if st.views[viewer] == nil {
		st.views[viewer] = &view{View: memory.DeriveView(b.Evidence, viewer, &s)}
	}
	return st.views[viewer]
}

func (v *view) owners() (scenes, episodes measure.Owners) {
	if v.scenes == nil {
		v.scenes, v.episodes = measure.Owners{}, measure.Owners{}
		members := v.Members()
		for _, scene := range v.Scenes {
			for _, ref := range members.Of(&scene.Holding) {
				v.scenes[ref.String()] = scene.ID
			}
		}
		for _, episode := range v.Episodes {
			for _, ref := range members.Of(&episode.Holding) {
				v.episodes[ref.String()] = episode.ID
			}
		}
	}
	return v.scenes, v.episodes
}

func unitKey(class memory.Class, id string) string {
	return rank.OutputKeys(memory.Key{Class: class, ID: id})[0]
}

func (v *view) index(ctx context.Context, searcher Searcher) (err error) {
	if v.recall != nil {
		return nil
	}
	v.standIns = map[string]string{}
	for _, scene := range v.Scenes {
		v.standIns[unitKey(memory.Scene, scene.ID)] = scene.First.String()
	}
	for _, fact := range v.Facts {
		if len(fact.Evidence) > 0 {
			v.standIns[unitKey(memory.Fact, fact.ID)] = fact.Evidence[0].String()
		}
	}
	v.recall, err = searcher(ctx, lifecycle.New(v.View))
	return err
}

// answer is one question's result.
type answer struct {
	measure.Question
	rank.Result
	view *view
	took time.Duration
}

func (a *answer) reply() measure.Reply {
	r := measure.Reply{Found: a.Found, Evidence: []string{}}
	for _, ref := range a.Evidence {
		name, key := ref.String(), rank.EventKey(ref)
		r.Evidence = append(r.Evidence, name)
		if slices.ContainsFunc(a.Trace.Candidates, func(c rank.Candidate) bool {
			return c.Fate == rank.Packed && (c.Key == key || a.view.standIns[c.Key] == name)
		}) {
			r.Packed = append(r.Packed, name)
		}
	}
	return r
}

func (b *Bench) query(s strategy.Strategy, q measure.Question) rank.Query {
	return rank.Query{
		Text: q.Query, At: cmp.Or(q.At, b.end), K: measure.K, Asker: q.Viewer, Strategy: &s.Recall, Budget: s.Recall.BudgetTokens,
	}
}

// ask answers questions on every core. traced is as in rank.Query.
func (b *Bench) ask(ctx context.Context, s strategy.Strategy, questions []measure.Question, traced int) ([]answer, error) {
	answers := make([]answer, len(questions))
	views := map[string]*view{}
	for i, q := range questions {
		if views[q.Viewer] == nil {
			views[q.Viewer] = b.view(s, q.Viewer)
			if err := views[q.Viewer].index(ctx, b.searcher); err != nil {
				return nil, err
			}
		}
		answers[i] = answer{Question: q, view: views[q.Viewer]}
	}

	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range answers {
		workers.Go(func() (err error) {
			a, began := &answers[i], time.Now()
			if err = ctx.Err(); err == nil {
				q := b.query(s, a.Question)
				q.Traced = traced
				a.Result, err = a.view.recall(ctx, q)
			}
			a.took = time.Since(began)
			return err
		})
	}
	return answers, workers.Wait()
}

// Part selects labels by their lot, a number in [0, 1) that comes from their content. So a
// question that is repeated always falls on the same side of a split.
type Part struct{ From, To float64 }

// All is every label.
var All = Part{0, 1}

// Fold is one of n equal parts of p.
func (p Part) Fold(i, n int) Part {
	at := func(i int) float64 { return p.From + (p.To-p.From)*float64(i)/float64(n) }
	return Part{at(i), at(i + 1)}
}

func (p Part) has(content string) bool {
	lot := math.Ldexp(float64(xxhash.Sum64String(content)>>11), -53)
	return p.From <= lot && lot < p.To
}

func (b *Bench) questions(p Part) []measure.Question {
	return slices.DeleteFunc(slices.Clone(b.Questions), func(q measure.Question) bool { return !p.has(q.Query) })
}

// stretch is a labelled group or dialogue, with its score and what holds its events.
type stretch struct {
	measure.Score
	events []string
	owners measure.Owners
}

func (b *Bench) stretches(s strategy.Strategy, p Part) []stretch {
	if len(b.Groups)+len(b.Dialogues) == 0 {
		return nil
	}
	var stretches []stretch
	scenes, episodes := b.view(s, "").owners()
	for i, score := range measure.ScoreGroups(b.Groups, scenes) {
		stretches = append(stretches, stretch{score, b.Groups[i].Events, scenes})
	}
	for _, d := range b.Dialogues {
		if score, ok := d.Score(episodes); ok {
			stretches = append(stretches, stretch{score, slices.Concat(d.Segments...), episodes})
		}
	}
	return slices.DeleteFunc(stretches, func(s stretch) bool { return !p.has(s.events[0]) })
}

// Score scores a strategy on a part of the labels, in an order that no strategy changes.
func (b *Bench) Score(ctx context.Context, s strategy.Strategy, p Part) ([]measure.Score, error) {
	answers, err := b.ask(ctx, s, b.questions(p), 0)
	if err != nil {
		return nil, err
	}
	var scores []measure.Score
	for _, a := range answers {
		score := a.Score(a.reply(), b.strict)
		score.Took(a.took)
		scores = append(scores, score)
	}
	for _, stretch := range b.stretches(s, p) {
		scores = append(scores, stretch.Score)
	}
	for i := range scores {
		scores[i].Suite = b.Name
	}
	return scores, ctx.Err()
}

// Set is several benches, judged together.
type Set []*Bench

// Score joins the scores of every bench.
func (set Set) Score(ctx context.Context, s strategy.Strategy, p Part) ([]measure.Score, error) {
	var all []measure.Score
	for _, b := range set {
		scores, err := b.Score(ctx, s, p)
		if err != nil {
			return nil, err
		}
		all = append(all, scores...)
	}
	return all, nil
}

// Properties describes the properties of the facts that a strategy derives, as a schema would have
// to declare them for nothing to change.
func (set Set) Properties(s strategy.Strategy) map[string]strategy.Property {
	properties := map[string]strategy.Property{}
	for _, b := range set {
		for _, fact := range b.view(s, "").Facts {
			properties[fact.Property] = graph.Behaviour(fact.Property, s.Graph)
		}
	}
	return properties
}

// Pairs scores every label under two strategies.
func (set Set) Pairs(ctx context.Context, from, to strategy.Strategy) ([]measure.Pair, error) {
	before, err := set.Score(ctx, from, All)
	if err != nil {
		return nil, err
	}
	after, err := set.Score(ctx, to, All)
	if err != nil {
		return nil, err
	}
	return measure.Pairs(before, after), nil
}
