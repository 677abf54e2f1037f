package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// Stage is where evidence was lost.
type Stage string

// The stages.
const (
	NotIngested  Stage = "not ingested"
	NotFused     Stage = "not fused"
	NotRetrieved Stage = "not retrieved"
	FilteredOut  Stage = "filtered out"
	NotPacked    Stage = "dropped in packing"
	Misanswered  Stage = "answered wrongly"
)

// Stages is all of them, earliest first.
var Stages = []Stage{NotIngested, NotFused, NotRetrieved, FilteredOut, NotPacked, Misanswered}

func byStage(a, b Loss) int {
	return cmp.Compare(slices.Index(Stages, a.Stage), slices.Index(Stages, b.Stage))
}

// Miss is a label that memory did not get wholly right.
type Miss struct {
	Suite    string       `json:"suite"`
	Kind     measure.Kind `json:"kind"`
	Category string       `json:"category,omitempty"`
	// About is the question, or the first event of a group or dialogue.
	About string `json:"about"`
	// Stage is the earliest of the losses.
	Stage  Stage  `json:"stage"`
	Losses []Loss `json:"losses"`
	// Trace is recall's, with only the candidates that were returned.
	Trace *rank.Trace `json:"trace,omitempty"`
}

// Loss is what became of one unit of gold evidence, or of the event of it that got furthest.
type Loss struct {
	Stage Stage  `json:"stage"`
	Event string `json:"event,omitempty"`
	Text  string `json:"text,omitempty"`
	Why   string `json:"why"`
	// Candidate is the unit that carried the event, and Rival the last event returned in its place.
	Candidate *rank.Candidate `json:"candidate,omitempty"`
	Rival     *rank.Candidate `json:"rival,omitempty"`
	// Leads are the moves that might fix it. A path may be a prefix of several fields' paths.
	Leads []govern.Move `json:"leads,omitempty"`
}

// Examiner has a language model answer a question from memory, and marks the answer.
type Examiner func(ctx context.Context, recall Recall, q rank.Query, want string) (given string, right bool, err error)

// traced is as many candidates as recall considers anyway, so that tracing them changes nothing.
const traced = 300

// Diagnose finds the stage that lost each miss among a part of the labels, and says how many
// labels it looked at. examine may be nil.
func (b *Bench) Diagnose(ctx context.Context, s strategy.Strategy, p Part, examine Examiner) (misses []Miss, labels int, err error) {
	answers, err := b.ask(ctx, s, b.questions(p), traced)
	if err != nil {
		return nil, 0, err
	}
	d := diagnosis{b, byName(b.Evidence), map[*view]map[string]*model.Evidence{}}
	add := func(score measure.Score, about string, losses []Loss, trace *rank.Trace) {
		labels++
		if len(losses) > 0 {
			misses = append(misses, Miss{b.Name, score.Kind, score.Category, about, slices.MinFunc(losses, byStage).Stage, losses, trace})
		}
	}

	for _, a := range answers {
		losses := d.question(&a)
		if len(losses) == 0 && examine != nil && len(a.Gold) > 0 && a.Answer != "" {
			given, right, err := examine(ctx, a.view.recall, b.query(s, a.Question), string(a.Answer))
			if err != nil {
				return nil, 0, err
			}
			if !right {
				losses = []Loss{{Stage: Misanswered, Why: fmt.Sprintf("the context had the evidence, but the answer was %q, not %q", given, a.Answer)}}
			}
		}
		score, trace := a.Score(a.reply(), b.strict), a.Trace
		trace.Candidates = slices.DeleteFunc(slices.Clone(trace.Candidates), func(c rank.Candidate) bool { return !returned(c) })
		add(score, a.Query, losses, &trace)
	}
	for _, stretch := range b.stretches(s, p) {
		add(stretch.Score, stretch.events[0], d.stretch(stretch), nil)
	}
	return misses, labels, nil
}

