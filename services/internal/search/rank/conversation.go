package rank

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// sittingGap is the silence that ends a sitting of a conversation.
const sittingGap = 2 * time.Hour

// ThreadOf names the conversation that an event is part of, or is empty.
func ThreadOf(e *model.Evidence) string {
	switch d := e.Data.(type) {
	case *event.DialogueTurn:
		return e.Source + " " + d.Conversation
	case *event.MessageText:
		return e.Source + " " + cmp.Or(d.Conversation, d.From, strings.Join(d.To, " "))
	}
	return ""
}

// neighbours are the turns around one in its sitting. asks says that the next answers it.
type neighbours struct {
	previous, next slot
	asks           bool
}

func (x *Index) cutSittings(thread []slot) {
	var last slot
	for _, s := range thread {
		e := &x.entries[s]
		e.sitting, e.sittingLength, e.assisted = s, 0, false
		x.neighbours[s] = neighbours{asks: e.asks}
		e.opens = last == 0 || e.Start.Sub(x.entries[last].Start) > sittingGap
		if !e.opens {
			e.sitting = x.entries[last].sitting
			x.neighbours[s].previous = last
			x.neighbours[last].next = s
		}
		first := &x.entries[e.sitting]
		first.sittingLength += e.length
		first.assisted = first.assisted || e.byAssistant
		last = s
	}
}

// manner is how something was said, whatever it is about.
type manner struct {
	speaker     string // Folded.
	byAssistant bool
	asks        bool // It has a question for the other side.
	onlyAsks    bool // It has nothing but questions.
	aboutSelf   bool // It has more of "I" than of "you".
	namesTime   bool
}

var (
	firstPerson  = text.WordSet("i i'm i've i'd i'll my me we we're we've our us")
	secondPerson = text.WordSet("you you're you've you'd you'll your")
	timeWords    = text.WordSet(`yesterday today tonight tomorrow ago last next recently since week weekend month year
		weeks months years monday tuesday wednesday thursday friday saturday sunday
		昨天 今天 明天 前天 昨晚 上周 下周 周末 去年 明年 个月`)
)

func mannerOf(e *model.Evidence) manner {
	turn, ok := e.Data.(*event.DialogueTurn)
	if !ok {
		return manner{}
	}
	said := text.Fold(turn.Text)
	m := manner{speaker: text.Fold(turn.Speaker), asks: strings.Contains(said, "?")}
	m.byAssistant = text.IsAssistant(m.speaker)
	m.onlyAsks = m.asks && !slices.ContainsFunc(text.Sentences(said), func(sentence string) bool { return !strings.HasSuffix(sentence, "?") })
	self := strings.Count(said, "我") - strings.Count(said, "你")
	for w := range text.Words(said) {
		switch {
		case firstPerson[w.Surface]:
			self++
		case secondPerson[w.Surface]:
			self--
		case timeWords[w.Surface]:
			m.namesTime = true
		}
	}
	m.aboutSelf = self > 0
	return m
}

// The shares of a turn's match that pass to those around it. An answer often lacks the words of
// its question, and the turn after next is the same speaker going on.
const (
	toAnswer, toNext, toSecondNext = 0.6, 0.3, 0.3
	toPrevious, toSecondPrevious   = 0.3, 0.15
)

func (x *Index) spread(s slot, value float32, add func(slot, float32)) {
	e := &x.neighbours[s]
	if e.next != 0 {
		share := float32(toNext)
		if e.asks {
			share = toAnswer
		}
		add(e.next, share*value)
		if second := x.neighbours[e.next].next; second != 0 {
			add(second, toSecondNext*value)
		}
	}
	if e.previous != 0 {
		add(e.previous, toPrevious*value)
		if second := x.neighbours[e.previous].previous; second != 0 {
			add(second, toSecondPrevious*value)
		}
	}
}

// speakers favours turns by whoever the question names first among those who speak.
func (s *search) speakers(signal signal) {
	places := map[string]int{}
	first := len(s.terms)
	placeOf := func(speaker string) int {
		place, known := places[speaker]
		if !known {
			place = len(s.terms)
			for _, term := range text.Terms(speaker) {
				if i := slices.Index(s.terms, term); i >= 0 {
					place = min(place, i)
				}
			}
			places[speaker], first = place, min(first, place)
		}
		return place
	}
	for _, i := range s.matched {
		if speaker := s.entries[i].speaker; speaker != "" {
			placeOf(speaker)
		}
	}
	for _, i := range s.matched {
		if speaker := s.entries[i].speaker; speaker != "" && places[speaker] < len(s.terms) {
			signal[i] = 0.7
			if places[speaker] == first {
				signal[i] = 1
			}
		}
	}
}

// substance is for turns, many of which are only a greeting or a nod. Other units count as middling.
func substance(e *entry) float32 {
	const middling = 15 // Terms.
	if e.speaker == "" {
		return 0.6
	}
	return float32(e.length) / float32(e.length+middling)
}

// informativeness favours turns that are likely to tell something: about the speaker, about a time, or first in
// their sitting.
func informativeness(e *entry) float32 {
	var value float32
	if e.aboutSelf {
		value += 0.4
	}
	if e.namesTime {
		value += 0.3
	}
	if e.speaker != "" && e.opens {
		value += 0.3
	}
	return value
}

func (s *search) when(e *entry) float32 {
	if s.asksWhen && e.namesTime {
		return 1
	}
	return 0
}

// assistant is the blanket penalty, which stored strategies may set.
func (s *search) assistant(signal signal) {
	for _, i := range s.matched {
		switch e := &s.entries[i]; {
		case s.asksAssistant || !s.entries[e.sitting].assisted:
		case e.byAssistant:
			signal[i] = 1
		default:
			signal[i] = 0.5
		}
	}
}
