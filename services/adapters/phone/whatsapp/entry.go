package whatsapp

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/weftlog/weft/services/adapters/scan"
)

// entry is a line that starts with a time, and the lines that continue it.
type entry struct {
	line         int
	stamp        string
	unknownWords string // Beside the time.
	author, text string // A notice has no author.
}

const (
	datePattern  = `(\p{Nd}{1,4}\p{Cf}?[-./]\p{Zs}?\p{Nd}{1,2}\p{Cf}?[-./]\p{Zs}?\p{Nd}{1,4})`
	clockPattern = `(\p{Nd}{1,2}(?:[:.]| ?h ?)\p{Nd}{2}(?:[:.]\p{Nd}{2})?)`
	stampPattern = datePattern + `([^\p{Nd}\[\]:]{1,16}?)` + clockPattern + `([^\p{Nd}\[\]:–-]{0,20}?)`
)

var (
	// iOS writes "[time] ", Android "time - ", and early versions "time: ".
	styles = []*regexp.Regexp{
		regexp.MustCompile(`^\p{Cf}*\[\p{Cf}*` + stampPattern + `\]\p{Zs}?`),
		regexp.MustCompile(`^\p{Cf}*` + stampPattern + `(?:\p{Zs}[-–](?:\p{Zs}|$)|: )`),
	}
	// A line that starts like a message but is not one, such as one whose time was cut.
	nearMiss = regexp.MustCompile(`^\p{Cf}*\[?` + datePattern + `,? [^\n]{0,14}(?: - |\] )[^:]{1,40}: `)

	afterName  = regexp.MustCompile(`:(?:\p{Zs}|.?$)`)
	clockMarks = strings.NewReplacer(".", ":", "h", ":", " ", "")
	halfDay    = regexp.MustCompile(`(?:^| )(` + scan.HalfDay + `)(?: |$)`)
	fillers    = regexp.MustCompile(`(?:^| )(?:klo|kl|à|a las?|at|um|às|uhr|h|alle|om|godz|r|г|ч|น|в)\.?(?: |$)|[ .,،]`)
)

// split finds the entries. The first decides the style, so that a chat that was pasted into a
// message in the other one stays part of that message.
func split(text string, damaged scan.Damage) []entry {
	var entries []entry
	var lines []string // Of the last entry, until it ends.
	finish := func() {
		if len(lines) > 0 {
			entries[len(entries)-1].text = strings.TrimRight(strings.Join(lines, "\n"), "\n")
		}
		lines = nil
	}

	allowed, number := styles, 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		line = strings.TrimRight(line, " \t")
		style, m := match(allowed, line)
		switch {
		case m != nil:
			finish()
			allowed = []*regexp.Regexp{style}
			e := newEntry(number, m)
			e.author, line = splitAuthor(line[len(m[0]):])
			entries = append(entries, e)
			lines = []string{line}
		case nearMiss.MatchString(line) && !anyMatch(line):
			finish()
			damaged(number, errors.New("a message whose time cannot be read: "+scan.Quote(line)))
		case lines != nil:
			lines = append(lines, line)
		case strings.TrimSpace(line) != "":
			damaged(number, errors.New("text that belongs to no message: "+scan.Quote(line)))
		}
	}
	finish()
	return entries
}

func match(styles []*regexp.Regexp, line string) (*regexp.Regexp, []string) {
	const longestHeader = 128
	for _, style := range styles {
		if m := style.FindStringSubmatch(line[:min(len(line), longestHeader)]); m != nil {
			return style, m
		}
	}
	return nil, nil
}

func anyMatch(line string) bool {
	style, _ := match(styles, line)
	return style != nil
}

func newEntry(number int, m []string) entry {
	e := entry{line: number, stamp: m[1] + " " + clockMarks.Replace(m[3])}
	words := scan.Plain(strings.NewReplacer(",", " ", "،", " ").Replace(m[2]) + " " + m[4])
	if half := halfDay.FindStringSubmatch(words); half != nil {
		e.stamp += " " + half[1]
		words = strings.Replace(words, half[1], "", 1)
	}
	e.unknownWords = fillers.ReplaceAllString(fillers.ReplaceAllString(words, " "), "")
	return e
}

// splitAuthor takes the name off a message. A notice has none, though it may quote a group's
// name that has a colon.
func splitAuthor(text string) (author, rest string) {
	const longestName = 80
	at := afterName.FindStringIndex(text)
	if at == nil {
		return "", text
	}
	author, rest = text[:at[0]], text[at[0]+1:]
	quotes := 0
	for _, r := range author {
		if strings.ContainsRune(`"“”„«»`, r) {
			quotes++
		}
	}
	if quotes%2 == 1 || utf8.RuneCountInString(author) > longestName {
		return "", text
	}
	// iOS puts a tilde before a name that is not in the address book.
	name := strings.Join(strings.Fields(strings.TrimPrefix(visible(author), "~")), " ")
	return norm.NFC.String(name), strings.TrimLeftFunc(rest, unicode.IsSpace)
}