// Diagnose joins the diagnoses of every bench.
func (set Set) Diagnose(ctx context.Context, s strategy.Strategy, p Part, examine Examiner) (misses []Miss, labels int, err error) {
	for _, b := range set {
		more, n, err := b.Diagnose(ctx, s, p, examine)
		if err != nil {
			return nil, 0, err
		}
		misses, labels = append(misses, more...), labels+n
	}
	return misses, labels, nil
}

// Totals counts misses by stage.
func Totals(misses []Miss) map[Stage]int {
	totals := map[Stage]int{}
	for _, stage := range Stages {
		totals[stage] = 0
	}
	for _, m := range misses {
		totals[m.Stage]++
	}
	return totals
}

func returned(c rank.Candidate) bool { return c.Fate == rank.Packed || c.Fate == rank.NotInContext }

func byName(evidence []*model.Evidence) map[string]*model.Evidence {
	named := make(map[string]*model.Evidence, len(evidence))
	for _, e := range slices.Backward(evidence) { // The first copy wins.
		named[e.String()] = e
	}
	return named
}

type diagnosis struct {
	*Bench
	ingested map[string]*model.Evidence
	fed      map[*view]map[string]*model.Evidence
}

func raise(path string) govern.Move { return govern.Move{Path: path, Direction: 1} }
func lower(path string) govern.Move { return govern.Move{Path: path, Direction: -1} }
func vary(path string) govern.Move  { return govern.Move{Path: path} }

func (d diagnosis) absent(name string) Loss {
	why := "the suite has no such event"
	if reason, refused := d.Refused[name]; refused {
		why = "it was refused: " + reason
	}
	return Loss{Stage: NotIngested, Event: name, Why: why}
}

func (d diagnosis) stretch(s stretch) []Loss {
	if measure.Right(s.Value) {
		return nil
	}
	owners := map[string]bool{}
	for _, name := range s.events {
		if d.ingested[name] == nil {
			return []Loss{d.absent(name)}
		}
		owners[s.owners.Of(name)] = true
	}
	if s.Kind == measure.Topics {
		why := fmt.Sprintf("its %d turns make %d episodes, cut in the wrong places (pk %.2f)", len(s.events), len(owners), 1-s.Value)
		return []Loss{{Stage: NotFused, Why: why, Leads: []govern.Move{vary("episodes.topic_"), vary("fusion.talk_gap_minutes")}}}
	}
	why := "its scene also holds other activities"
	if len(owners) > 1 {
		why = fmt.Sprintf("its %d events are split in %d", len(s.events), len(owners))
	}
	return []Loss{{Stage: NotFused, Why: fmt.Sprintf("%s (F1 %.2f)", why, s.Value), Leads: []govern.Move{vary("fusion.")}}}
}

func (d diagnosis) question(a *answer) (losses []Loss) {
	reply := a.reply()
	best := fmt.Sprintf("(coverage %.2f, similarity %.2f)", a.Trace.Coverage, a.Trace.Similarity)
	if len(a.Gold) == 0 && a.Found {
		return []Loss{{
			Stage: FilteredOut, Why: "there is no answer, but the filter passed weak matches as good " + best,
			Leads: []govern.Move{raise("recall.min_coverage"), raise("recall.min_similarity")},
		}}
	}
	for _, unit := range a.Gold {
		if slices.ContainsFunc(unit, func(name string) bool { return slices.Contains(reply.Packed, name) }) {
			continue
		}
		fates := make([]Loss, len(unit))
		for i, name := range unit {
			fates[i] = d.follow(a, name)
		}
		losses = append(losses, slices.MaxFunc(fates, byStage))
	}
	if len(losses) == 0 && len(a.Gold) > 0 && d.strict && !a.Found {
		return []Loss{{
			Stage: FilteredOut, Why: "the evidence was returned, but as weak matches " + best,
			Leads: []govern.Move{lower("recall.min_coverage"), lower("recall.min_similarity")},
		}}
	}
	return losses
}

