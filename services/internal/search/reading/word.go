package reading

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
)

var (
	onWords      = text.WordSet("on open opened opening closing true detected wet occupied playing paused running heat cool charging")
	offWords     = text.WordSet("off closed shut false clear dry idle standby stopped")
	generalWords = text.WordSet("on off open opened closed shut true false")
	binaryWords  = text.WordSet("detected wet occupied running charging clear dry stopped")
	unknownWords = text.WordSet("unavailable unknown none")
	openingKinds = text.WordSet("door garage_door garage window opening gate")
)

// Word is a value of a state that is no number, as a word.
type Word string

// WordOf is "" for a value that says only that the device is unavailable.
func WordOf(s *event.State, value any) Word {
	var word string
	switch v := value.(type) {
	case bool:
		word = map[bool]string{true: "on", false: "off"}[v]
	case string:
		word = v
	}
	on, off := strings.EqualFold(word, "on"), strings.EqualFold(word, "off")
	opens := openingKinds[s.Kind] || strings.HasSuffix(s.Entity, "Open") || s.Kind == "" && slices.Contains(text.Terms(s.Name), "door")
	switch {
	case unknownWords[strings.ToLower(word)]:
		return ""
	case !on && !off:
		return Word(word)
	case strings.HasSuffix(s.Entity, "IsLocked"):
		return either(on, "locked", "unlocked")
	case s.Kind == "lock":
		return either(on, "unlocked", "locked")
	case opens:
		return either(on, "open", "closed")
	}
	return either(on, "on", "off")
}

func either(first bool, a, b Word) Word {
	if first {
		return a
	}
	return b
}

// Switched says whether the word is a kind of on, if it is a kind of on or off.
func (s Word) Switched() (on, ok bool) {
	word := strings.ToLower(string(s))
	return onWords[word], onWords[word] || offWords[word]
}

// Value is a boolean for a kind of on or off, and otherwise the word.
func (s Word) Value() any {
	if on, ok := s.Switched(); ok {
		return on
	}
	return string(s)
}

// Is reports whether the word is what a query's state means.
func (s Word) Is(wanted Word) bool {
	on, ok := s.Switched()
	wantedOn, wantedOK := wanted.Switched()
	// A player that is paused is not playing, but a sensor that says only on or off has no other word for "detected".
	general := generalWords[strings.ToLower(string(wanted))] || generalWords[string(s)] && binaryWords[strings.ToLower(string(wanted))]
	return strings.EqualFold(string(s), string(wanted)) || general && ok && wantedOK && on == wantedOn
}

// Comparable reports whether the word says anything of a wanted one: a door that is open may or may not be locked.
func (s Word) Comparable(wanted Word) bool {
	_, switches := s.Switched()
	_, wantsSwitch := wanted.Switched()
	locks := func(word Word) bool { return strings.HasSuffix(strings.ToLower(string(word)), "locked") }
	return switches == wantsSwitch && locks(s) == locks(wanted)
}

// IsPlain reports whether Weft knows the word, so that a sentence need not quote it.
func (s Word) IsPlain() bool {
	return onWords[string(s)] || offWords[string(s)] || strings.HasSuffix(string(s), "locked")
}
