package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/querylang"
	"github.com/weftlog/weft/services/internal/search/rank"
)

const (
	pageSize       = 100 // of a timeline or an entity's facts; a reply says how to get the next page
	maxEntities    = 10_000
	maxSuggestions = 10
)

func (a *assistant) addTools() {
	addTool(a, "recall", "Search memory for the evidence that bears on a question: messages, notes, calendar, photos, trips, health and facts. "+
		"It understands dates such as \"last Saturday\", and says when it found nothing good. "+
		"A first line marked [answer] is computed exactly. The rest is only the best few matches, so never count or add them up: "+
		"for totals, averages, extremes, the last time and devices' readings, use query.", true, a.recall)
	addTool(a, "now", "Give today's date and time. Say where each person is, what they are doing and what is next for them, "+
		"and where each car is, with its charge. Alerts come first.", true, a.now)
	addTool(a, "alerts", "List what somebody should be told now: a hazard, something left open or left behind, that it is time to leave, "+
		"lateness, a device that has stopped. Each has a sentence to say.", true, a.alerts)
	addTool(a, "timeline", "List what happened in a period, in order. For whole days give dates with tz \"local\", "+
		"which follows the person through travel and clock changes; without tz a date is in UTC.", true, a.timeline)
	addTool(a, "entity", "List what is known of one person, place, device or thing, with when each value held.", true, a.entity)
	addTool(a, "remember", "Keep a note (text), or a fact (entity, property and value). A fact replaces the earlier value of that property.",
		false, a.remember)
}

type recallInput struct {
	Query  string   `json:"query" jsonschema:"the question, in the user's own words"`
	Person string   `json:"person,omitempty" jsonschema:"only evidence about the person with this handle, such as mei"`
	From   string   `json:"from,omitempty" jsonschema:"only evidence from this date or RFC 3339 time on"`
	To     string   `json:"to,omitempty" jsonschema:"only evidence before this date or RFC 3339 time"`
	TZ     string   `json:"tz,omitempty" jsonschema:"the zone of dates and of times without an offset: local (where the person was; use this for the user's days) or an IANA name; by default UTC"`
	Types  []string `json:"types,omitempty" jsonschema:"only these event types (such as photo.taken or message.text), or scene, episode, day, fact"`
	At     string   `json:"at,omitempty" jsonschema:"the RFC 3339 time that words such as yesterday refer to; by default the present"`
	K      int      `json:"k,omitempty" jsonschema:"how many events to find"`
	Budget int      `json:"budget,omitempty" jsonschema:"the most tokens in the result"`

	Conversation string `json:"conversation,omitempty" jsonschema:"the conversation's name, to add its latest turns and open loops"`
	Archived     bool   `json:"archived,omitempty" jsonschema:"search archived memory too"`
	Rerank       *bool  `json:"rerank,omitempty" jsonschema:"have a model reorder the best matches: slower, and English only; by default the server decides"`
}

func (a *assistant) recall(ctx context.Context, in recallInput) (string, error) {
	var reply client.Recollection
	err := a.household.Do(ctx, http.MethodPost, "recall", a.query(nil), in, &reply)
	if in.Rerank != nil && reply.RerankNote != "" {
		reply.Context += "\nNot reranked: " + reply.RerankNote + ".\n"
	}
	if reply.Answer != nil {
		return withAnswer(reply.Context, *reply.Answer)
	}
	return reply.Context, err
}

type nowInput struct {
	Person string `json:"person,omitempty" jsonschema:"only the person with this handle"`
	At     string `json:"at,omitempty" jsonschema:"describe this RFC 3339 time in place of the present"`
	TZ     string `json:"tz,omitempty" jsonschema:"the zone of dates and of times without an offset: local (where the person was; use this for the user's days) or an IANA name; by default UTC"`
}

