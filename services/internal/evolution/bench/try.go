package bench

import (
	"context"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// Trial is what a candidate would change.
type Trial struct {
	Changes  []event.FieldChange `json:"changes"`
	Scenes   Difference          `json:"scenes"`
	Episodes Difference          `json:"episodes"`
	Facts    Difference          `json:"facts"`
	// Questions is how many were asked, and Answers those whose evidence or context differs.
	Questions int            `json:"questions"`
	Answers   []AnswerChange `json:"answers"`
	// Results compare the questions that have gold evidence.
	Results []event.PairedResult `json:"results,omitempty"`
}

// Difference counts the outputs of one class, and shows the latest that differ.
type Difference struct {
	Before   int            `json:"before"`
	Added    int            `json:"added"`
	Changed  int            `json:"changed"`
	Removed  int            `json:"removed"`
	Examples []OutputChange `json:"examples"`
}

// OutputChange is one scene, episode or fact. Before is nil for a new one, and After for a removed one.
type OutputChange struct {
	ID         string   `json:"id"`
	Before     *Glimpse `json:"before,omitempty"`
	After      *Glimpse `json:"after,omitempty"`
	ReplacedBy []string `json:"replaced_by,omitempty"`
}

// Glimpse is an output in brief.
type Glimpse struct {
	Kind    string    `json:"kind"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end,omitzero"`
	Summary string    `json:"summary"`
}

// AnswerChange is the evidence that a question gets under each strategy, best first.
type AnswerChange struct {
	Query  string   `json:"query"`
	Before []string `json:"before"`
	After  []string `json:"after"`
}

// Try derives one viewer's memory under both strategies, and asks the suite's questions of each.
// It gives up to limit examples of each class.
func (b *Bench) Try(ctx context.Context, from, to strategy.Strategy, viewer string, limit int) (*Trial, error) {
	before, after := b.view(from, viewer), b.view(to, viewer)
	t := &Trial{Changes: govern.Changes(from, to), Questions: len(b.Questions), Answers: []AnswerChange{}}
	changes := memory.Diff(before.Outputs(), after.Outputs())
	startOf := func(c memory.Change) time.Time {
		if c.After == nil {
			return memory.HeadOf(c.Before).Start
		}
		return memory.HeadOf(c.After).Start
	}
	slices.SortStableFunc(changes, func(a, b memory.Change) int { return startOf(b).Compare(startOf(a)) })

	oldPlaces, newPlaces := graph.NewGazetteer(before.Entities), graph.NewGazetteer(after.Entities)
	difference := func(class memory.Class, count int) Difference {
		d := Difference{Before: count, Examples: []OutputChange{}}
		for _, c := range changes {
			switch {
			case c.Class != class:
				continue
			case c.Before == nil:
				d.Added++
			case c.After == nil:
				d.Removed++
			default:
				d.Changed++
			}
			if len(d.Examples) < limit {
				d.Examples = append(d.Examples, OutputChange{c.ID, glimpse(c.Before, oldPlaces), glimpse(c.After, newPlaces), c.ReplacedBy})
			}
		}
		slices.Reverse(d.Examples)
		return d
	}
	t.Scenes = difference(memory.Scene, len(before.Scenes))
	t.Episodes = difference(memory.Episode, len(before.Episodes))
	t.Facts = difference(memory.Fact, len(before.Facts))
	return t, b.tryAnswers(ctx, from, to, t)
}

func glimpse(output memory.Output, places *graph.Gazetteer) *Glimpse {
	if output == nil {
		return nil
	}
	head := memory.HeadOf(output)
	g := &Glimpse{Kind: head.Kind, Start: head.Start, End: head.End}
	if units := rank.OutputUnits(output, places); len(units) > 0 {
		g.Summary = units[0].Text
	}
	return g
}

func (b *Bench) tryAnswers(ctx context.Context, from, to strategy.Strategy, t *Trial) error {
	before, err := b.ask(ctx, from, b.Questions, 0)
	if err != nil {
		return err
	}
	after, err := b.ask(ctx, to, b.Questions, 0)
	if err != nil {
		return err
	}
	var oldScores, newScores []measure.Score
	for i, q := range b.Questions {
		was, is := before[i].reply(), after[i].reply()
		if !slices.Equal(was.Evidence, is.Evidence) || before[i].Context != after[i].Context {
			t.Answers = append(t.Answers, AnswerChange{q.Query, was.Evidence, is.Evidence})
		}
		if q.Gold != nil {
			oldScores, newScores = append(oldScores, q.Score(was, b.strict)), append(newScores, q.Score(is, b.strict))
		}
	}
	t.Results = measure.Compare(measure.Pairs(oldScores, newScores), measure.NewRand())
	return nil
}
