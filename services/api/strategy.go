package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

const (
	// A decision's event holds two strategies and their difference, within event.MaxEventBytes.
	maxStrategyBytes, maxMotiveBytes, maxCategoryBytes = 32 << 10, 4 << 10, 200
	// maxQuestions bounds those that one request has the server answer, and maxPairs those it only tests.
	maxQuestions, maxPairs = 2000, 50_000
	defaultExamples        = 20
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
	s, err := a.snapshot(r)
	if err != nil {
		return nil, 0, err
	}
	h, err := a.Strategies.History(r.ctx, s)
	return h, s.Position, err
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
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	for i := range c.Questions {
		c.Questions[i].Viewer = cmp.Or(c.Questions[i].Viewer, viewer)
	}
	return a.Strategies.Try(r.ctx, s, candidate, c.Questions, viewer, limit)
}

func (a *API) postStrategy(r *request) (any, error) {
	var p Proposal
	if err := r.decodeUpTo(event.MaxBatchBytes, &p); err != nil {
		return nil, err
	}
	p.check(r)
	if err := a.mayDecide(r); err != nil {
		return nil, err
	}
	return a.Strategies.Propose(r.ctx, r.household, r.principal.Sender(), govern.Submission{
		Candidate: p.Strategy, Motive: p.Motive, Waive: p.Waive, Base: p.Base, Questions: p.Questions, Pairs: p.Pairs, HeldOut: p.HeldOut,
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
	if err := a.mayDecide(r); err != nil {
		return nil, err
	}
	return a.Strategies.RollBack(r.ctx, r.household, r.principal.Sender(), back.To, back.Motive)
}

// mayDecide refuses before a candidate is measured, which can take minutes.
func (a *API) mayDecide(r *request) error {
	if r.err == nil && a.Ingest == nil {
		return ingest.ErrAbsent
	}
	return r.err
}