func (a *assistant) now(ctx context.Context, in nowInput) (string, error) {
	var now event.Now
	if err := a.get(ctx, "now", url.Values{"person": {in.Person}, "at": {in.At}, "tz": {in.TZ}}, &now); err != nil {
		return "", err
	}
	out := "It is " + stamp(now.At) + ".\n"
	out += alertLines(now.Alerts)
	for _, p := range now.People {
		out += rank.Line{Cite: "now", About: p.Person, Text: p.Summary}.String()
	}
	if len(now.People) == 0 {
		out += "Nothing is known of anyone at this time.\n"
	}
	for _, car := range now.Cars {
		out += rank.Line{Cite: "now", About: car.Source, Text: car.Summary}.String()
	}
	return out, nil
}

func (a *assistant) alerts(ctx context.Context, in nowInput) (string, error) {
	var alerts event.Alerts
	if err := a.get(ctx, "alerts", url.Values{"person": {in.Person}, "at": {in.At}, "tz": {in.TZ}}, &alerts); err != nil {
		return "", err
	}
	return cmp.Or(alertLines(alerts.Items), "No alert is in force at "+stamp(alerts.At)+".\n"), nil
}

func alertLines(alerts []event.Alert) (lines string) {
	for _, a := range alerts {
		lines += rank.Line{Cite: "alert " + a.ID, About: strings.Join(a.People, ", "), Text: a.Summary}.String()
	}
	return lines
}

type timelineInput struct {
	From   string `json:"from" jsonschema:"the period's start, as a date such as 2026-07-10 with tz local, or an RFC 3339 time"`
	To     string `json:"to,omitempty" jsonschema:"the period's end, which is excluded: for one day, the next date"`
	TZ     string `json:"tz,omitempty" jsonschema:"the zone of dates and of times without an offset: local (where the person was; use this for the user's days) or an IANA name; by default UTC"`
	Person string `json:"person,omitempty" jsonschema:"only what the person with this handle took part in"`
	Level  string `json:"level,omitempty" jsonschema:"scenes (single activities; the default), episodes (outings, evenings) or days"`
	Cursor string `json:"cursor,omitempty" jsonschema:"to continue an earlier result"`
}

type page[T any] struct {
	Items []T
	Next  string
}

// render writes a line for each entry, and says if there are none, or more.
func (p page[T]) render(none string, line func(T) rank.Line) string {
	var out strings.Builder
	for _, entry := range p.Items {
		out.WriteString(line(entry).String())
	}
	if p.Next != "" {
		fmt.Fprintf(&out, "There is more: call again with cursor %q.\n", p.Next)
	}
	return cmp.Or(out.String(), none+"\n")
}

func (a *assistant) timeline(ctx context.Context, in timelineInput) (string, error) {
	level := cmp.Or(in.Level, "scenes")
	if !slices.Contains([]string{"scenes", "episodes", "days"}, level) {
		return "", fmt.Errorf("level: %q is not scenes, episodes or days", level)
	}
	type entry struct {
		event.Scene // Episodes and days have the fields that are read here too.

		Date string // of a day, which has no id
	}
	var reply page[entry]
	query := url.Values{"from": {in.From}, "to": {in.To}, "tz": {in.TZ}, "person": {in.Person}, "cursor": {in.Cursor}, "limit": {strconv.Itoa(pageSize)}}
	err := a.get(ctx, level, query, &reply)
	return reply.render("Nothing is known of this period.", func(i entry) rank.Line {
		until := " to " + stamp(i.End)
		if i.Open {
			until = " and still going on"
		}
		about := append([]string{stamp(i.Start) + until, cmp.Or(i.SayKind(), "day")}, i.People...)
		return rank.Line{Cite: strings.TrimSuffix(level, "s") + " " + cmp.Or(i.ID, i.Date), About: strings.Join(about, ", "), Text: i.Summary}
	}), err
}

type entityInput struct {
	Name     string `json:"name" jsonschema:"its name, an alias or its id"`
	Property string `json:"property,omitempty" jsonschema:"only this property"`
	History  bool   `json:"history,omitempty" jsonschema:"include values that no longer hold, or do not yet"`
	Cursor   string `json:"cursor,omitempty" jsonschema:"to continue an earlier result"`
}

