package api

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/index"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/store"
)

const (
	// A decision's event holds two strategies and their difference, within event.MaxEventBytes.
	maxStrategyBytes, maxMotiveBytes, maxCategoryBytes = 32 << 10, 4 << 10, 200
	// maxQuestions bounds those that one request has the server answer, and maxPairs those it only tests.
	maxQuestions, maxPairs = 2000, 50_000
	defaultExamples        = 20
	// decider is the source of the events that record decisions.
	decider = "assistant/weft"
)

// StrategyInForce is the reply of GET strategy.
type StrategyInForce struct {
	ID       string          `json:"id"`
	Strategy json.RawMessage `json:"strategy"`
	// Changes are from the default.
	Changes  []event.FieldChange `json:"changes"`
	Position event.Position      `json:"position"`
}

// Candidate is the body of POST strategy/try.
type Candidate struct {
	// Strategy is a document in which absent fields take their defaults.
	Strategy json.RawMessage `json:"strategy"`
	// Questions are about the household's own evidence.
	Questions []measure.Question `json:"questions,omitempty"`
}

// Proposal is the body of POST strategy.
type Proposal struct {
	Candidate
	Motive string `json:"motive"`
	// Base, if set, is the id of the strategy that must still be in force.
	Base string `json:"base,omitempty"`
	// Pairs are scores that the caller measured on other suites, under Base and the candidate.
	Pairs []measure.Pair `json:"pairs,omitempty"`
	// HeldOut has only Pairs judged, since the candidate may have been fitted to the household's feedback.
	HeldOut bool     `json:"held_out,omitempty"`
	Waive   []string `json:"waive,omitempty"`
}

// Rollback is the body of POST strategy/rollback.
type Rollback struct {
	// To is a strategy's id. Without one, the latest change is undone.
	To     string `json:"to,omitempty"`
	Motive string `json:"motive,omitempty"`
}

func (a *API) history(r *request) (govern.History, event.Position, error) {
	position, _, err := a.asOf(r, r.query.Get("as_of"))
	if err != nil {
		return nil, 0, err
	}
	evidence, err := a.Pipeline.Store.Evidence(r.ctx, r.household, store.EvidenceFilter{Types: govern.Types, Until: &position})
	return govern.HistoryOf(evidence), position, err
}

func (a *API) getStrategy(r *request) (any, error) {
	h, position, err := a.history(r)
	s := h.InForce()
	return StrategyInForce{govern.ID(s), govern.Document(s), govern.Changes(strategy.Default(), s), position}, err
}

func (a *API) getStrategyHistory(r *request) (any, error) {
	h, _, err := a.history(r)
	return Page[govern.Entry]{Items: h}, err
}

func (c *Candidate) check(r *request) {
	if !bytes.HasPrefix(c.Strategy, []byte("{")) {
		r.wrong("strategy", "is missing, or is not an object")
	} else if len(c.Strategy) > maxStrategyBytes {
		r.wrong("strategy", "is over %d bytes", maxStrategyBytes)
	}
	if len(c.Questions) > maxQuestions {
		r.wrong("questions", "there are over %d", maxQuestions)
	}
	for i, q := range c.Questions {
		if q.Gold == nil {
			q.Gold = [][]string{} // It is only compared, not scored.
		}
		name := fmt.Sprintf("questions[%d]", i)
		switch err := q.Validate(); {
		case err != nil:
			r.wrong(name, "%v", err)
		case len(q.Query) > maxQueryBytes || len(q.Category) > maxCategoryBytes:
			r.wrong(name, "a query has up to %d bytes, and a category %d", maxQueryBytes, maxCategoryBytes)
		case q.Viewer != "" && !event.ValidHandle(q.Viewer):
			r.wrong(name, "the viewer %q %s", q.Viewer, notHandle)
		}
	}
}

func (p *Proposal) check(r *request) {
	p.Candidate.check(r)
	if strings.TrimSpace(p.Motive) == "" || len(p.Motive) > maxMotiveBytes {
		r.wrong("motive", "say why, in up to %d bytes", maxMotiveBytes)
	}
	for _, gate := range p.Waive {
		if !slices.Contains(govern.Waivable, gate) {
			r.wrong("waive", "%q is not one of %s", gate, strings.Join(govern.Waivable, ", "))
		}
	}
	if slices.ContainsFunc(p.Questions, func(q measure.Question) bool { return q.Gold == nil }) {
		r.wrong("questions", "the gates need each question's gold evidence")
	}
	unsound := func(p measure.Pair) bool {
		return min(p.Before, p.After) < 0 || max(p.Before, p.After) > 1 || len(p.Category) > maxCategoryBytes
	}
	if len(p.Pairs) > maxPairs || slices.ContainsFunc(p.Pairs, unsound) {
		r.wrong("pairs", "give up to %d, with scores from 0 to 1 and categories of up to %d bytes", maxPairs, maxCategoryBytes)
	}
	if p.HeldOut && (len(p.Pairs) == 0 || len(p.Questions) > 0) {
		r.wrong("held_out", "needs pairs, and no questions")
	}
	if len(p.Pairs) > 0 && p.Base == "" {
		r.wrong("base", "must name the strategy against which the pairs were measured")
	}
}

