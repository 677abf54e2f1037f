package mention

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	// A number with fewer digits is an extension or a short code, which identifies nobody.
	minDigits, maxDigits = 7, 17
	maxCountryDigits     = 3
)

var (
	// numberPattern is groups of digits with what people, and their phones, put between them.
	numberPattern = regexp.MustCompile(`\+?[ (]{0,2}\d+(?:[ ./()\p{Pd}\p{Cf}]{1,3}\d+)*`)
	digitsPattern = regexp.MustCompile(`\d+`)
	emailPattern  = regexp.MustCompile(`[\pL\d][\pL\d._%+-]*@[\pL\d-]+(?:\.[\pL\d-]+)+`)
	hanPattern    = regexp.MustCompile(`\p{Han}+`)
)

// number is a phone number's digits, without a trunk or an exit code.
type number struct {
	digits string
	// international says that the digits begin with a country code.
	international bool
}

// numberOf reads a text that is nothing but a phone number.
func numberOf(written string) (number, bool) {
	written = strings.TrimPrefix(plainNumbers(written), "tel:")
	found := numberPattern.FindString(written)
	if len(wordsOf(strings.Replace(written, found, "", 1))) > 0 {
		return number{}, false
	}
	return readNumber(strings.Join(digitsPattern.FindAllString(found, -1), ""), strings.HasPrefix(found, "+"))
}

// plainNumbers narrows wide digits and spaces, and drops the trunk code of "+44 (0)20".
func plainNumbers(s string) string { return strings.ReplaceAll(norm.NFKC.String(s), "(0)", " ") }

func readNumber(digits string, plus bool) (number, bool) {
	n := number{strings.TrimLeft(digits, "0"), plus || strings.HasPrefix(digits, "00")}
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
	if len(s.numbers) == 0 {
		return best
	}
	for _, run := range numberPattern.FindAllString(plainNumbers(text), -1) {
		groups := digitsPattern.FindAllString(run, -1)
		plus := strings.HasPrefix(run, "+")
		best = best.Or(s.numberAtStart(groups, plus))
		for i := 1; i < len(groups) && !plus; i++ {
			best = best.Or(s.numberAtStart(groups[i:], false).atMostDoubtful("after other digits"))
		}
	}
	return best
}

func (s *Subject) numberAtStart(groups []string, plus bool) Match {
	var best Match
	digits := ""
	for _, group := range groups {
		digits += group
		if len(digits) > maxDigits+len("00") {
			break
		}
		found, ok := readNumber(digits, plus)
		if !ok {
			continue
		}
		for _, n := range s.numbers {
			switch n.compare(found) {
			case Sure:
				return sure("has their number")
			case Doubtful:
				best = doubtful("has a number that ends like theirs")
			}
		}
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
			return sure("has their email address")
		}
	}
	return Match{}
}
