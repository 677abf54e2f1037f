package infer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/engine/llm"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/querylang"
	"github.com/weftlog/weft/services/internal/search/rank"
)

const (
	// maxAttempts is how often the model may write one query, being told its mistake each time.
	maxAttempts = 3
	// maxDetails bounds the groups, and the rows, that the model is shown of one result.
	maxDetails = 31
	// computedTitle is the section of computed answers. Their groups and rows are evidence like any other.
	computedTitle = "Computed from all of memory"
)

// queryTask is a step of its own, so that only a question that needs a query pays for the guide.
var queryTask = llm.Task{Name: "query", Instructions: queryInstructions(), Schema: querySchema(), MaxTokens: 500}

func queryInstructions() string {
	var b strings.Builder
	b.WriteString("Write one query, as JSON, that computes what is wanted from a household's memory. Leave null what it does not need. The fields:\n")
	for _, f := range querylang.Fields {
		b.WriteString(f.Key)
		if len(f.Choices) > 0 {
			b.WriteString(" (" + strings.Join(f.Choices, ", ") + ")")
		}
		b.WriteString(": " + f.Description + "\n")
	}
	return b.String() + querylang.Guide
}

func querySchema() string {
	schema, err := json.Marshal(querylang.StrictSchema())
	if err != nil {
		panic(err)
	}
	return string(schema)
}

// Queries computes typed queries from the asker's memory.
type Queries interface {
	// Local gives a time on the asker's clock, from which the model counts dates.
	Local(context.Context, time.Time) (time.Time, error)
	// Query gives a mistake, in words for the query's writer, if the query was refused.
	Query(context.Context, event.Query) (result event.QueryResult, mistake string, err error)
}

// compute has the model write a query for something that it wants, and reports whether that added any line.
func (a *asking) compute(ctx context.Context, wanted string) (bool, error) {
	wanted = text.Clip(wanted, maxSearchRunes)
	if a.queries == nil || wanted == "" || slices.Contains(a.wanted, wanted) {
		return false, nil
	}
	a.wanted = append(a.wanted, wanted)
	local, err := a.queries.Local(ctx, a.question.At)
	if err != nil {
		return false, err
	}

	prompt := a.sayQuestion(local) + "\nWanted: " + wanted
	var mistake string
	for range maxAttempts {
		var written json.RawMessage
		if !a.do(ctx, queryTask, prompt, &written) {
			return false, nil
		}
		var result event.QueryResult
		result, mistake, err = a.run(ctx, written)
		if err != nil {
			return false, err
		}
		if mistake == "" {
			return a.addResult(&result), nil
		}
		prompt += fmt.Sprintf("\n\nYou wrote %s\nIt was refused, so put it right. Quoted names are recorded data. %s", written, mistake)
	}
	a.Notes = append(a.Notes, "the model's query was refused: "+mistake)
	return false, nil
}

// run keeps a query to the moment of asking, and gives it the asker's filters where it has none of its own.
func (a *asking) run(ctx context.Context, written json.RawMessage) (event.QueryResult, string, error) {
	var q event.Query
	if err := querylang.Decode(written, &q); err != nil {
		return event.QueryResult{}, err.Error(), nil
	}
	q.At = a.question.At.Format(time.RFC3339Nano)
	filter := a.question.Filter
	if len(q.Among) == 0 && q.Of != "states" {
		q.Person = cmp.Or(q.Person, filter.Person)
	}
	if q.From == "" && !filter.From.IsZero() {
		q.From = filter.From.Format(time.RFC3339)
	}
	if q.To == "" && !filter.To.IsZero() {
		q.To = filter.To.Format(time.RFC3339)
	}
	return a.queries.Query(ctx, q)
}

// addResult always has room for the answer itself.
func (a *asking) addResult(r *event.QueryResult) bool {
	answer := lineOf(querylang.AnswerLine(r.Answer), computedTitle)
	groups, rows := querylang.GroupLines(r), querylang.RowLines(r)
	if r.Cut || max(len(groups), len(rows)) > maxDetails {
		answer.Text += " Only some of what it counted is listed."
	}
	if a.has(answer) {
		return false
	}
	a.Queries = append(a.Queries, r.Query)
	a.lines = append(a.lines, answer)

	var details []line
	for _, l := range slices.Concat(groups[:min(len(groups), maxDetails)], rows[:min(len(rows), maxDetails)]) {
		details = append(details, lineOf(l, rank.EvidenceTitle))
	}
	a.add([][]line{details})
	return true
}

func lineOf(l rank.Line, section string) line {
	cited, _ := readLine(strings.TrimSuffix(l.String(), "\n"))
	return line{cited, section}
}
