package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/steward"
)

// Without --list, a preview shows so many rows of each list, and so much of each text.
const previewRows, previewRunes = 10, 80

func previewForget(cmd *cobra.Command, t *target, h *client.Household, selector steward.Selector, c *consent) (steward.Preview, error) {
	// With --yes nobody is reading, and the texts would only end up in some job's log.
	unread := c.yes && !c.dryRun && !c.list
	p, err := readPreview(cmd, h, selector, c, !unread)
	if err != nil {
		return p, err
	}
	if t.json && c.dryRun {
		return p, printJSON(cmd, p)
	}

	out := previewPrinter{cmd.ErrOrStderr(), c.list}
	if c.dryRun && c.list {
		out.w = cmd.OutOrStdout()
	}
	if !unread {
		out.entities(p.Entities)
	}
	out.counts(h.Name(), p)
	if unread {
		return p, nil
	}
	out.texts(p)
	out.effects("Scenes", p.Scenes)
	out.effects("Facts", p.Facts)
	out.doubtful(p.Doubtful)
	return p, nil
}

func readPreview(cmd *cobra.Command, h *client.Household, selector steward.Selector, c *consent, effects bool) (p steward.Preview, err error) {
	query := url.Values{"preview": {"true"}, "viewer": {c.viewer}, "effects": {strconv.FormatBool(effects)}, "limit": {strconv.Itoa(previewRows)}}
	if c.list {
		query.Set("limit", "10000")
	}
	err = h.Do(cmd.Context(), http.MethodPost, "forget", query, selector, &p)
	selector.Until = p.Position
	for _, listOf := range []func(*steward.Preview) *steward.Matches{
		func(p *steward.Preview) *steward.Matches { return &p.Texts },
		func(p *steward.Preview) *steward.Matches { return &p.Doubtful },
	} {
		for list := listOf(&p); err == nil && c.list && list.Next != 0; {
			var page steward.Preview
			query.Set("after", list.Next.String())
			err = h.Do(cmd.Context(), http.MethodPost, "forget", query, selector, &page)
			list.Items = append(list.Items, listOf(&page).Items...)
			list.Next = listOf(&page).Next
		}
	}
	return p, err
}

// previewPrinter ignores failures to write, as say does.
type previewPrinter struct {
	w     io.Writer
	whole bool
}

func (out previewPrinter) line(format string, args ...any) {
	_, _ = fmt.Fprintln(out.w, plain(fmt.Sprintf(format, args...)))
}

func (out previewPrinter) clip(s string) string {
	if out.whole {
		return s
	}
	return text.Clip(s, previewRunes)
}

func (out previewPrinter) entities(entities []event.Entity) {
	for _, e := range entities {
		also := ""
		if len(e.Aliases) > 0 {
			also = ", also known as " + out.clip(strings.Join(e.Aliases, ", "))
		}
		out.line("Found the %s %s (id %s)%s.", e.Kind, cmp.Or(e.Name, "without a name"), e.ID, also)
	}
}

func (out previewPrinter) counts(household string, p steward.Preview) {
	switch {
	case p.Events == 0 && p.Doubtful.Total+p.Doubtful.Private > 0:
		out.line("No event of %s matches for certain.", household)
	case p.Events == 0:
		out.line("No event of %s matches.", household)
	case p.First.IsZero():
		out.line("This removes %s of %s.", model.SayCount(p.Events, "event"), household)
	default:
		out.line("This removes %s of %s, from %s to %s.", model.SayCount(p.Events, "event"), household, minute(p.First), minute(p.Last))
		out.line("Types:   %s", tally(p.Types))
		out.line("Sources: %s", tally(p.Sources))
	}
	if p.Covered > 0 {
		out.line("Covered: %d, as other revisions of the selected events, or because they depend on them", p.Covered)
	}
	if p.Private > 0 {
		out.line("Private: %d, shown only with their person as --viewer", p.Private)
	}
	if len(p.Tokens) > 0 {
		out.line("It revokes the household's tokens: %s.", strings.Join(p.Tokens, ", "))
	}
	if len(p.Webhooks.Removed) > 0 {
		out.line("It removes the household's webhooks: %s.", strings.Join(p.Webhooks.Removed, ", "))
	}
	if len(p.Webhooks.Kept) > 0 {
		out.line("%s", keptWebhooks(p.Webhooks.Kept))
	}
	for _, gap := range p.Gaps {
		out.line("%s", unsearched(gap))
	}
}

