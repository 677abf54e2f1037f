package rank

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/dates"
)

// Query is one question.
type Query struct {
	Text string
	// At is the asker's now. Relative dates count from it, and it affects rank, but filters nothing.
	At time.Time
	// K is the most events to return; zero means DefaultK.
	K int
	// Asker is the handle of whoever "I" is. It may be empty.
	Asker  string
	Filter Filter

	// Vector is the question's, from the model that filled Vectors. Without both, recall is lexical.
	Vector  []float32
	Vectors Vectors
	// Reranker, if set, adds its judgement of the best units to their scores.
	Reranker Reranker

	// Budget is the context's size in tokens; zero means the strategy's.
	Budget int
	// Opening, if set, is a computed answer. The context begins with it, before the preamble, and it
	// counts as good evidence. One that the budget cannot hold is cut, and ends in "…".
	Opening string
	// Reserved sections open the context, in this order, before the current scene and the profile.
	Reserved []Section
	// Guide, if set, adds reserved sections that depend on the good evidence that was returned.
	Guide func(found []Unit) []Section
	// Retracted and Archived are the keys of units that are left out of the reply. An archived one
	// is let in by a question about its time.
	Retracted, Archived map[string]bool
	// Strategy, if set, is tried in place of the view's own.
	Strategy *strategy.Recall
	// Traced is how many candidates the trace follows; it is at least three times K.
	Traced int
}

// DefaultK is how many events a query returns unless it says.
const DefaultK = 10

// Filter narrows a search. An empty field lets everything through.
type Filter struct {
	// Person is a handle, or a speaker's name.
	Person string
	// Sources are whole sources, or families.
	Sources []string
	// Types are event types or granularities.
	Types []string
	// From and To are a half-open range that a unit must overlap.
	From, To time.Time
}

func (f *Filter) isEmpty() bool {
	return f.Person == "" && len(f.Sources)+len(f.Types) == 0 && f.From.IsZero() && f.To.IsZero()
}

// Vectors finds units by their vectors, which have unit length.
type Vectors interface {
	// Nearest returns the n best matches, best first. Keys that the index lacks are ignored.
	Nearest(v []float32, n int) []Match
	// Get returns the vector of each key, or nil for one that has none.
	Get(keys []string) [][]float32
}

// Match is a unit and its cosine to a vector.
type Match struct {
	Key        string
	Similarity float32
}

// Result is the answer to a query.
type Result struct {
	// Evidence is the best events, best first. A scene or fact made only of telemetry is represented by its
	// first event.
	Evidence []event.Ref `json:"-"`
	// Memories are the best scenes, episodes, days and facts, best first.
	Memories []Unit `json:"memories"`
	// Found is false when nothing matches the question's subject well. Evidence then holds weak matches, if any.
	Found bool `json:"found"`
	// Cut is present when the context shows only some of the good matches.
	Cut *Cut `json:"cut,omitempty"`
	// Photos is present when the question is about photos.
	Photos  *Photos `json:"photos,omitempty"`
	Context string  `json:"context"`
	Trace   Trace   `json:"trace"`
}

const (
	// maxTerms bounds the work of one question. Further words are ignored.
	maxTerms = 256
	// maxMatched is about how many units the later stages read.
	maxMatched = 4000
)

var (
	whenCue      = regexp.MustCompile(`^when\b|\bhow long\b|\b(?:what|which) (?:day|date|week|month|year)\b|什么时候|哪一?[天年]|多久`)
	assistantCue = regexp.MustCompile(`\b(?:did you|you (?:said|told|suggested|recommended|gave|mentioned)|assistant)\b|你(?:说|建议|推荐)|助手`)
	toldCue      = regexp.MustCompile(`\b(?:i|we)(?:'ve| have| had| ever)* (?:tell|told|ask(?:ed)?|(?:say|said|mention(?:ed)?) to) (?:you|(?:the|my|our) assistant)\b|` +
		`我们?(?:告诉|问)过?(?:你|助手)|我们?[跟和对](?:你|助手)[说讲提]`)
)

type tuning = strategy.Recall