// benchOf copies the household's past, with the questions and those of its feedback. Of its vectors
// only those of events are used, since anything derived may differ under a candidate.
func (a *API) benchOf(r *request, position event.Position, inForce strategy.Strategy, questions []measure.Question) (*bench.Bench, error) {
	evidence, err := a.Pipeline.Store.Evidence(r.ctx, r.household, store.EvidenceFilter{Viewer: store.Everyone, Until: &position})
	searcher := func(_ context.Context, x *lifecycle.Memory) (bench.Recall, error) {
		return func(ctx context.Context, q rank.Query) (rank.Result, error) {
			reply, err := a.Index.Recall(ctx, index.Request{Household: r.household, Viewer: q.Asker, Position: position, Past: x, Query: q})
			if err != nil {
				return rank.Result{}, err
			}
			return reply.Result, nil
		}, nil
	}
	b := bench.New(bench.Suite{Name: r.household, Evidence: evidence, Questions: questions}, searcher)
	b.Questions = append(b.Questions, b.Feedback(inForce)...)
	return b, err
}

// ownPairs measures a candidate on the household itself, if there is anything to ask it.
func (a *API) ownPairs(r *request, position event.Position, from, to strategy.Strategy, questions []measure.Question) ([]measure.Pair, error) {
	feedback := store.EvidenceFilter{Viewer: store.Everyone, Types: []string{event.TypeFeedback}}
	if n, err := a.Pipeline.Store.CountEvidence(r.ctx, r.household, feedback); err != nil || n == 0 && len(questions) == 0 {
		return nil, err
	}
	a.trials.Lock()
	defer a.trials.Unlock()
	b, err := a.benchOf(r, position, from, questions)
	if err != nil {
		return nil, err
	}
	return bench.Set{b}.Pairs(r.ctx, from, to)
}

func (a *API) postStrategyTry(r *request) (any, error) {
	var c Candidate
	if err := r.decodeUpTo(event.MaxBatchBytes, &c); err != nil {
		return nil, err
	}
	c.check(r)
	candidate, err := strategy.Parse(c.Strategy)
	if err != nil {
		r.wrong("strategy", "%v", err)
	}
	viewer, limit := r.viewer(), r.limit(defaultExamples)
	h, position, err := a.history(r)
	if err != nil {
		return nil, err
	}
	for i := range c.Questions {
		c.Questions[i].Viewer = cmp.Or(c.Questions[i].Viewer, viewer)
	}

	a.trials.Lock()
	defer a.trials.Unlock()
	b, err := a.benchOf(r, position, h.InForce(), c.Questions)
	if err != nil {
		return nil, err
	}
	return b.Try(r.ctx, h.InForce(), candidate, viewer, limit)
}

func (a *API) postStrategy(r *request) (any, error) {
	var p Proposal
	if err := r.decodeUpTo(event.MaxBatchBytes, &p); err != nil {
		return nil, err
	}
	p.check(r)
	return a.decide(r, func(h govern.History, position event.Position) (event.Payload, error) {
		inForce := h.InForce()
		if id := govern.ID(inForce); p.Base != "" && p.Base != id {
			return nil, refuse(http.StatusConflict, "the strategy in force is %s, not %s: it has changed meanwhile", id, p.Base)
		}
		pairs := func(candidate strategy.Strategy) ([]measure.Pair, error) {
			if p.HeldOut {
				return p.Pairs, nil
			}
			own, err := a.ownPairs(r, position, inForce, candidate, p.Questions)
			return append(own, p.Pairs...), err
		}
		verdict, err := govern.Review(govern.Proposal{
			Candidate: p.Strategy, Motive: p.Motive, InForce: inForce, History: h, Waive: p.Waive, Measure: pairs,
		})
		if err != nil {
			return nil, err
		}
		return verdict.Record(), nil
	})
}

func (a *API) postStrategyRollback(r *request) (any, error) {
	var back Rollback
	if err := r.decode(&back); err != nil {
		return nil, err
	}
	if len(back.Motive) > maxMotiveBytes {
		r.wrong("motive", "is over %d bytes", maxMotiveBytes)
	}
	return a.decide(r, func(h govern.History, _ event.Position) (event.Payload, error) {
		chosen, err := h.Rollback(back.To, back.Motive)
		if err != nil {
			return nil, refuse(http.StatusConflict, "%v", err)
		}
		return chosen, nil
	})
}

// decide makes one decision at a time, on the whole history, and returns its entry once the live
// state follows it.
func (a *API) decide(r *request, judge func(govern.History, event.Position) (event.Payload, error)) (any, error) {
	if r.err != nil {
		return nil, r.err
	}
	if a.Ingest == nil {
		return nil, errNoIngest
	}
	a.deciding.Lock()
	defer a.deciding.Unlock()
	// A read gives up waiting after a while, which would let a decision miss the one before.
	whole := func() (govern.History, event.Position, error) {
		if err := a.Pipeline.Sync(r.ctx, r.household); err != nil {
			return nil, 0, err
		}
		return a.history(r)
	}
	h, position, err := whole()
	if err != nil {
		return nil, err
	}
	data, err := judge(h, position)
	if err != nil {
		return nil, err
	}

	e := event.New(decider, rand.Text(), h.Next(time.Now().UTC()), data)
	raw, err := e.MarshalJSON()
	if err != nil {
		return nil, badRequest("the decision cannot be recorded: %v", err)
	}
	result, err := a.Ingest.Publish(r.ctx, r.household, [][]byte{raw}, r.principal.Sender())
	if err != nil {
		return nil, err
	}
	if len(result.Rejected) > 0 {
		return nil, badRequest("the decision cannot be recorded: %s %s", result.Rejected[0].Field, result.Rejected[0].Reason)
	}
	if h, _, err = whole(); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(h, func(entry govern.Entry) bool { return entry.Event == e.Ref() }); i >= 0 {
		return h[i], nil
	}
	return nil, refuse(http.StatusConflict, "the decision was accepted, but is not in the history: it may have been forgotten")
}
