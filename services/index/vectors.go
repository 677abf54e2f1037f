package index

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/engine/embed"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/vector"
)

const (
	// embedBatch is the texts in one call to a model, and writeBatch the points in one write.
	embedBatch, writeBatch = 32, 1024
	// fewUnits are embedded without asking which of them the store has already.
	fewUnits = 64
)

var embedded = promauto.NewCounter(prometheus.CounterOpts{
	Name: "weft_embedded_units_total", Help: "Units of memory that were given to the embedding model.",
})

// followedTypes are those of the events that can change a unit.
var followedTypes = slices.Concat(rank.Types, []string{event.TypeRegistration, custom.AnyType})

// wanted is a unit that should have a vector.
type wanted struct {
	rank.Unit
	viewer string
}

func (w wanted) version() uint64 { return xxhash.Sum64String(w.Text) }

// work is what changed in a household's units.
type work struct {
	wanted []wanted
	gone   []string
	// whole says that wanted is all of its units, so that any other is gone.
	whole bool
}

// changedUnits reads the units that changed after a position. Private events are embedded for
// their person. Scenes and facts are embedded as the household sees them, so that nothing private
// shapes a shared vector; what only a private view derives is found by its words.
// A registration may change the text of any earlier event, so after one it reads all units.
func (s *Service) changedUnits(ctx context.Context, name string, since, until event.Position) (w work, err error) {
	st := s.Store
	evidence, err := s.changedEvidence(ctx, name, since, until)
	if err != nil {
		return w, err
	}
	w.whole = since == 0
	if !w.whole && slices.ContainsFunc(evidence, func(e *model.Evidence) bool { return e.Type == event.TypeRegistration }) {
		return s.changedUnits(ctx, name, 0, until)
	}
	types, err := s.typesFor(ctx, name, until, evidence)
	if err != nil {
		return w, err
	}
	if items := itemsOf(evidence); since != 0 && len(items) > 0 {
		earlier, err := st.Evidence(ctx, name, store.EvidenceFilter{Viewer: store.Everyone, Until: &since, Items: items})
		if err != nil {
			return w, err
		}
		evidence = append(evidence, earlier...)
	}
	current := map[event.Ref]bool{}
	for _, e := range types.WithText(memory.Current(evidence)) {
		current[e.Ref] = true
		if u, ok := rank.EventUnit(e); ok && e.Private {
			w.wanted = append(w.wanted, wanted{u, e.Person})
		} else if ok {
			w.wanted = append(w.wanted, wanted{Unit: u})
		}
	}
	for _, e := range evidence {
		if !current[e.Ref] && e.Position <= since {
			w.gone = append(w.gone, rank.EventKey(e.Ref))
		}
	}

	outputs, removed, err := st.ChangedOutputs(ctx, name, "", since)
	if err != nil || len(outputs)+len(removed) == 0 {
		return w, err
	}
	for _, key := range removed {
		w.gone = append(w.gone, rank.OutputKeys(key)...)
	}
	if since != 0 && slices.ContainsFunc(outputs, isPlace) || slices.ContainsFunc(removed, isEntity) {
		// A place's name is in the summary of everything that happened there.
		if outputs, _, err = st.ChangedOutputs(ctx, name, "", 0); err != nil {
			return w, err
		}
	}
	places, err := st.Gazetteer(ctx, name, "")
	for _, output := range outputs {
		keys := rank.OutputKeys(memory.HeadOf(output).Key)
		units := rank.OutputUnits(output, places)
		for _, u := range units {
			w.wanted = append(w.wanted, wanted{Unit: u})
		}
		if since != 0 && len(units) > 0 {
			w.gone = append(w.gone, keys[len(units):]...)
		}
	}
	return w, err
}

// changedEvidence reads the events that may be units, and those that may supersede one.
func (s *Service) changedEvidence(ctx context.Context, name string, since, until event.Position) ([]*model.Evidence, error) {
	if since == 0 {
		// Of all history, most items are health samples, which supersede no unit.
		return s.Store.WithRevisions(ctx, name, followedTypes, until)
	}
	return s.Store.Evidence(ctx, name, store.EvidenceFilter{Viewer: store.Everyone, Since: since, Until: &until, Types: followedTypes, OrItems: true})
}

// typesFor reads the household's registered types only if some evidence needs them.
func (s *Service) typesFor(ctx context.Context, name string, until event.Position, evidence []*model.Evidence) (custom.Types, error) {
	if !slices.ContainsFunc(evidence, func(e *model.Evidence) bool { return event.IsCustom(e.Type) }) {
		return custom.Types{}, nil
	}
	registrations, err := s.Store.Registrations(ctx, name, until)
	return custom.TypesOf(registrations), err
}

func isPlace(output memory.Output) bool {
	entity, ok := output.(*event.Entity)
	return ok && entity.RadiusM > 0
}

func isEntity(key memory.Key) bool { return key.Class == memory.Entity }

func itemsOf(evidence []*model.Evidence) []string {
	items := map[string]bool{}
	for _, e := range evidence {
		if e.Item != "" {
			items[e.Item] = true
		}
	}
	return slices.Sorted(maps.Keys(items))
}

