package graph

import (
	"strings"
	"unicode"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

const (
	// household is the entity that stands for the household itself.
	household = "household"

	maxNameRunes = 80  // A longer name is cut.
	maxKeyBytes  = 200 // A longer name is keyed by its hash.
)

// keyOf is the form in which names are compared, and from which ids are made: folded, with
// hyphens for spaces. A handle is its own key.
func keyOf(name string) string {
	if isHandle(name) {
		return name
	}
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	key := strings.Join(strings.FieldsFunc(text.Fold(name), blank), "-")
	if len(key) > maxKeyBytes {
		return model.NewID("name", key)
	}
	return strings.TrimPrefix(key, "mailto:")
}

func isHandle(s string) bool {
	for i, c := range []byte(s) {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && (i == 0 || c != '-' && c != '_') {
			return false
		}
	}
	return s != "" && len(s) <= 64
}

// roleKey is the key of someone known only as a relative, such as mei/mother.
func roleKey(owner, relation string) string { return owner + "/" + relation }

// phoneDigits returns a phone number's digits without leading zeros, after a plus sign if it has a country
// code. It returns "" for anything else. It accepts fewer spellings than package mention does, because what
// it accepts merges entities.
func phoneDigits(s string) string {
	s = strings.TrimPrefix(strings.TrimSpace(s), "tel:")
	var digits []byte
	for _, r := range s {
		switch {
		case r >= '0' && r <= '9':
			digits = append(digits, byte(r))
		case !strings.ContainsRune("+-(). \u00a0\u2011\u202a\u202c", r):
			return ""
		}
	}

	phone, ok := text.ReadPhone(string(digits), false)
	switch {
	case !ok:
		return ""
	case strings.Contains(s, "+") || strings.HasPrefix(s, "00"):
		return "+" + phone.Digits
	}
	return phone.Digits
}

// phoneBook finds the international form of a national number, where only one fits.
type phoneBook map[string]string

func (b phoneBook) learn(phone string) {
	number := phoneDigits(phone)
	if !strings.HasPrefix(number, "+") {
		return
	}
	for country := 0; country <= text.MaxCountryDigits; country++ {
		national := number[1+country:]
		if other, seen := b[national]; seen && other != number {
			b[national] = ""
		} else {
			b[national] = number
		}
	}
}

// key is keyOf, except that all spellings of a phone number have one key.
func (b phoneBook) key(name string) string {
	number := phoneDigits(name)
	switch {
	case number == "":
		return keyOf(name)
	case b[number] != "":
		return b[number]
	}
	return number
}

// table maps each word after a colon to the word before it.
func table(lines ...string) map[string]string {
	t := map[string]string{}
	for _, line := range lines {
		value, keys, _ := strings.Cut(line, ":")
		for key := range strings.FieldsSeq(keys) {
			t[key] = value
		}
	}
	return t
}
