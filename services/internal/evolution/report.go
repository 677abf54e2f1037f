package evolution

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/evolution/tune"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// Conclusion is the report in one sentence.
func (r *Report) Conclusion() string {
	if len(r.Review.Changes) == 0 {
		return fmt.Sprintf("Keep %s: the search found nothing better.", r.Base)
	}
	last := r.Review.Gates[len(r.Review.Gates)-1]
	switch {
	case r.Proven:
		return fmt.Sprintf("Adopt %s in place of %s: it passed every gate, and goes from %s.", r.ID, r.Base, last.Detail)
	case last.Outcome == govern.Skipped:
		return fmt.Sprintf("Keep %s: %s is unproven, since %s.", r.Base, r.ID, last.Detail)
	}
	return fmt.Sprintf("Keep %s: %s failed the %s gate (%s).", r.Base, r.ID, last.Gate, last.Detail)
}

// Markdown writes the report for a person, the conclusion first.
func (r *Report) Markdown() string {
	var p page
	p.say("# Evolution report\n\n**%s**", inert(r.Conclusion()))
	held := "verified on " + list(r.HeldOut)
	if r.Split {
		held = "verified on the third of their labels that it had not seen"
	}
	p.say("It searched on %d labels of %s, with seed %d, for %d trials in %.0f s, and %s.",
		r.Labels, list(r.Searched), r.Seed, r.Search.Trials, r.Seconds, held)

	p.table("What changes", "Field", "From", "To")
	for _, c := range r.Review.Changes {
		p.row(c.Path, c.From, c.To)
	}
	r.writeVerification(&p)
	r.writeSearch(&p)
	return p.String()
}

func (r *Report) writeVerification(p *page) {
	p.table("Measures on held-out labels, with 95% intervals", "Measure", "In force", "Candidate", "Default", "Gap to the default recovered")
	for i, before := range r.Before {
		after, standard, recovered := r.After[i], r.Default[i], "-"
		gap := standard.Mean - before.Mean
		if lowerIsBetter := before.Measure == "pk"; gap != 0 && gap < 0 == lowerIsBetter {
			recovered = fmt.Sprintf("%.0f%%", 100*(after.Mean-before.Mean)/gap)
		}
		if before.Measure != measure.Latency {
			p.row(before.Measure, before, after, standard, recovered)
		}
	}
	d := r.OverDefault
	p.say("Against the default, the candidate's score differs by %s, p = %.4f.", Gain(d), d.P)

	p.table("Gates", "Gate", "Outcome", "Grounds")
	for _, g := range r.Review.Gates {
		p.row(g.Gate, g.Outcome, g.Detail)
	}
	p.table("Paired scores on held-out labels", "Category", "Labels", "In force", "Candidate", "Difference", "Mended", "Broken")
	for _, c := range r.Review.Results {
		p.row(cmp.Or(c.Category, "all"), c.Labels, c.Before, c.After, Gain(c), c.Mended, c.Broken)
	}
}

func (r *Report) writeSearch(p *page) {
	p.table("Misses among the labels searched on", "Stage", "At the start", "At the end")
	for _, stage := range bench.Stages {
		if stage != bench.Misanswered {
			p.row(stage, r.MissesBefore[stage], r.MissesAfter[stage])
		}
	}
	p.table("Steps", "Trial", "Step", "Change", "Search score")
	p.row(0, "started", "", r.Search.From)
	for _, step := range r.Search.Steps {
		p.row(step.Trial, step.Reason, Describe(step.Changes), step.Score)
	}
	p.table("Moves that helped", "Move", "Trials", "Kept", "Gain")
	arms := slices.Clone(r.Search.Arms)
	slices.SortStableFunc(arms, func(a, b tune.Arm) int { return cmp.Compare(b.Gain, a.Gain) })
	for _, arm := range arms {
		if arm.Kept > 0 {
			p.row(arm.Move, arm.Trials, arm.Kept, arm.Gain)
		}
	}
}

// Gain writes a paired difference with its interval.
func Gain(r event.PairedResult) string {
	return fmt.Sprintf("%+.3f (%+.3f to %+.3f)", r.After-r.Before, r.Low, r.High)
}

// Describe writes a few changes on one line.
func Describe(changes []event.FieldChange) string {
	const most, valueRunes = 2, 60
	var parts []string
	for _, c := range changes[:min(len(changes), most)] {
		parts = append(parts, fmt.Sprintf("%s %s → %s", c.Path, text.Clip(string(c.From), valueRunes), text.Clip(string(c.To), valueRunes)))
	}
	if len(changes) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(changes)-most))
	}
	return strings.Join(parts, ", ")
}

// page builds Markdown. A table without rows is left out.
type page struct {
	strings.Builder
	heading string
}

func (p *page) say(format string, args ...any) {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
	p.WriteString(fmt.Sprintf(format, args...) + "\n")
}

func (p *page) table(title string, columns ...string) {
	p.heading = "\n## " + title + "\n\n| " + strings.Join(columns, " | ") + " |\n" + strings.Repeat("|---", len(columns)) + "|\n"
}

func (p *page) row(cells ...any) {
	p.WriteString(p.heading)
	p.heading = ""
	for _, cell := range cells {
		format := "%s"
		switch cell.(type) {
		case int:
			format = "%d"
		case float64:
			format = "%.3f"
		}
		p.WriteString("| " + inert(fmt.Sprintf(format, cell)) + " ")
	}
	p.WriteString("|\n")
}

// inert keeps the names of suites, categories and properties from being read as markup.
var inert = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "[", `\[`, "*", `\*`, "`", "\\`", "\n", " ", "\r", " ").Replace

func list(names []string) string { return inert(strings.Join(names, ", ")) }