// update brings a household's vectors up to the store, and says how long the model took.
func (s *Service) update(ctx context.Context, m embed.Model, h *household) (embedding time.Duration, err error) {
	for {
		took, err := s.updateOnce(ctx, m, h)
		embedding += took
		if !errors.Is(err, errInterrupted) {
			return embedding, err
		}
	}
}

var errInterrupted = errors.New("interrupted by a forget or a replay")

func (s *Service) updateOnce(parent context.Context, m embed.Model, h *household) (embedding time.Duration, err error) {
	release, err := h.take(parent)
	if err != nil {
		return 0, err
	}
	defer release()
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	h.mu.Lock()
	since := h.done
	h.interrupt = cancel
	if h.invalid {
		since = 0
	}
	h.mu.Unlock()

	until, err := s.stablePosition(ctx, h.name)
	if err == nil && until > since {
		embedding, err = s.catchUp(ctx, m, h.name, since, until)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if ctx.Err() != nil && parent.Err() == nil {
		return embedding, errInterrupted
	}
	if err == nil {
		h.done, h.invalid = max(since, until), false
	}
	return embedding, err
}

// stablePosition waits out a replay, half-way through which every vector would look stale.
func (s *Service) stablePosition(ctx context.Context, name string) (event.Position, error) {
	if s.rebuilding.Load() {
		if err := s.Pipeline.SyncAll(ctx); err != nil {
			return 0, err
		}
		s.rebuilding.Store(false)
	}
	return s.Pipeline.Position(ctx, name)
}

func (s *Service) catchUp(ctx context.Context, m embed.Model, name string, since, until event.Position) (time.Duration, error) {
	w, err := s.changedUnits(ctx, name, since, until)
	if err != nil {
		return 0, err
	}
	space := vector.Space{Model: m.Name(), Household: name}
	if w.whole || len(w.wanted) > fewUnits {
		stored, err := s.Vectors.Versions(ctx, space)
		if err != nil {
			return 0, err
		}
		if w.whole {
			w.gone = stale(stored, w.wanted)
		}
		w.wanted = slices.DeleteFunc(w.wanted, func(u wanted) bool { return stored[u.Key] == u.version() })
	}
	if len(w.gone) > 0 {
		if err := s.Vectors.Delete(ctx, space, w.gone); err != nil {
			return 0, err
		}
	}

	var embedding time.Duration
	for batch := range slices.Chunk(w.wanted, writeBatch) {
		began := time.Now()
		tolerant := &isolating{Model: m}
		points, unreadable, err := embedAll(ctx, tolerant, batch)
		embedding += time.Since(began)
		if tolerant.refused > 0 {
			s.Logger.Warn("the embedding endpoint refuses some texts, so recall finds them by their words alone",
				"household", name, "texts", tolerant.refused, "error", tolerant.cause)
		}
		if err == nil && len(points) > 0 {
			err = s.Vectors.Upsert(ctx, space, points)
		}
		if err == nil && !w.whole && len(unreadable) > 0 {
			err = s.Vectors.Delete(ctx, space, unreadable)
		}
		if err != nil {
			return embedding, err
		}
	}
	return embedding, nil
}

// stale lists the stored points that are not of a wanted unit's present text.
func stale(stored map[string]uint64, units []wanted) []string {
	rest := maps.Clone(stored)
	for _, u := range units {
		if rest[u.Key] == u.version() {
			delete(rest, u.Key)
		}
	}
	return slices.Sorted(maps.Keys(rest))
}

// embedAll embeds each different text once. It also lists the derived units that the model cannot
// read, which may have a vector of an earlier text.
func embedAll(ctx context.Context, m embed.Model, units []wanted) (points []vector.Point, unreadable []string, err error) {
	vectors := map[string][]float32{}
	for _, u := range units {
		vectors[u.Text] = nil
	}
	for texts := range slices.Chunk(slices.Sorted(maps.Keys(vectors)), embedBatch) {
		made, err := m.Embed(ctx, texts)
		if err != nil {
			return nil, nil, err
		}
		for i, text := range texts {
			vectors[text] = made[i]
		}
		embedded.Add(float64(len(texts)))
	}
	for _, u := range units {
		if v := vectors[u.Text]; v != nil {
			points = append(points, vector.Point{ID: u.Key, Version: u.version(), Viewer: u.viewer, Kind: string(u.Granularity), Vector: v})
		} else if u.Granularity != rank.Event {
			unreadable = append(unreadable, u.Key)
		}
	}
	return points, unreadable, nil
}

// Forget deletes what the service holds of a household beyond what the store now has: under every model,
// each vector whose text is gone or has changed. It needs no model. The store's Vacuum then erases them.
func (s *Service) Forget(ctx context.Context, name string) error {
	h := s.household(name)
	h.invalidate()
	release, err := h.take(ctx)
	if err != nil {
		return err
	}
	defer release()

	models, err := s.Vectors.Models(ctx)
	if err != nil {
		return err
	}
	// This reads all of the household, which one without vectors is spared.
	units := sync.OnceValues(func() (work, error) { return s.changedUnits(ctx, name, 0, event.Latest) })
	for _, model := range models {
		space := vector.Space{Model: model, Household: name}
		stored, err := s.Vectors.Versions(ctx, space)
		var w work
		if err == nil && len(stored) > 0 {
			w, err = units()
		}
		if gone := stale(stored, w.wanted); err == nil && len(gone) > 0 {
			err = s.Vectors.Delete(ctx, space, gone)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
