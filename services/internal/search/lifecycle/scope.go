package lifecycle

import (
	"regexp"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// maxNoticedBytes is the longest turn that is read for feedback. A longer one is pasted material.
const maxNoticedBytes = 1000

// clause matches where an instruction can begin.
const clause = `(?:^|[.,;:!—] *|\b(?:so|and|but|please) )`

var (
	// lasting outweighs passing: "from now on, send it on the day, like today".
	lasting = regexp.MustCompile(`\b(?:from now on|from today|as of today|going forward|in (?:the )?future,|ever again|never again|any ?more)|` +
		clause + `(?:always|never) |以后|今后|从今|永远`)
	passing = regexp.MustCompile(`\b(?:today|tonight|tomorrow|this (?:time|once|one|morning|afternoon|evening|week|weekend)|for now|right now|just now|yet|` +
		`(?:that|this) (?:e-?mail|message|text|order|booking|reply|draft|call|meeting))\b|今天|今晚|明天|这次|这回|暂时|先别|先不`)

	condition = regexp.MustCompile(`^(?:about|regarding|as for) ([^:,]{2,80})[:,]|^(?:when(?:ever)?|if|before|after|during|while) ([^,]{2,80}),|` +
		`\b(?:when(?:ever)?|if|while|during) ([^.,;!?]{2,80})[.!]?$|^(?:关于|如果|每当|当)([^,:，：]{2,40})[,:，：]|^([^,，]{2,40})(?:的时候|时)[,，]`)

	// corrective is how people put an assistant right, or lay down a rule for it.
	corrective = regexp.MustCompile(clause + `i(?: already| have|'ve)? (?:told|keep telling) you\b|\b(?:from now on|going forward)\b|` +
		`^(?:no, )?(?:that's|that is|you're|you are) (?:wrong|not right|not true|incorrect|mistaken)[.,;:!] *\S|^correction[:,]|` +
		clause + `(?:(?:only|always|never|don't(?: ever)?|do not) (?:remind|suggest|recommend|mention|offer|book|order|send|call|ask|tell|use|schedule|wake|include)|` +
		`stop (?:remind|suggest|recommend|mention|offer|send|call|ask|tell|us)ing)\b|` +
		`我(?:早就|已经|不是)?(?:说过|告诉过你|跟你说过)|你记错|只提醒|不要再|别再|(?:以后|今后)[,，]?(?:都|别|不要|不用|只|请|记得)`)
)

func plainly(said string) string {
	return strings.ReplaceAll(text.Fold(strings.TrimSpace(said)), "’", "'")
}

// ScopeOf reads how far an instruction reaches and, for a scenario, its condition.
func ScopeOf(said string) (scope, when string) {
	said = plainly(said)
	if passing.MatchString(said) && !lasting.MatchString(said) {
		return event.ThisTask, ""
	}
	if m := condition.FindStringSubmatch(said); m != nil {
		when = strings.Join(m[1:], "")
		if len(text.Terms(when)) > 0 {
			return event.Scenario, when
		}
	}
	return event.LongTerm, ""
}

// Scoped returns feedback with its scope filled in. Feedback on a memory lasts unless it says otherwise.
func Scoped(f event.Feedback) event.Feedback {
	switch {
	case f.Scope != "":
	case f.When != "":
		f.Scope = event.Scenario
	case f.Target != "":
		f.Scope = event.LongTerm
	default:
		f.Scope, f.When = ScopeOf(f.Text)
	}
	return f
}

// notice finds feedback in a person's turn.
func notice(e *model.Evidence) (Correction, bool) {
	turn := e.Data.(*event.DialogueTurn)
	if len(turn.Text) > maxNoticedBytes || byAssistant(e) {
		return Correction{}, false
	}
	for _, sentence := range text.Sentences(turn.Text) {
		said := plainly(sentence)
		// A rule within quotation marks is someone else's.
		if at := corrective.FindStringIndex(said); at != nil && !strings.HasSuffix(said, "?") && !strings.ContainsAny(said[:at[0]], `"“「`) {
			c := correctionOf(e, event.Feedback{Action: event.Correct, Text: turn.Text})
			c.Noticed = true
			return c, true
		}
	}
	return Correction{}, false
}

func byAssistant(turn *model.Evidence) bool {
	return graph.ByAssistant(turn, turn.Data.(*event.DialogueTurn).Speaker)
}

// assisted reports whether a conversation is with an assistant, who may not have answered yet.
// What people tell each other is no feedback.
func assisted(turns []*model.Evidence) bool {
	speakers := map[string]bool{}
	for _, e := range turns {
		if byAssistant(e) {
			return true
		}
		speakers[e.Data.(*event.DialogueTurn).Speaker] = true
	}
	return len(speakers) == 1
}
