package lifecycle

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// situation is what a question is about: its own words, and the good evidence that it found.
type situation struct {
	asked, found map[string]bool // Terms.
	units        []rank.Unit
	wantsAdvice  bool
}

var (
	// aboutManner is how an instruction speaks of the way to answer, whatever the question.
	aboutManner = regexp.MustCompile(`\b(?:answers?|answering|repl(?:y|ies)|respond|responses?|explain|explanations?|(?:talk|speak|write) (?:to me|in|like)|` +
		`(?:call|address) me|refer to me|brief(?:ly)?|concise(?:ly)?|verbose|wordy|keep (?:it|things)|to the point|in detail|(?:be|more|less|so|too) (?:in)?formal|` +
		`polite(?:ly)?|tone|emojis?|jokes?|jargon|apologi[sz]\w+|swear\w*|bullets?|markdown|language|spelling|sources|` +
		`units|metric|imperial|celsius|fahrenheit|kilomet(?:re|er)s|miles|\d\d-hour|date format)\b|` +
		`回答|回复|简[短洁]|啰嗦|语气|称呼|叫我|表情|[用说讲][中英]文|公制|摄氏`)
	// aboutAdvice is how an instruction limits what is proposed. "Never suggest meat" shares no word
	// with "what should we have for dinner?"
	aboutAdvice = regexp.MustCompile(`\b(?:suggest|recommend|offer|propose|book|order|schedule)\w*|推荐|建议|预订|安排`)
	asksAdvice  = regexp.MustCompile(`\b(?:should|shall|could|suggest\w*|recommend\w*|ideas?|advi[cs]e|book|order|schedule|plan|find (?:me|us|a)|(?:what|where) to|what's for)\b|` +
		`推荐|建议|应该|预?订|安排|什么好|哪里好`)
)

func situationOf(question string, found []rank.Unit) situation {
	s := situation{termsOf(question), map[string]bool{}, found, asksAdvice.MatchString(plainly(question))}
	for _, u := range found {
		for _, term := range text.Terms(u.Text) {
			s.found[term] = true
		}
	}
	return s
}

func termsOf(said string) map[string]bool { return setOf(text.Terms(said)) }

func setOf(terms []string) map[string]bool {
	set := map[string]bool{}
	for _, term := range terms {
		set[term] = true
	}
	return set
}

// share is the part of a text's terms that are in any of the sets.
func share(said string, sets ...map[string]bool) float64 { return shareOf(termsOf(said), sets...) }

func shareOf(terms map[string]bool, sets ...map[string]bool) float64 {
	shared := 0
	for term := range terms {
		if slices.ContainsFunc(sets, func(set map[string]bool) bool { return set[term] }) {
			shared++
		}
	}
	return float64(shared) / float64(max(len(terms), 1))
}

// relevance is positive if a correction applies. It goes by subjects: a name or a filler in common is not enough.
func (m *Memory) relevance(c *Correction, s situation) float64 {
	const enoughOfCondition, enoughInEvidence = 0.5, 0.3
	if c.Scope == event.Scenario {
		if met := shareOf(setOf(m.Subject(c.When)), s.asked, s.found); met >= enoughOfCondition {
			return 1 + met
		}
		return 0
	}
	if slices.ContainsFunc(s.units, func(u rank.Unit) bool { return m.concerns(c, u.Key) }) {
		return 2
	}
	subject := without(setOf(m.Subject(c.Summary)), qualityTerms)
	if !s.wantsAdvice {
		subject = without(subject, timeTerms)
	}
	asked, found := shareOf(subject, s.asked), shareOf(subject, s.found)
	if asked == 0 && found < enoughInEvidence {
		return 0
	}
	return asked + found/2
}

// qualityTerms describe a thing and do not name it. A blue bag has no bearing on a blue car.
var qualityTerms = termsOf(`red yellow green blue purple pink brown black white grey gray dark
	big large small little tall short heavy cheap expensive wrong
	红色 黄色 绿色 蓝色 紫色 粉色 棕色 黑色 白色 灰色`)

// timeTerms name times. What holds of Fridays bears on plans for one, but not on everything that happened on one.
var timeTerms = termsOf(`monday tuesday wednesday thursday friday saturday sunday weekday weekend
	january february march april june july august september october november december
	today tonight tomorrow yesterday morning afternoon evening night
	周一 周二 周三 周四 周五 周六 周日 周末 星期一 星期二 星期三 星期四 星期五 星期六 星期日 星期天
	今天 明天 昨天 早上 上午 中午 下午 晚上`)

// without drops some terms from a subject, unless it has nothing else.
func without(subject, dropped map[string]bool) map[string]bool {
	rest := maps.Clone(subject)
	maps.DeleteFunc(rest, func(term string, _ bool) bool { return dropped[term] })
	if len(rest) == 0 {
		return subject
	}
	return rest
}

// isGeneral reports whether a lasting instruction bears on a question with which it shares no subject.
func isGeneral(c *Correction, s situation) bool {
	said := plainly(c.Summary)
	return c.Scope == event.LongTerm && c.Target == "" && (aboutManner.MatchString(said) || s.wantsAdvice && aboutAdvice.MatchString(said))
}

// concerns reports whether a correction was said in a unit, or is about it.
func (m *Memory) concerns(c *Correction, unit string) bool {
	if unit == rank.EventKey(c.Ref) || slices.ContainsFunc(c.Anchors, func(a event.Anchor) bool { return unit == rank.EventKey(a.Ref) }) {
		return true
	}
	class, id, _ := strings.Cut(unit, " ")
	output := m.outputs[memory.Key{Class: memory.Class(class), ID: id}]
	if fact, ok := output.(*event.Fact); ok {
		return fact.Entity == c.Entity && fact.Property == c.Property
	}
	holding := memory.HoldingOf(output)
	return holding != nil && slices.ContainsFunc(c.Anchors, holding.Holds)
}
