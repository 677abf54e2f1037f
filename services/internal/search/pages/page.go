package pages

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/weftlog/weft/services/internal/search/rank"
)

// IndexPath is the page that links to all others.
const IndexPath = "_index.md"

// front is a page's front matter.
type front struct {
	ID       string   `yaml:"id"`
	Type     string   `yaml:"type"`
	Status   string   `yaml:"status"`
	Title    string   `yaml:"title"`
	Summary  string   `yaml:"summary,omitempty"`
	Keywords []string `yaml:"keywords,omitempty,flow"`
	Aliases  []string `yaml:"aliases,omitempty,flow"`
	Source   string   `yaml:"source"`

	// Kind is an entity's, and the rest are the index's.
	Kind     string `yaml:"kind,omitempty"`
	Viewer   string `yaml:"viewer,omitempty"`
	Timezone string `yaml:"timezone,omitempty"`
}

// page is one file.
type page struct {
	front
	// body is its lines as they are written.
	body []string
	// heading is the last one in the body.
	heading string
}

func (p *page) add(heading, written string) {
	if heading != p.heading {
		p.body = append(p.body, "", "## "+escape(heading), "")
		p.heading = heading
	}
	p.body = append(p.body, written)
}

func (p *page) String() string {
	matter, _ := yaml.Marshal(p.front) // It holds only strings.
	return "---\n" + string(matter) + "---\n\n# " + escape(p.Title) + "\n" + strings.Join(p.body, "\n") + "\n"
}

// parsePage reads whatever it can of a file: one that is not a page has no front matter.
func parsePage(text string) (p page) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	if rest, ok := strings.CutPrefix(text, "---\n"); ok {
		if matter, body, closed := strings.Cut(rest, "\n---\n"); closed {
			_ = yaml.Unmarshal([]byte(matter), &p.front) // The fields that could be read are still good.
			text = body
		}
	}
	p.body = strings.Split(text, "\n")
	return p
}

func (p *page) lines() (lines []line) {
	for _, written := range p.body {
		if l, ok := parseLine(written); ok {
			lines = append(lines, l)
		}
	}
	return lines
}

// Bare is a page for a language model to read: each comment gives way to its citation.
func Bare(text string) string {
	var b strings.Builder
	for written := range strings.Lines(text) {
		if l, ok := parseLine(written); ok && l.Key != "" {
			written = rank.Line{Cite: l.Key, About: l.label, Text: l.text}.String()
		}
		b.WriteString(written)
	}
	return b.String()
}