// follow traces an event that did not reach the context.
func (d diagnosis) follow(a *answer, name string) Loss {
	e := d.ingested[name]
	if e == nil {
		return d.absent(name)
	}
	if d.fed[a.view] == nil {
		d.fed[a.view] = byName(a.view.Evidence)
	}
	switch {
	case !e.VisibleTo(a.Viewer):
		return Loss{Stage: FilteredOut, Event: name, Why: "it is private to " + e.Person + ", who is not the question's viewer"}
	case d.fed[a.view][name] == nil:
		return Loss{Stage: FilteredOut, Event: name, Why: "it is a deleted item, or a later revision replaces it"}
	}

	// Text is found as itself, and telemetry through its scene.
	unit, isText := rank.EventUnit(e)
	if scenes, _ := a.view.owners(); !isText {
		if scenes[name] == "" {
			return Loss{Stage: NotFused, Event: name, Why: "it has no text of its own, and no scene holds it", Leads: []govern.Move{vary("fusion.")}}
		}
		unit.Key = unitKey(memory.Scene, scenes[name])
	}
	loss := a.ranked(unit.Key, name)
	loss.Event, loss.Text = name, unit.Text
	if loss.Stage == NotRetrieved && !isText {
		loss.Leads = append(loss.Leads, vary("fusion."))
	}
	for _, fact := range a.view.Facts {
		if loss.Stage == NotRetrieved && slices.Contains(fact.Evidence, e.Ref) {
			loss.Leads = append(loss.Leads, vary(PropertyLead+fact.Property))
		}
	}
	return loss
}

// PropertyLead begins the path of a lead to one property of the schema.
const PropertyLead = "graph.properties."

// ranked says what recall did with the unit that carries an event.
func (a *answer) ranked(key, name string) Loss {
	candidates := a.Trace.Candidates
	place := slices.IndexFunc(candidates, func(c rank.Candidate) bool { return c.Key == key })
	if place < 0 {
		why := fmt.Sprintf("it is not among the %d candidates", len(candidates))
		return Loss{Stage: NotRetrieved, Why: why, Leads: []govern.Move{vary("recall.")}}
	}
	c := candidates[place]
	loss := Loss{Candidate: &c, Why: c.Why}
	switch standIn := a.view.standIns[key]; {
	case c.Fate == rank.Filtered || c.Fate == rank.Repeated:
		loss.Stage = FilteredOut
	case c.Fate == rank.Outranked:
		loss.Stage, loss.Why = NotRetrieved, fmt.Sprintf("it came in place %d, and %s", place+1, c.Why)
		for _, rival := range candidates[:place] {
			if returned(rival) {
				loss.Rival = &rival
			}
		}
		loss.Leads = append(leadsPast(&c, loss.Rival), vary("recall."))
	case c.Fate == rank.Packed || standIn != "" && standIn != name:
		loss.Stage, loss.Why = NotPacked, "its scene was returned, but the reply does not cite this event of it"
	default:
		loss.Stage, loss.Leads = NotPacked, []govern.Move{raise("recall.budget_tokens"), lower("recall.reserved_share")}
	}
	return loss
}

// leadsPast names the stage that most favoured a candidate over its rival, and the one that most
// favoured the rival. A stage is named as the field that weighs it.
func leadsPast(c, rival *rank.Candidate) (leads []govern.Move) {
	if rival == nil {
		return nil
	}
	edges := slices.Clone(c.Path)
	for _, step := range rival.Path {
		if i := slices.IndexFunc(edges, func(edge rank.Step) bool { return edge.Stage == step.Stage }); i >= 0 {
			edges[i].Added -= step.Added
		} else {
			edges = append(edges, rank.Step{Stage: step.Stage, Added: -step.Added})
		}
	}
	slices.SortStableFunc(edges, func(a, b rank.Step) int { return cmp.Compare(a.Added, b.Added) })
	if len(edges) > 0 && edges[0].Added < 0 {
		leads = append(leads, lower("recall."+edges[0].Stage))
	}
	if last := len(edges) - 1; last >= 0 && edges[last].Added > 0 {
		leads = append(leads, raise("recall."+edges[last].Stage))
	}
	return leads
}
