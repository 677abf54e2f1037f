package store

import (
	"context"
	"fmt"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// History reads what a live.Engine needs to resume a household at a position. It is nil if the
// household had no evidence by then.
//
// The scenes are the stored ones, which after a crash may be ahead of the position: see LastVersion.
func (s *Store) History(ctx context.Context, household string, until event.Position) (*memory.History, error) {
	all := EvidenceFilter{Viewer: Everyone, Until: &until}
	h := &memory.History{}
	var count uint64
	err := s.one(ctx, fmt.Sprintf(`SELECT count(), min(toUnixTimestamp64Nano(time)), max(toUnixTimestamp64Nano(time) + duration),
		groupUniqArrayIf(toString(person), private) FROM weft_store.evidence WHERE %s`, all.where(household)),
		&count, &h.Span.From, &h.Span.To, &h.Viewers)
	if err != nil || count == 0 {
		return nil, err
	}

	all.Types, all.OrItems = memory.HistoryTypes(), true
	if h.Evidence, err = s.Evidence(ctx, household, all); err != nil {
		return nil, err
	}
	h.Scenes, err = s.GraphScenes(ctx, household)
	return h, err
}

// GraphScenes reads, by viewer, the stored scenes that the graph uses.
func (s *Store) GraphScenes(ctx context.Context, household string) (map[string][]*model.Scene, error) {
	scenes := map[string][]*model.Scene{}
	filter := OutputFilter{Viewer: Everyone, Classes: []memory.Class{memory.Scene}, Kinds: graph.SceneKinds}
	return scenes, s.ScanOutputs(ctx, household, filter, func(row Row) error {
		scenes[row.Viewer] = append(scenes[row.Viewer], row.Output.(*model.Scene))
		return nil
	})
}

// LastVersion is the position up to which the household's outputs have been written.
func (s *Store) LastVersion(ctx context.Context, household string) (event.Position, error) {
	return s.lastVersion(ctx, inHousehold(household))
}

func (s *Store) lastVersion(ctx context.Context, w where) (event.Position, error) {
	var version uint64
	err := s.one(ctx, fmt.Sprintf("SELECT max(version) FROM weft_store.items WHERE %s", w), &version)
	return event.Position(version), err
}

// SparseView reads a person's setting, and what their graph is made from. The empty person is the household.
func (s *Store) SparseView(ctx context.Context, household, person string) (*memory.View, error) {
	// Everyone's, since another person's private revision of an item still supersedes it.
	evidence, err := s.Evidence(ctx, household, EvidenceFilter{Viewer: Everyone, Types: memory.HistoryTypes()})
	if err != nil {
		return nil, err
	}
	scenes, err := s.GraphScenes(ctx, household)
	history := memory.History{Evidence: evidence, Scenes: scenes}
	return history.View(person), err
}