func unsearched(gap eventlog.Gap) string {
	return fmt.Sprintf("The log has a gap, which could not be searched: %s. If its events are restored or sent again, forget again.", gap)
}

func tally(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s (%d)", name, counts[name]))
	}
	return strings.Join(parts, ", ")
}

func (out previewPrinter) texts(p steward.Preview) {
	if p.Texts.Total > 0 {
		out.line("")
		out.matches(p.Texts)
		return
	}
	rows := newTable(out.w, "TIME", "EVENT", "TYPE", "DATA")
	for _, raw := range p.Sample {
		if e, err := event.Decode(raw); err == nil {
			rows.add(minute(e.Time), e.Source+":"+e.ID, e.Type, out.clip(string(e.Data)))
		}
	}
	_ = rows.flush()
}

// matches gives each event two lines, since a text and a reason are each too long to share one.
func (out previewPrinter) matches(list steward.Matches) {
	for _, m := range list.Items {
		e, err := event.Decode(m.Event)
		if err != nil {
			continue
		}
		out.line("%s  %s:%s  %s: %s", minute(steward.When(&e)), e.Source, e.ID, e.Type, m.Why)
		out.line("    %s", out.clip(gist(e)))
	}
	if more := list.Total - len(list.Items); more > 0 {
		out.line("and %d more; --list shows them all", more)
	}
}

func gist(e event.Event) string {
	if e.Deleted {
		return "(deleted at its source)"
	}
	evidence := model.NewEvidence(e, 0, time.Time{})
	said := strings.ReplaceAll(text.Of(evidence), "\n", " | ")
	if entry, ok := evidence.Data.(*event.CalendarEntry); ok {
		if entry.End != "" {
			said = "until " + entry.End + " | " + said
		}
		if entry.RRule != "" {
			said = entry.RRule + " | " + said
		}
	}
	if e.Type == event.TypeInference {
		said = "" // Its facts are not part of its text.
	}
	return cmp.Or(said, string(e.Data))
}

func (out previewPrinter) doubtful(list steward.Matches) {
	if list.Total+list.Private == 0 {
		return
	}
	out.line("")
	out.line("Doubtful: %s, kept unless you give --include SOURCE:ID or --include-doubtful", model.SayCount(list.Total+list.Private, "event"))
	if list.Private > 0 {
		out.line("Private: %d of them, shown only with their person as --viewer", list.Private)
	}
	out.matches(list)
}

func (out previewPrinter) effects(title string, effects *steward.Effects) {
	if effects == nil {
		return
	}
	var counts []string
	for _, fate := range [][2]string{{steward.Goes, "would go"}, {steward.Changes, "would change"}, {steward.Appears, "would appear"}, {steward.Stays, "would stay"}} {
		if n := effects.Counts[fate[0]]; n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, fate[1]))
		}
	}
	out.line("")
	out.line("%s: %s", title, strings.Join(append(counts, fmt.Sprintf("%d untouched", effects.Untouched)), ", "))
	rows := newTable(out.w, "FATE", "FROM", "SUMMARY")
	for _, effect := range effects.Items {
		summary := out.clip(cmp.Or(effect.Summary, effect.After))
		if effect.Summary != "" && effect.After != "" {
			summary += " -> " + out.clip(effect.After)
		}
		rows.add(effect.Fate, minute(effect.Start), summary)
	}
	_ = rows.flush()
}

func keptWebhooks(names []string) string {
	return "Webhooks with this person's view stay, to hear what is removed: " + strings.Join(names, ", ") + ". End them with weft webhook remove."
}
