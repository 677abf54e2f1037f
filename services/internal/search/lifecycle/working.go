package lifecycle

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/rank"
)

const (
	// Working memory has this many of the latest turns, and of the latest open loops.
	maxTurns, maxLoops = 8, 8
	// maxSitting is how far back in a conversation open loops are looked for, in turns.
	maxSitting   = 200
	maxTurnRunes = 300
)

var (
	promise = regexp.MustCompile(`\b(?:i'll|i will|let me|remind me to|(?:i|we) (?:still )?(?:need|have) to)\b|我会|我来|提醒我`)
	kept    = regexp.MustCompile(`\b(?:done|booked|sent|added|ordered|finished|found|set|scheduled|paid|cancell?ed|never mind|here (?:is|are))\b|已经|好了|算了`)
)

// Working is a conversation's working memory. It is empty once the conversation has closed.
type Working struct {
	Conversation string `json:"conversation"`
	// Closes is when it closes if nothing more is said.
	Closes time.Time `json:"closes,omitzero"`
	Turns  []Remark  `json:"turns"`
	Loops  []Remark  `json:"loops"`
}

// Remark is a turn or, with a kind, the part of it that opens a loop.
type Remark struct {
	event.Ref
	Time    time.Time `json:"time"`
	Speaker string    `json:"speaker"`
	Text    string    `json:"text"`
	// Kind is question (unanswered), promise (unkept) or instruction (for this task only).
	Kind string `json:"kind,omitempty"`
}

func remarkOf(e *model.Evidence, kind, said string) Remark {
	return Remark{e.Ref, e.Time, e.Data.(*event.DialogueTurn).Speaker, text.Clip(said, maxTurnRunes), kind}
}

func (m *Memory) talkGap() time.Duration {
	return time.Duration(m.Setting.Strategy.Fusion.TalkGapMinutes * float64(time.Minute))
}

// sitting returns the turns of a conversation since it last closed, up to a time.
func (m *Memory) sitting(conversation string, at time.Time) []*model.Evidence {
	turns := m.talks[conversation]
	end := len(turns)
	for end > 0 && turns[end-1].Time.After(at) {
		end--
	}
	start := end
	for ; start > 0 && end-start < maxSitting && at.Sub(turns[start-1].Time) <= m.talkGap(); start-- {
		at = turns[start-1].Time
	}
	return slices.DeleteFunc(slices.Clone(turns[start:end]), func(e *model.Evidence) bool { return m.Retracted(e.Ref) })
}

// Working returns a conversation's working memory at a time.
func (m *Memory) Working(conversation string, at time.Time) Working {
	w := Working{Conversation: conversation, Turns: []Remark{}, Loops: []Remark{}}
	turns := m.sitting(conversation, at)
	for i, e := range turns {
		if i >= len(turns)-maxTurns {
			w.Turns = append(w.Turns, remarkOf(e, "", text.Body(e)))
		}
		w.Loops = append(slices.DeleteFunc(w.Loops, func(loop Remark) bool { return closes(e, loop) }), m.loopsIn(e)...)
		w.Closes = e.Time.Add(m.talkGap())
	}
	w.Loops = w.Loops[max(len(w.Loops)-maxLoops, 0):]
	return w
}

func (m *Memory) loopsIn(e *model.Evidence) (loops []Remark) {
	if c, ok := m.noticed[e.Ref]; ok && c.Scope == event.ThisTask {
		return []Remark{remarkOf(e, "instruction", c.Text)}
	}
	for _, sentence := range text.Sentences(text.Body(e)) {
		if said := plainly(sentence); strings.HasSuffix(said, "?") || strings.HasSuffix(said, "？") {
			loops = append(loops, remarkOf(e, "question", sentence))
		} else if promise.MatchString(said) && !lasting.MatchString(said) {
			loops = append(loops, remarkOf(e, "promise", sentence))
		}
	}
	return loops
}

// closes reports whether a turn answers a question, or says that a promise was kept.
func closes(e *model.Evidence, loop Remark) bool {
	turn := e.Data.(*event.DialogueTurn)
	said := plainly(turn.Text)
	switch loop.Kind {
	case "question":
		return turn.Speaker != loop.Speaker && !strings.HasSuffix(said, "?")
	case "promise":
		return kept.MatchString(said) && share(loop.Text, termsOf(said)) > 0
	}
	return false
}

func (m *Memory) workingSections(conversation string, at time.Time) []rank.Section {
	w := m.Working(conversation, at)
	loops, turns := rank.Section{Title: "Open loops", Essential: true}, rank.Section{Title: "This conversation, latest first"}
	stamp := func(r Remark) string { return rank.Stamp(m.Clocks().OfEvent(m.evidence[r.Ref])) }
	for _, r := range w.Loops {
		loops.Lines = append(loops.Lines, rank.Line{Cite: r.Kind + " " + r.String(), About: stamp(r), Text: r.Speaker + ": " + r.Text})
	}
	for _, r := range slices.Backward(w.Turns) {
		turns.Lines = append(turns.Lines, rank.Line{Cite: rank.EventKey(r.Ref), About: stamp(r), Text: r.Speaker + ": " + r.Text})
	}
	return []rank.Section{loops, turns}
}