// search is the state of one query.
type search struct {
	*Index
	Query
	tuning

	folded  string
	terms   []string // In the question's order.
	periods []dates.Period
	now     int64 // Wall-clock seconds.
	named   []mention
	subject subject
	// personTerms gives, for each term by which the question names a person, those of their name.
	personTerms map[string][]string

	asksWhen, asksAssistant, asksTold, asksPast, asksLatest bool

	allowed []bool
	// matched is the slots that the first stages found, to which the priors apply.
	matched []slot
	seeds   []slot
	score   signal
	stages  []stage
	signals []*signal

	alone, nearby *cover
	exchanges
	// apt holds the units that are good evidence whatever their words: by meaning, as photos, or as what is going on.
	apt          map[slot]bool
	photoMatches []slot
	// hasGood says that some unit is good evidence, whether or not there is a computed answer.
	hasGood bool

	coverage, similarity float32 // The best that any allowed unit has.
	own                  signal  // The match of each unit's own words and meaning.
	lexical              lexical
	result               Result
}

// signal has a value for every slot.
type signal []float32

type stage struct {
	name   string
	weight float32
	signal signal
}

// Recall answers a question.
func (x *Index) Recall(q Query) Result {
	s := x.newSearch(q)
	defer s.release()

	s.matchWords()
	s.matchSubject()
	s.run("subject", s.tuning.Subject, s.wholeSubject)
	s.matchMeaning()
	s.run("granularities", s.Granularities, s.granularities)
	s.run("dates", s.Dates, s.dates)
	s.run("entities", s.Entities, s.timelinesOfNamed)
	s.run("photos", s.Photos, s.photos)

	s.narrow()
	s.weighExchanges()
	s.runMatched("speaker", s.Speaker, s.speakers)
	if s.asksTold {
		s.run("told", s.Speaker, s.told)
	}
	s.runMatched("substance", s.Substance, s.asTurn(substance))
	s.runMatched("telling", s.Telling, s.asTurn(informativeness))
	s.runMatched("when", s.When, s.asTurn(s.when))
	s.runMatched("secondhand", -s.Secondhand, s.secondhand)
	s.runMatched("assistant", -s.Assistant, s.assistant)

	s.seeds = s.best(s.score, s.Seeds)
	s.run("feedback", s.Feedback, s.feedback)
	s.runMatched("occasion", s.Occasion, s.occasion)
	s.run("links", s.Links, s.pageRank)
	s.run("present", s.Present, s.present)
	s.rerank()
	if s.NewestWins {
		s.run("newest_wins", 1, s.newestWins)
	}
	if s.NewestWins && s.asksLatest {
		s.run("latest", 1, s.latest)
	}

	s.choose()
	s.assemble()
	return s.result
}

func (x *Index) newSearch(q Query) *search {
	s := &search{Index: x, Query: q, tuning: x.setting.Strategy.Recall, folded: text.Fold(q.Text)}
	if q.Strategy != nil {
		s.tuning = *q.Strategy
	}
	s.K, s.Budget = cmp.Or(q.K, DefaultK), cmp.Or(q.Budget, s.BudgetTokens)
	s.At, _ = x.clocks.Local(q.At, q.Asker)
	s.now = dates.Wall(s.At).Unix()
	s.asksWhen = whenCue.MatchString(s.folded)
	s.asksTold = toldCue.MatchString(s.folded)
	s.asksAssistant = s.asksTold || assistantCue.MatchString(s.folded)
	s.asksPast = pastCue.MatchString(s.folded)

	rest := s.folded
	if s.Dates > 0 {
		s.periods, rest = dates.Read(s.folded, s.At)
	}
	s.asksLatest = latestCue.MatchString(strings.ReplaceAll(rest, "last name", ""))
	rest = toldCue.ReplaceAllString(rest, " ")
	s.addTerms(termsOf(rest))
	s.findEntities(rest)
	s.readSubject(rest)
	s.apt = map[slot]bool{}

	s.score, s.own = s.newSignal(), s.newSignal()
	s.allow()
	return s
}

// allow lets in the live units that pass the filter and are not shelved.
func (s *search) allow() {
	s.allowed = slices.Clone(s.isLive)
	if !s.Filter.isEmpty() {
		for i, live := range s.isLive {
			if live && !s.passes(&s.entries[i]) {
				s.allowed[i] = false
				s.result.Trace.Filtered++
			}
		}
	}
	for _, shelf := range []map[string]bool{s.Archived, s.Retracted} {
		for key := range shelf {
			i := s.slots[key]
			if s.allowed[i] && s.shelved(&s.entries[i]) {
				s.allowed[i] = false
				s.result.Trace.Shelved++
			}
		}
	}
}

