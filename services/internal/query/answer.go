package query

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/search/answer"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/question"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// answer computes what a question asks, or is nil if it is not surely understood.
func (s Snapshot) answer(ctx context.Context, q rank.Query) (*event.QueryResult, error) {
	// The query would ignore these filters, and so answer about more than was asked.
	f := q.Filter
	if len(f.Sources)+len(f.Types) > 0 || !f.From.IsZero() || !f.To.IsZero() || f.Person != "" && f.Person != q.Asker {
		return nil, nil
	}
	result, err := question.Answer(q.Text, question.Asking{
		Asking: answer.Asking{Viewer: q.Asker, At: q.At.Truncate(time.Millisecond)},
		Load:   func() (*answer.Memory, reading.Archive, error) { return s.computable(ctx, q.Asker) },
		Types: func() (types custom.Types, err error) {
			err = s.Read(ctx, q.Asker, func(m *lifecycle.Memory) { types = m.Computable().Types() })
			return types, err
		},
	})
	if err != nil {
		return nil, fmt.Errorf("compute the answer: %w", err)
	}
	return result, nil
}

// opening is how an answer opens the context: its sentence and, if it rests on one row, that row.
func opening(result *event.QueryResult) string {
	lines := strings.Join(strings.Fields(result.Text), " ") + "\n"
	// One row of a total would be taken for the whole of it.
	if len(result.Rows) == 0 || len(result.Rows[0].Cites) == 0 || result.Count > 1 && !answer.Picks(result.Query.Op) {
		return lines
	}
	row := result.Rows[0]
	return lines + rank.Line{Cite: row.Cites[0], Text: row.Summary}.String()
}
