package govern

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// The gates, in order.
const (
	Structure  = "structure"
	Novelty    = "novelty"
	Range      = "range"
	Integrity  = "integrity"
	Replay     = "replay"
	Critic     = "critic"
	Categories = "categories"
	Paired     = "paired"
)

// Waivable are the gates that an owner may overrule.
var Waivable = []string{Novelty, Replay, Critic, Categories, Paired}

// The outcomes of a gate.
const (
	Passed  = "passed"
	Failed  = "failed"
	Skipped = "skipped" // It had nothing to judge by.
	Waived  = "waived"  // It failed, and was overruled.
)

const (
	// maxBroken is the share of the labels that were right which a candidate may spoil.
	maxBroken = 0.1
	// MaxFall is how far a category's mean may fall, even if that could be chance.
	MaxFall = 0.05
	// alpha is the paired test's level, and fewestChanged the least labels that can reach it.
	alpha, fewestChanged = 0.05, 5
	// strikes is by how many a move's failures must outnumber its successes for the critic to object.
	strikes = 3

	maxDetailRunes = 500
	// MaxCategories bounds the results that an event holds. All of them are judged.
	MaxCategories = 50
)

// Proposal is a candidate before the gates.
type Proposal struct {
	Candidate json.RawMessage
	Motive    string
	InForce   strategy.Strategy
	History   History
	Waive     []string
	// Measure scores labels under InForce and the candidate. It is called only once the candidate
	// is known to be sound, and may be nil or return no pairs.
	Measure func(strategy.Strategy) ([]measure.Pair, error)
}

// Verdict is what the gates made of a proposal.
type Verdict struct {
	event.StrategyReview
	Proposal
	// Strategy is as much of the candidate as could be read.
	Strategy strategy.Strategy

	misshapen, outside strategy.Problems
}

// Review takes a proposal through the gates, up to the first that it fails. The error is Measure's.
func Review(p Proposal) (*Verdict, error) {
	v := &Verdict{Proposal: p}
	v.read()
	if !v.pass(Structure, v.structure) || !v.pass(Novelty, v.novelty) || !v.pass(Range, v.inRange) || !v.pass(Integrity, v.integrity) {
		return v, nil
	}
	if p.Measure != nil {
		pairs, err := p.Measure(v.Strategy)
		if err != nil {
			return nil, err
		}
		v.Results = measure.Compare(pairs, measure.NewRand())
	}
	if v.pass(Replay, v.measured(v.replay)) && v.pass(Critic, v.critic) && v.pass(Categories, v.measured(v.categories)) {
		v.pass(Paired, v.measured(v.paired))
	}
	return v, nil
}

// Accepted reports whether no gate stopped the candidate.
func (v *Verdict) Accepted() bool {
	_, failed := Failure(v.Gates)
	return !failed
}

// Proven reports whether the candidate was accepted on a gain that chance does not explain.
func (v *Verdict) Proven() bool { return v.Accepted() && v.Gates[len(v.Gates)-1].Outcome == Passed }

// Record is the data of the event that logs the verdict.
func (v *Verdict) Record() event.Payload {
	review, motive := v.StrategyReview, strings.TrimSpace(v.Motive)
	review.Results = review.Results[:min(len(review.Results), 1+MaxCategories)]
	if !v.Accepted() {
		return &event.StrategyRejected{Candidate: v.Candidate, Motive: motive, Review: review}
	}
	review.Rollback = Document(v.InForce)
	return &event.StrategyChosen{Strategy: Document(v.Strategy), Motive: motive, Review: &review}
}

// gate returns an outcome and its grounds.
type gate func() (outcome, detail string)

func (v *Verdict) pass(name string, judge gate) bool {
	outcome, detail := judge()
	if outcome == Failed && slices.Contains(v.Waive, name) && slices.Contains(Waivable, name) {
		outcome = Waived
	}
	v.Gates = append(v.Gates, event.GateResult{Gate: name, Outcome: outcome, Detail: text.Clip(detail, maxDetailRunes)})
	return outcome != Failed
}

// read tells the two kinds of unsound candidate apart: a value out of range survives a lenient
// decoding, and whatever else Parse refuses is a fault of structure.
func (v *Verdict) read() {
	var err error
	if v.Strategy, err = strategy.Parse(v.Candidate); err != nil {
		v.Strategy = strategy.Default()
		_ = json.Unmarshal(v.Candidate, &v.Strategy) // Parse has named what does not fit.
		v.outside, _ = errors.AsType[strategy.Problems](v.Strategy.Validate())
		all, _ := errors.AsType[strategy.Problems](err)
		v.misshapen = slices.DeleteFunc(all, func(p *event.FieldError) bool {
			return slices.ContainsFunc(v.outside, func(o *event.FieldError) bool { return *o == *p })
		})
	}
	v.Changes = Changes(v.InForce, v.Strategy)
}

