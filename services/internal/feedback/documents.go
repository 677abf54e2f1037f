package feedback

import (
	"context"
	"slices"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

// WriteSection writes a new version of a pinned document's section. One with no text removes it.
func (a Author) WriteSection(ctx context.Context, w client.Writing, section event.SectionWritten) (client.Written, error) {
	exists, err := lookUp(ctx, a, func(m *lifecycle.Memory) bool {
		return slices.ContainsFunc(m.Sections(false), func(s lifecycle.Section) bool {
			return s.Document == section.Document && s.Heading == section.Heading
		})
	})
	if err != nil {
		return client.Written{}, err
	}
	if !exists && section.Text == "" {
		return client.Written{}, problem.NotFound("text: is missing, and the document %q has no section %q to remove", section.Document, section.Heading)
	}
	return a.write(ctx, w, &section)
}
