package mention

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/weftlog/weft/services/internal/memory/text"
)

// maxRunBytes is room for the longest number, with every digit set apart.
const maxRunBytes = 128

var (
	// numberPattern is groups of digits with what people, and their phones, put between them.
	numberPattern = regexp.MustCompile(`\+?[ (]{0,2}\d+(?:(?:/|[ .()\p{Pd}\p{Cf}]{1,3})\d+)*`)
	// extensionPattern ends a number, and datePattern is what looks like one but is not.
	extensionPattern = regexp.MustCompile(`(?i)[ ,;]*(?:ext|x|#|转)[.= ]*\d{1,6}\s*$`)
	datePattern      = regexp.MustCompile(`^ ?(?:\d{4}[-./]\d\d[-./]\d\d|\d\d[-./]\d\d[-./]\d{4})(?: |$)`)
	digitsPattern    = regexp.MustCompile(`\d+`)
	emailPattern     = regexp.MustCompile(`[\pL\d][\pL\d._%+'-]*@[\pL\d-]+(?:\.[\pL\d-]+)+`)
	hanPattern       = regexp.MustCompile(`\p{Han}+`)
)

// numberOf reads a text that is nothing but a phone number.
func numberOf(written string) (text.Phone, bool) {
	written = extensionPattern.ReplaceAllString(strings.TrimPrefix(plainNumbers(written), "tel:"), "")
	found := numberPattern.FindString(written)
	if len(wordsOf(strings.Replace(written, found, "", 1))) > 0 {
		return text.Phone{}, false
	}
	return text.ReadPhone(strings.Join(digitsPattern.FindAllString(found, -1), ""), strings.HasPrefix(found, "+"))
}

// plainNumbers narrows wide digits and spaces, and drops the trunk code of "+44 (0)20".
func plainNumbers(s string) string { return strings.ReplaceAll(norm.NFKC.String(s), "(0)", " ") }

// compareNumbers is sure of numbers that differ at most by a country code that one of them leaves out.
func compareNumbers(a, b text.Phone) Level {
	short, long := a, b
	if len(short.Digits) > len(long.Digits) {
		short, long = long, short
	}
	prefix, ends := strings.CutSuffix(long.Digits, short.Digits)
	switch {
	case !ends:
		return None
	case prefix == "":
		return Sure
	case short.International && long.International:
		return None
	case short.Trunk && !short.International && prefix == "1":
		return None // North American numbers take no leading zero.
	case short.International:
		return Doubtful // An exit code, or a carrier's prefix.
	case len(strings.TrimRight(prefix, "0")) <= text.MaxCountryDigits && len(short.Digits) > text.MinPhoneDigits:
		return Sure
	}
	return Doubtful // Without its area code, it could be anyone's.
}

// byNumber finds the subject's numbers in a text, where other figures may stand right beside them.
func (s *Subject) byNumber(text string) Match {
	var best Match
	if len(s.numbers)+len(s.threads) == 0 {
		return best
	}
	text = plainNumbers(text)
	for _, span := range numberPattern.FindAllStringIndex(text, -1) {
		run := text[span[0]:span[1]]
		if datePattern.MatchString(run) {
			continue
		}
		found := s.numberAtStart(run)
		for i := 1; i < len(run) && run[0] != '+'; i++ {
			if isDigit(run[i]) && !isDigit(run[i-1]) {
				found = found.Or(s.numberAtStart(run[i:]).AtMostDoubtful("after other digits"))
			}
		}
		if span[0] > 0 && isDigit(run[0]) && inCode(text[span[0]-1]) {
			found = found.AtMostDoubtful("as part of a code")
		}
		best = best.Or(found)
	}
	return best
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func inCode(c byte) bool { return c == '_' || c >= 'A' && c <= 'Z' || c >= 'a' && c <= 'z' }

// numberAtStart tries ever more of a run's groups of digits.
func (s *Subject) numberAtStart(run string) Match {
	var best Match
	digits := ""
	run = run[:min(len(run), maxRunBytes)]
	for _, group := range digitsPattern.FindAllStringIndex(run, -1) {
		digits += run[group[0]:group[1]]
		found, ok := text.ReadPhone(digits, run[0] == '+')
		if !ok {
			continue
		}
		m := s.ownsNumber(found)
		if rest := run[group[1]:]; rest != "" && rest[0] != ' ' {
			m = m.AtMostDoubtful("more digits follow")
		}
		best = best.Or(m)
	}
	return best
}

func (s *Subject) ownsNumber(found text.Phone) Match {
	var best Match
	for _, n := range s.numbers {
		switch compareNumbers(n, found) {
		case Sure:
			return s.unlessShared(n.Digits, sure("has their number"))
		case Doubtful:
			best = doubtful("has a number that ends like theirs")
		}
	}
	if slices.ContainsFunc(s.threads, func(n text.Phone) bool { return compareNumbers(n, found) == Sure }) {
		return doubtful("has a number that no card has, but that a conversation with them is named after")
	}
	return best
}

// emailsIn lists a text's email addresses, each in the form that all its spellings share.
func emailsIn(text string) []string {
	if !strings.ContainsAny(text, "@＠") {
		return nil
	}
	// Chinese sets no space before an address.
	text = hanPattern.ReplaceAllString(strings.ToLower(norm.NFKC.String(text)), " ")
	emails := emailPattern.FindAllString(text, -1)
	for i, email := range emails {
		local, domain, _ := strings.Cut(email, "@")
		local, _, _ = strings.Cut(local, "+")
		if domain == "gmail.com" || domain == "googlemail.com" {
			local, domain = strings.ReplaceAll(local, ".", ""), "gmail.com"
		}
		emails[i] = local + "@" + domain
	}
	return emails
}

func (s *Subject) byEmail(text string) Match {
	for _, email := range emailsIn(text) {
		if s.emails[email] {
			return s.unlessShared(email, sure("has their email address"))
		}
	}
	return Match{}
}

// noteShared takes a name, number or email address of someone else's.
func (s *Subject) noteShared(written string) {
	for _, email := range emailsIn(written) {
		if s.emails[email] {
			s.shared[email] = true
		}
	}
	other, isNumber := numberOf(written)
	for _, n := range s.numbers {
		if isNumber && compareNumbers(n, other) == Sure {
			s.shared[n.Digits] = true
		}
	}
}

func (s *Subject) unlessShared(address string, m Match) Match {
	if s.shared[address] {
		return m.AtMostDoubtful("it is someone else's too")
	}
	return m
}