func (v *Verdict) structure() (string, string) {
	if len(v.misshapen) > 0 {
		return Failed, v.misshapen.Error()
	}
	return Passed, "every field is declared"
}

func (v *Verdict) novelty() (string, string) {
	if len(v.Changes) == 0 {
		return Failed, "it is the strategy in force"
	}
	id := ID(v.Strategy)
	// Only the last word on it counts, since the owner may have overruled an earlier one.
	e := v.History.last(func(e *Entry) bool { return e.ID == id && (e.Decision != Rejected || e.discredited()) })
	switch {
	case e == nil || !e.discredited():
		return Passed, "it has not been rejected or rolled back before"
	case e.Undone:
		return Failed, fmt.Sprintf("%s came into force on %s, and was rolled back", id, e.Time.Format(time.DateOnly))
	}
	failure, _ := Failure(e.Gates)
	return Failed, fmt.Sprintf("%s failed the %s gate on %s", id, failure.Gate, e.Time.Format(time.DateOnly))
}

func (v *Verdict) inRange() (string, string) {
	if len(v.outside) > 0 {
		return Failed, v.outside.Error()
	}
	return Passed, "every value is within its range"
}

var plainName = regexp.MustCompile(`^[\pL\pM\pN][\pL\pM\pN _.-]{0,63}$`)

// integrity guards the only free text of a strategy. Property names are written into facts, and
// so into what a language model reads.
func (v *Verdict) integrity() (string, string) {
	properties, claimed := v.Strategy.Graph.Properties, map[string]string{}
	for _, property := range slices.Sorted(maps.Keys(properties)) {
		for _, name := range append([]string{property}, properties[property].Synonyms...) {
			if !plainName.MatchString(name) {
				return Failed, fmt.Sprintf("the property name %q is not up to 64 letters, digits, spaces and _.-", name)
			}
			if other, taken := claimed[text.Fold(name)]; taken && other != property {
				return Failed, fmt.Sprintf("%q names both %s and %s", name, other, property)
			}
			claimed[text.Fold(name)] = property
		}
	}
	return Passed, "only plain names can reach a context"
}

func (v *Verdict) measured(judge func(all event.PairedResult) (string, string)) gate {
	return func() (string, string) {
		if len(v.Results) == 0 {
			return Skipped, "there are no labels to measure it on"
		}
		return judge(v.Results[0])
	}
}

func (v *Verdict) replay(all event.PairedResult) (string, string) {
	detail := fmt.Sprintf("it spoils %d of the %d labels that were right; the limit is %.0f%%", all.Broken, all.Right, 100*maxBroken)
	switch {
	case float64(all.Broken) <= maxBroken*float64(all.Right):
		return Passed, detail
	case all.Broken == 1 && all.After > all.Before:
		return Passed, detail + ", or one label if the mean rises"
	}
	return Failed, detail
}

// critic objects when every move that the candidate makes has a bad record.
func (v *Verdict) critic() (string, string) {
	record := v.History.Record()
	var against []string
	for _, c := range v.Changes {
		move := MoveOf(c)
		if t := record[move]; t.Failures-t.Successes >= strikes {
			against = append(against, fmt.Sprintf("%s has failed %d times in %d", move, t.Failures, t.Failures+t.Successes))
		}
	}
	switch len(against) {
	case 0:
		return Passed, "no changed field has a bad record"
	case len(v.Changes):
		return Failed, strings.Join(against, "; ")
	}
	return Passed, strings.Join(against, "; ") + ", but it makes other changes too"
}

func (v *Verdict) categories(event.PairedResult) (string, string) {
	for _, r := range v.Results[1:] {
		if r.High < 0 || r.Before-r.After > MaxFall {
			return Failed, fmt.Sprintf("%q falls from %.3f to %.3f", r.Category, r.Before, r.After)
		}
	}
	return Passed, "no category regresses"
}

func (v *Verdict) paired(all event.PairedResult) (string, string) {
	detail := fmt.Sprintf("%.3f to %.3f on %d labels, p = %.4f", all.Before, all.After, all.Labels, all.P)
	switch {
	case all.Changed < fewestChanged && all.After >= all.Before:
		return Skipped, fmt.Sprintf("it changes %d of %d labels, too few to test", all.Changed, all.Labels)
	case all.After > all.Before && all.P <= alpha:
		return Passed, detail
	}
	return Failed, detail + ": no gain beyond chance"
}

// Sound reports whether a strategy would pass the gates that need neither labels nor a history.
func Sound(s strategy.Strategy) bool {
	outcome, _ := (&Verdict{Strategy: s}).integrity()
	return outcome == Passed && s.Validate() == nil
}
