package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/querylang"
	"github.com/weftlog/weft/services/internal/search/rank"
)

const queryDescription = `Compute an exact answer from all of memory: how many, how far, how long, the average, the most, when first or last, ` +
	`where someone was, a device's reading. Use it, not recall, for any figure. If you do not know today's date, call now first.
` + querylang.Guide

func (a *assistant) addQueryTools() {
	// The SDK's own check of the input would name neither the fields that there are nor, for a wrong type, the choices.
	tool := &sdk.Tool{Name: "query", Description: queryDescription, InputSchema: querylang.Schema(), Annotations: hints(true)}
	a.server.AddTool(tool, func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		lines, err := a.compute(ctx, req.Params.Arguments)
		if err != nil {
			return errorResult(err), nil
		}
		return textResult(lines), nil
	})
	addTool(a, "states", "List the latest value of each sensor, car signal and health metric: doors, temperatures, a car's battery, weight. "+
		"With from, to or history, list the values that up to 20 of them had. Values are as the device sent them: a door that is \"on\" is open. "+
		"For totals, such as a day's steps, and for means and counts, use query.", true, a.states)
}

// compute sends only a query's own fields, so that a model cannot choose another viewer.
func (a *assistant) compute(ctx context.Context, arguments json.RawMessage) (string, error) {
	var q event.Query
	if err := querylang.Decode(arguments, &q); err != nil {
		return "", err
	}
	var result event.QueryResult
	if err := a.household.Do(ctx, http.MethodPost, "query", a.query(nil), q, &result); err != nil {
		return "", err
	}

	var out strings.Builder
	for _, line := range slices.Concat([]rank.Line{querylang.AnswerLine(result.Answer)}, querylang.GroupLines(&result), querylang.RowLines(&result)) {
		out.WriteString(line.String())
	}
	for _, remark := range querylang.Remarks(&result) {
		out.WriteString(remark + "\n")
	}
	// A model that took the wrong day for today can tell from this.
	asked, err := time.Parse(time.RFC3339Nano, result.Query.At)
	out.WriteString("Asked on " + stamp(asked))
	if asked.Location() == time.UTC {
		out.WriteString(", in UTC; now gives the local date")
	}
	return out.String() + ".\n", err
}

// withAnswer marks the answer that opens a context, and gives its query for the model to build on.
func withAnswer(context string, answer event.Answer) (string, error) {
	// Copied into a later call, it would hide what has happened since.
	answer.Query.At = ""
	query, err := json.Marshal(answer.Query)
	return fmt.Sprintf("[answer] value %s: %sThe answer was computed from all of memory, by the query %s\n",
		querylang.Amount(answer.Value, answer.Unit), context, query), err
}

type statesInput struct {
	Name    string `json:"name,omitempty" jsonschema:"an entity, or words of a name, such as front door, battery level or weight"`
	Source  string `json:"source,omitempty" jsonschema:"only this device, such as car/ev, or family: car, home, phone or wearable"`
	Kind    string `json:"kind,omitempty" jsonschema:"only sensors of this kind, such as door, window or temperature"`
	Room    string `json:"room,omitempty" jsonschema:"only sensors in this room"`
	Person  string `json:"person,omitempty" jsonschema:"only those of the person with this handle, or me"`
	At      string `json:"at,omitempty" jsonschema:"the values at this time, in place of the latest"`
	History bool   `json:"history,omitempty" jsonschema:"list every value, oldest first"`
	From    string `json:"from,omitempty" jsonschema:"list the values from this date or time on"`
	To      string `json:"to,omitempty" jsonschema:"list the values before this date or time"`
	TZ      string `json:"tz,omitempty" jsonschema:"the zone of dates and of times without an offset: local (the default) or an IANA name"`
	Cursor  string `json:"cursor,omitempty" jsonschema:"to continue an earlier result"`
}

func (a *assistant) states(ctx context.Context, in statesInput) (string, error) {
	if in.Person == "me" {
		in.Person = a.Person
	}
	var reply page[event.State]
	err := a.get(ctx, "states", url.Values{
		"name": {in.Name}, "source": {in.Source}, "kind": {in.Kind}, "room": {in.Room}, "person": {in.Person},
		"at": {in.At}, "history": {strconv.FormatBool(in.History)}, "from": {in.From}, "to": {in.To}, "tz": {cmp.Or(in.TZ, client.Local)},
		"cursor": {in.Cursor}, "limit": {strconv.Itoa(pageSize)},
	}, &reply)
	line := func(s event.State) rank.Line { return stateLine(s, in.To != "") }
	return reply.render("No such state is known. Without filters, this lists all that there are.", line), err
}

// stateLine is told whether the period ends, since a value that held then may not hold now.
func stateLine(s event.State, periodEnds bool) rank.Line {
	about := "since " + stamp(s.Since)
	switch {
	case !s.Until.IsZero():
		about = "from " + stamp(s.Since) + " until " + stamp(s.Until)
	case periodEnds:
		about = "from " + stamp(s.Since) + " until the period's end"
	case s.Seen.After(s.Since):
		about += ", last reported " + stamp(s.Seen)
	}
	if s.Person != "" {
		about += ", " + s.Person
	}
	called := slices.Compact(slices.DeleteFunc([]string{s.Entity, s.Kind, s.Room}, func(word string) bool { return word == "" }))
	return rank.Line{Cite: rank.EventKey(s.Evidence), About: about, Text: s.Name + " (" + strings.Join(called, ", ") + "): " + querylang.SayState(s)}
}
