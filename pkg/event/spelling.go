package event

import (
	"slices"
	"strings"
)

// maxWarnings bounds those of one event.
const maxWarnings = 4

// Misspelt warns of the keys of an event's data that are not known, but look like a known one that the data lacks.
// The data must be valid JSON.
func Misspelt(data []byte, known []string) (warnings []*FieldError) {
	if len(data) == 0 || data[0] != '{' {
		return nil
	}
	var unknown []string
	absent := slices.Clone(known)
	c := enter(data)
	for key, value := c.member(); value != nil; key, value = c.member() {
		if i := slices.Index(absent, string(key)); i >= 0 {
			absent = slices.Delete(absent, i, i+1)
		} else {
			unknown = append(unknown, string(key))
		}
	}
	for _, key := range unknown {
		i := slices.IndexFunc(absent, func(name string) bool { return Misspells(key, name) })
		if i >= 0 && len(warnings) < maxWarnings {
			warnings = append(warnings, refuse("", "is not known, and is ignored; is %q meant?", absent[i]).under(key).under("data"))
		}
	}
	return warnings
}

// Misspells reports whether a word is likelier a slip for a name than a word of its own. Short names leave little
// room, since "zone" and "tone" are both words; and a slip changes neither the first letter nor a digit.
func Misspells(word, name string) bool {
	const short, long, mostAdded = 6, 11, 4
	if word == name || word == "" || name == "" || word[0]|' ' != name[0]|' ' || max(len(word)-len(name), len(name)-len(word)) > mostAdded {
		return false
	}
	a, b := letters(word), letters(name)
	switch {
	case a == b:
		return true
	case strings.Map(keepDigit, a) != strings.Map(keepDigit, b), len(a) < 3, inOtherUnit(word, name):
		return false
	case len(b) <= short:
		return isSlip(a, b)
	case len(b) < long:
		return within(a, b, 1)
	}
	return within(a, b, 2)
}

// letters is a name without its case and separators.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func keepDigit(r rune) rune {
	if r < '0' || r > '9' {
		return -1
	}
	return r
}

// inOtherUnit tells distance_km from distance_m. Renaming it would make its number wrong.
func inOtherUnit(word, name string) bool {
	i := strings.LastIndexByte(name, '_') + 1
	return i > 0 && strings.HasPrefix(word, name[:i]) && slices.Contains(otherUnits, word[i:])
}

var otherUnits = strings.Fields("mm cm km mi ft yd mph kph kmh fps ms kj cal db")

// isSlip reports whether a word is a name with a letter dropped or doubled, two swapped, or a plural's s.
func isSlip(word, name string) bool {
	i := 0
	for i < min(len(word), len(name)) && word[i] == name[i] {
		i++
	}
	word, rest := word[i:], name[i:]
	dropped := rest != "" && word == rest[1:]
	doubled := i > 0 && word == name[i-1:]
	swapped := len(rest) > 1 && word == rest[1:2]+rest[:1]+rest[2:]
	return dropped || doubled || swapped || rest == "" && word == "s"
}

// within reports whether adding, dropping, changing or swapping n letters makes one word the other.
func within(a, b string, n int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || n == 0 {
		return len(a)+len(b) <= n
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return within(a[1:], b, n-1) || within(a, b[1:], n-1) || within(a[1:], b[1:], n-1) || swapped && within(a[2:], b[2:], n-1)
}