// narrow keeps the later stages to the units that have a chance. Nearly every unit matches a little.
func (s *search) narrow() {
	const shareOfBest = 0.25
	floor := floorOfBest(s.score, shareOfBest, maxMatched)
	for i, score := range s.score {
		if score > floor {
			s.matched = append(s.matched, slot(i))
		}
	}
}

func (s *search) addTerms(terms []string) {
	for _, term := range terms {
		if len(s.terms) < maxTerms && !slices.Contains(s.terms, term) {
			s.terms = append(s.terms, term)
		}
	}
}

func (s *search) shelved(e *entry) bool {
	if e.evidence != nil || !s.Archived[e.Key] {
		return s.Retracted[e.Key]
	}
	named := slices.ContainsFunc(s.periods, func(p dates.Period) bool { return closeness(e.from, e.to, p) == 1 })
	ranged := !s.Filter.From.IsZero() || !s.Filter.To.IsZero()
	return s.Retracted[e.Key] || !named && !ranged && (e.Granularity != Fact || !s.asksPast)
}

func (s *search) passes(e *entry) bool {
	f := &s.Filter
	if f.Person != "" && !slices.Contains(e.People, f.Person) && (e.speaker == "" || e.speaker != text.Fold(f.Person)) {
		return false
	}
	if len(f.Types) > 0 && !slices.Contains(f.Types, string(e.Granularity)) && (e.evidence == nil || !slices.Contains(f.Types, e.Kind)) {
		return false
	}
	if !f.To.IsZero() && !e.Start.Before(f.To) {
		return false
	}
	if !f.From.IsZero() && e.Start.Before(f.From) && !e.End.IsZero() && !e.End.After(f.From) {
		return false
	}
	return len(f.Sources) == 0 || slices.ContainsFunc(sourcesOf(e), func(source string) bool {
		family, _, _ := strings.Cut(source, "/")
		return slices.Contains(f.Sources, source) || slices.Contains(f.Sources, family)
	})
}

// spareSignals are reused, since a question takes dozens and a large memory's are megabytes in all.
var spareSignals = sync.Pool{New: func() any { return new(signal) }}

// newSignal is valid until release.
func (s *search) newSignal() signal {
	spare := spareSignals.Get().(*signal)
	*spare = append((*spare)[:0], make(signal, len(s.entries))...)
	s.signals = append(s.signals, spare)
	return *spare
}

func (s *search) release() {
	for _, spare := range s.signals {
		spareSignals.Put(spare)
	}
}

// run adds a stage to the score, unless it is off.
func (s *search) run(name string, weight float64, fill func(signal)) {
	if weight != 0 {
		signal := s.newSignal()
		fill(signal)
		s.addStage(name, weight, signal)
	}
}

func (s *search) addStage(name string, weight float64, signal signal) {
	if weight == 0 {
		return
	}
	touched := 0
	score, allowed := s.score[:len(signal)], s.allowed[:len(signal)]
	for i, value := range signal {
		if value != 0 && allowed[i] {
			score[i] += float32(weight) * value
			touched++
		}
	}
	s.traceStage(name, weight, signal, touched)
}

// runMatched is run for a stage that gives a value only to the matched units.
func (s *search) runMatched(name string, weight float64, fill func(signal)) {
	if weight == 0 {
		return
	}
	signal, touched := s.newSignal(), 0
	fill(signal)
	for _, i := range s.matched {
		if signal[i] != 0 {
			s.score[i] += float32(weight) * signal[i]
			touched++
		}
	}
	s.traceStage(name, weight, signal, touched)
}

func (s *search) traceStage(name string, weight float64, signal signal, touched int) {
	s.stages = append(s.stages, stage{name, float32(weight), signal})
	s.result.Trace.Stages = append(s.result.Trace.Stages, Stage{name, weight, touched})
}

// normalise scales a signal so that the best allowed unit has 1.
func (s *search) normalise(signal signal) signal {
	var most float32
	for i, value := range signal {
		if value > most && s.allowed[i] {
			most = value
		}
	}
	if most == 0 {
		return signal
	}
	for i, value := range signal {
		if value != 0 {
			signal[i] = value / most
		}
	}
	return signal
}
