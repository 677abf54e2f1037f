package ical

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	ics "github.com/arran4/golang-ical"

	"github.com/weftlog/weft/services/adapters/scan"
)

// maxLineBytes bounds a property that is used; attachments, which are not, may be longer.
const maxLineBytes = 128 << 10

// component is a BEGIN…END block. The library parses its lines; the blocks are put together
// here, so that a damaged line has a number and costs at most its own entry.
type component struct {
	name       string
	line       int
	properties map[string][]property
	children   []*component
	parent     *component
	// spoiled means that it lost a line that says when it happens.
	spoiled bool
}

type property struct {
	value      string
	parameters map[string][]string
}

func (c *component) first(name string) property {
	if all := c.properties[name]; len(all) > 0 {
		return all[0]
	}
	return property{}
}

func (c *component) text(name string) string { return strings.TrimSpace(c.first(name).value) }

func (p property) parameter(name string) string {
	for key, values := range p.parameters {
		if strings.EqualFold(key, name) {
			return strings.Join(values, ",")
		}
	}
	return ""
}

// fixFolds removes each fold that splits a UTF-8 character, which must be done before decoding.
func fixFolds(raw []byte) []byte {
	fixed := make([]byte, 0, len(raw))
	for i := 0; i < len(raw); i++ {
		if i > 0 && raw[i-1] >= utf8.RuneSelf {
			for _, fold := range []string{"\r\n ", "\r\n\t", "\n ", "\n\t"} {
				if next := i + len(fold); next < len(raw) && string(raw[i:next]) == fold && !utf8.RuneStart(raw[next]) {
					i = next
					break
				}
			}
		}
		fixed = append(fixed, raw[i])
	}
	return fixed
}

// parse returns a component that holds the text's calendars.
func parse(text string, damaged scan.Damage) (*component, error) {
	root := &component{}
	p := parser{open: root, damaged: damaged}

	var unfolded strings.Builder
	start, number := 1, 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		if line != "" && (line[0] == ' ' || line[0] == '\t') {
			if strings.TrimSpace(line) != "" || len(line) == 2 {
				unfolded.WriteString(line[1:])
			}
		} else if line != "" {
			p.line(start, unfolded.String())
			unfolded.Reset()
			unfolded.WriteString(line)
			start = number
		}
	}
	p.line(start, unfolded.String())

	switch {
	case len(root.children) == 0:
		return root, errors.New("not iCalendar: there is no BEGIN:VCALENDAR")
	case p.open != root:
		return root, scan.AtLine(number, scan.ErrCutShort)
	}
	return root, nil
}

type parser struct {
	open    *component
	damaged scan.Damage
}

// levels gives the depth at which each component that matters sits.
var levels = map[string]int{
	"VCALENDAR": 1, "VEVENT": 2, "VTODO": 2, "VJOURNAL": 2, "VFREEBUSY": 2, "VTIMEZONE": 2,
}

// zonedTime finds a zone whose quotes Exchange has misplaced, or left out although it has a colon.
var zonedTime = regexp.MustCompile(`^;TZID="?([^";=]*?)"?:(\d{8}T[\dTZ,]+)"?$`)

func (p *parser) line(number int, text string) {
	name := strings.ToUpper(text[:max(strings.IndexAny(text, ";:"), 0)])
	_, value, _ := strings.Cut(text, ":")

	switch {
	case name == "BEGIN":
		p.begin(number, strings.ToUpper(strings.TrimSpace(value)))
	case name == "END":
		p.end(number, strings.ToUpper(strings.TrimSpace(value)))
	case p.open.parent == nil, name == "ATTACH", strings.HasPrefix(name, "X-") && name != "X-WR-TIMEZONE":
	case len(text) > maxLineBytes:
		p.damaged(number, fmt.Errorf("%s is longer than the limit of %d KB", scan.Quote(name), maxLineBytes>>10))
	default:
		fixed := zonedTime.ReplaceAllString(text[max(strings.IndexAny(text, ";:"), 0):], `;TZID="$1":$2`)
		parsed, err := ics.ParseProperty(ics.ContentLine(name + fixed))
		if err != nil || parsed == nil || parsed.IANAToken != name {
			p.damaged(number, fmt.Errorf("%s is not a valid property", scan.Quote(text)))
			for _, timing := range []string{"DT", "DURATION", "RRULE", "EXDATE", "RECURRENCE-ID"} {
				p.open.spoiled = p.open.spoiled || strings.HasPrefix(strings.ToUpper(text), timing)
			}
			return
		}
		p.open.properties[name] = append(p.open.properties[name], property{parsed.Value, parsed.ICalParameters})
	}
}

func (p *parser) depth() (n int) {
	for c := p.open; c.parent != nil; c = c.parent {
		n++
	}
	return n
}

func (p *parser) begin(number int, name string) {
	const deepest = 4
	level, known := levels[name]
	if !known {
		level = deepest
	}
	for p.depth() >= level {
		p.abandon()
	}
	c := &component{name: name, line: number, properties: map[string][]property{}, parent: p.open}
	if level == 1 {
		// A calendar's whole entries are good even if it is cut short.
		p.open.children = append(p.open.children, c)
	}
	p.open = c
}

func (p *parser) abandon() {
	p.damaged(p.open.line, fmt.Errorf("%s is never closed", scan.Quote(p.open.name)))
	p.open = p.open.parent
}

func (p *parser) end(number int, name string) {
	c := p.open
	for c.parent != nil && c.name != name {
		c = c.parent
	}
	if c.parent == nil {
		p.damaged(number, fmt.Errorf("%s ends without having begun", scan.Quote(name)))
		return
	}
	for p.open != c {
		p.abandon()
	}
	p.open = c.parent
	if levels[name] != 1 && !c.spoiled {
		p.open.children = append(p.open.children, c)
	}
}
