package mention

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	// A number with fewer digits is an extension or a short code, which identifies nobody.
	minDigits, maxDigits = 7, 17
	maxCountryDigits     = 3
	// maxRunBytes is room for the longest number, with every digit set apart.
	maxRunBytes = 128
)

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

// number is a phone number's digits, without a trunk or an exit code.
type number struct {
	digits string
	// international says that the digits begin with a country code.
	international bool
	// trunk says that it was written with a leading zero.
	trunk bool
}

// numberOf reads a text that is nothing but a phone number.
func numberOf(written string) (number, bool) {
	written = extensionPattern.ReplaceAllString(strings.TrimPrefix(plainNumbers(written), "tel:"), "")
	found := numberPattern.FindString(written)
	if len(wordsOf(strings.Replace(written, found, "", 1))) > 0 {
		return number{}, false
	}
	return readNumber(strings.Join(digitsPattern.FindAllString(found, -1), ""), strings.HasPrefix(found, "+"))
}

// plainNumbers narrows wide digits and spaces, and drops the trunk code of "+44 (0)20".
func plainNumbers(s string) string { return strings.ReplaceAll(norm.NFKC.String(s), "(0)", " ") }

func readNumber(digits string, plus bool) (number, bool) {
	n := number{strings.TrimLeft(digits, "0"), plus || strings.HasPrefix(digits, "00"), strings.HasPrefix(digits, "0")}
	return n, len(n.digits) >= minDigits && len(n.digits) <= maxDigits
}

// compare is sure of numbers that differ at most by a country code that one of them leaves out.
func (n number) compare(other number) Level {
	short, long := n, other
	if len(short.digits) > len(long.digits) {
		short, long = long, short
	}
	prefix, ends := strings.CutSuffix(long.digits, short.digits)
	switch {
	case !ends:
		return None
	case prefix == "":
		return Sure
	case short.international && long.international:
		return None
	case short.trunk && !short.international && prefix == "1":
		return None // North American numbers take no leading zero.
	case short.international:
		return Doubtful // An exit code, or a carrier's prefix.
	case len(strings.TrimRight(prefix, "0")) <= maxCountryDigits && len(short.digits) > minDigits:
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
		found, ok := readNumber(digits, run[0] == '+')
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

func (s *Subject) ownsNumber(found number) Match {
	var best Match
	for _, n := range s.numbers {
		switch n.compare(found) {
		case Sure:
			return s.unlessShared(n.digits, sure("has their number"))
		case Doubtful:
			best = doubtful("has a number that ends like theirs")
		}
	}
	if slices.ContainsFunc(s.threads, func(n number) bool { return n.compare(found) == Sure }) {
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
		if isNumber && n.compare(other) == Sure {
			s.shared[n.digits] = true
		}
	}
}

func (s *Subject) unlessShared(address string, m Match) Match {
	if s.shared[address] {
		return m.AtMostDoubtful("it is someone else's too")
	}
	return m
}