func (a *assistant) entity(ctx context.Context, in entityInput) (string, error) {
	found, err := a.findEntity(ctx, in.Name)
	if err != nil {
		return "", err
	}
	query := url.Values{"entity": {found.ID}, "property": {in.Property}, "cursor": {in.Cursor}, "limit": {strconv.Itoa(pageSize)}}
	if !in.History {
		query.Set("at", time.Now().UTC().Format(time.RFC3339Nano))
	}
	var facts page[event.Fact]
	err = a.get(ctx, "facts", query, &facts)

	head := rank.Line{Cite: "entity " + found.ID, About: found.Kind, Text: strings.Join(append([]string{found.Name}, found.Aliases...), "; ")}
	return head.String() + facts.render("No such fact is known.", func(f event.Fact) rank.Line {
		about := "since " + stamp(f.ValidFrom)
		if !f.ValidTo.IsZero() {
			about = "from " + stamp(f.ValidFrom) + " until " + stamp(f.ValidTo)
		}
		return rank.Line{Cite: "fact " + f.ID, About: about + ", " + f.Kind, Text: f.Summary}
	}), err
}

// findEntity takes an id, else a whole name, else a part of one, and never guesses between several.
func (a *assistant) findEntity(ctx context.Context, name string) (event.Entity, error) {
	var all page[event.Entity]
	if err := a.get(ctx, "entities", url.Values{"limit": {strconv.Itoa(maxEntities)}}, &all); err != nil {
		return event.Entity{}, err
	}

	wanted := text.Fold(strings.TrimSpace(name))
	var whole, partial []event.Entity
	for _, e := range all.Items {
		names := append([]string{e.ID, e.Name}, e.Aliases...)
		switch {
		case e.ID == name:
			return e, nil
		case e.MergedInto != "": // The whole place has the same name.
		case slices.ContainsFunc(names, func(n string) bool { return text.Fold(n) == wanted }):
			whole = append(whole, e)
		case slices.ContainsFunc(names, func(n string) bool { return strings.Contains(text.Fold(n), wanted) }):
			partial = append(partial, e)
		}
	}
	if len(whole) == 0 {
		whole = partial
	}

	switch len(whole) {
	case 0:
		return event.Entity{}, fmt.Errorf("nothing is called %q; try recall", name)
	case 1:
		return whole[0], nil
	}
	var ids []string
	for _, e := range whole[:min(len(whole), maxSuggestions)] {
		ids = append(ids, e.ID)
	}
	return event.Entity{}, fmt.Errorf("%d entities fit %q; ask by id, such as %q", len(whole), name, ids)
}

type rememberInput struct {
	Text      string `json:"text,omitempty" jsonschema:"a note, complete enough to be understood alone"`
	Entity    string `json:"entity,omitempty" jsonschema:"for a fact: who or what it is about"`
	Property  string `json:"property,omitempty" jsonschema:"for a fact: a short name such as shoe_size"`
	Value     string `json:"value,omitempty" jsonschema:"for a fact: the value"`
	ValidFrom string `json:"valid_from,omitempty" jsonschema:"for a fact: the date or RFC 3339 time from which it holds; by default now"`
	Private   bool   `json:"private,omitempty" jsonschema:"keep it from the rest of the household"`
}

func (a *assistant) remember(ctx context.Context, in rememberInput) (string, error) {
	var payload event.Payload
	switch note := strings.TrimSpace(in.Text); {
	case note != "" && in.Entity+in.Property+in.Value+in.ValidFrom == "":
		payload = &event.NoteWritten{Text: note}
	case note == "" && in.Entity != "" && in.Property != "" && in.Value != "":
		payload = &event.FactStated{Entity: in.Entity, Property: in.Property, Value: in.Value, ValidFrom: in.ValidFrom}
	default:
		return "", errors.New("give either text alone, or all of entity, property and value")
	}

	e := event.New(a.source, uuid.NewString(), time.Now().UTC(), payload)
	e.Person = a.Person
	if in.Private {
		if a.Person == "" {
			return "", errors.New("nothing was kept: this assistant acts for no one person, so it cannot keep anything private")
		}
		e.Visibility = event.Private
	}
	result, err := a.household.Publish(ctx, e)
	return "Remembered as [" + rank.EventKey(e.Ref()) + "].\n", errors.Join(err, result.Err())
}

func stamp(t time.Time) string { return querylang.Stamp(t) }
