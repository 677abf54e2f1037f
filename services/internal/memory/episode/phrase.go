package episode

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

func partOfDay(hour int) string {
	switch {
	case hour < 4:
		return "night"
	case hour < 12:
		return "morning"
	case hour < 17:
		return "afternoon"
	}
	return "evening"
}

// sentence ends s with a full stop, unless it has an ending.
func sentence(s string) string {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s, `"”`))
	if s == "" || strings.ContainsRune(".!?。！？", last) || strings.HasSuffix(s, "…") {
		return s
	}
	return s + "."
}

// prose lists phrases as "a, b and c".
func prose(phrases []string) string {
	if len(phrases) < 2 {
		return strings.Join(phrases, "")
	}
	return strings.Join(phrases[:len(phrases)-1], ", ") + " and " + phrases[len(phrases)-1]
}

// tally adds up weights by name, whatever its case, and remembers the order of first mention.
type tally []tallied

type tallied struct {
	name   string
	weight float64
}

// maxTallied bounds a tally, which is searched in order. Later names are left out.
const maxTallied = 64

func (t *tally) add(name string, weight float64) {
	if at := slices.IndexFunc(*t, func(e tallied) bool { return strings.EqualFold(e.name, name) }); at >= 0 {
		(*t)[at].weight += weight
	} else if name != "" && len(*t) < maxTallied {
		if *t == nil {
			*t = make(tally, 0, 8)
		}
		*t = append(*t, tallied{name, weight})
	}
}

// top returns the n heaviest names, heaviest first.
func (t tally) top(n int) []string {
	slices.SortStableFunc(t, func(a, b tallied) int { return cmp.Compare(b.weight, a.weight) })
	t = t[:min(n, len(t))]
	names := slices.Grow([]string(nil), len(t))
	for _, e := range t {
		names = append(names, e.name)
	}
	return names
}
