package evolution

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/store"
)

// Publisher appends events to the log. It returns a rejection as an *event.FieldError.
type Publisher interface {
	PublishAll(ctx context.Context, household string, events []event.Event, from access.Sender) (event.Position, error)
}

// Governor tries and changes the strategies of running households. Each decision is an event, so
// the history is read from the evidence. It is safe for concurrent use.
type Governor struct {
	Reader *query.Reader
	Ingest Publisher

	// deciding orders the decisions, and trying bounds the memory that trials take.
	deciding, trying sync.Mutex
}

// History lists a household's decisions up to a snapshot.
func (g *Governor) History(ctx context.Context, s query.Snapshot) (govern.History, error) {
	evidence, err := s.Evidence(ctx, store.EvidenceFilter{Types: govern.Types})
	return govern.HistoryOf(evidence), err
}

// Try shows what a candidate would change in a viewer's memory, with up to limit examples. It changes nothing.
func (g *Governor) Try(ctx context.Context, s query.Snapshot, candidate strategy.Strategy, questions []measure.Question, viewer string, limit int) (*bench.Trial, error) {
	history, err := g.History(ctx, s)
	if err != nil {
		return nil, err
	}
	g.trying.Lock()
	defer g.trying.Unlock()
	b, err := benchOf(ctx, s, history.InForce(), questions)
	if err != nil {
		return nil, err
	}
	return b.Try(ctx, history.InForce(), candidate, viewer, limit)
}

// Propose puts a candidate through the gates, and records the verdict either way.
func (g *Governor) Propose(ctx context.Context, household string, from access.Sender, p govern.Submission) (govern.Entry, error) {
	return g.decide(ctx, household, from, func(s query.Snapshot, history govern.History) (event.Payload, error) {
		inForce := history.InForce()
		if id := govern.ID(inForce); p.Base != "" && p.Base != id {
			return nil, problem.Conflict("the strategy in force is %s, not %s: it has changed meanwhile", id, p.Base)
		}
		pairs := func(candidate strategy.Strategy) ([]measure.Pair, error) {
			if p.HeldOut {
				return p.Pairs, nil
			}
			own, err := g.ownPairs(ctx, s, inForce, candidate, p.Questions)
			return append(own, p.Pairs...), err
		}
		verdict, err := govern.Review(govern.Proposal{
			Candidate: p.Candidate, Motive: p.Motive, InForce: inForce, History: history, Waive: p.Waive, Measure: pairs,
		})
		if err != nil {
			return nil, err
		}
		return verdict.Record(), nil
	})
}

// RollBack returns to the strategy with an id or, given "", undoes the latest change.
func (g *Governor) RollBack(ctx context.Context, household string, from access.Sender, id, motive string) (govern.Entry, error) {
	return g.decide(ctx, household, from, func(_ query.Snapshot, history govern.History) (event.Payload, error) {
		chosen, err := history.Rollback(id, motive)
		if err != nil {
			return nil, problem.Conflict("%v", err)
		}
		return chosen, nil
	})
}

// decide makes one decision at a time, on the whole history, and returns its entry once memory follows it.
func (g *Governor) decide(ctx context.Context, household string, from access.Sender, judge func(query.Snapshot, govern.History) (event.Payload, error)) (govern.Entry, error) {
	g.deciding.Lock()
	defer g.deciding.Unlock()
	s, history, err := g.wholeHistory(ctx, household)
	if err != nil {
		return govern.Entry{}, err
	}
	decision, err := judge(s, history)
	if err != nil {
		return govern.Entry{}, err
	}

	e := event.New(access.OwnSource, rand.Text(), history.Next(time.Now().UTC()), decision)
	_, err = g.Ingest.PublishAll(ctx, household, []event.Event{e}, from)
	if rejected, ok := errors.AsType[*event.FieldError](err); ok {
		err = problem.Invalid("the decision cannot be recorded: %s %s", rejected.Field, rejected.Reason)
	}
	if err != nil {
		return govern.Entry{}, err
	}

	_, history, err = g.wholeHistory(ctx, household)
	if err != nil {
		return govern.Entry{}, err
	}
	i := slices.IndexFunc(history, func(entry govern.Entry) bool { return entry.Event == e.Ref() })
	if i < 0 {
		return govern.Entry{}, problem.Conflict("the decision was accepted, but is not in the history: it may have been forgotten")
	}
	return history[i], nil
}

// wholeHistory waits without a timeout, since a decision must not miss the one before it.
func (g *Governor) wholeHistory(ctx context.Context, household string) (query.Snapshot, govern.History, error) {
	s, err := g.Reader.Synced(ctx, household)
	if err != nil {
		return s, nil, err
	}
	history, err := g.History(ctx, s)
	return s, history, cmp.Or(s.CheckWhole(), err)
}

// ownPairs measures a candidate on the household itself, if there is anything to ask it.
func (g *Governor) ownPairs(ctx context.Context, s query.Snapshot, from, to strategy.Strategy, questions []measure.Question) ([]measure.Pair, error) {
	feedback, err := s.CountEvidence(ctx, store.EvidenceFilter{Viewer: store.Everyone, Types: []string{event.TypeFeedback}})
	if err != nil || feedback == 0 && len(questions) == 0 {
		return nil, err
	}
	g.trying.Lock()
	defer g.trying.Unlock()
	b, err := benchOf(ctx, s, from, questions)
	if err := cmp.Or(s.CheckWhole(), err); err != nil {
		return nil, err
	}
	return bench.Set{b}.Pairs(ctx, from, to)
}

// benchOf copies the household's past, with the questions and those of its feedback.
func benchOf(ctx context.Context, s query.Snapshot, inForce strategy.Strategy, questions []measure.Question) (*bench.Bench, error) {
	evidence, err := s.Evidence(ctx, store.EvidenceFilter{Viewer: store.Everyone})
	if err != nil {
		return nil, err
	}
	searcher := func(_ context.Context, derived *lifecycle.Memory) (bench.Recall, error) {
		return func(ctx context.Context, q rank.Query) (rank.Result, error) {
			reply, err := s.RecallIn(ctx, derived, q)
			if err != nil {
				return rank.Result{}, err
			}
			return reply.Result, nil
		}, nil
	}
	b := bench.New(bench.Suite{Name: s.Household, Evidence: evidence, Questions: questions}, searcher)
	b.Questions = append(b.Questions, b.Feedback(inForce)...)
	return b, nil
}
