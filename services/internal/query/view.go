package query

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/store"
)

type viewKey struct{ household, viewer string }

// viewIndex is one viewer's index. Each has its own, so that term frequencies cannot leak another
// person's words.
type viewIndex struct {
	viewKey
	// counts is as of its last read. The cache's lock guards it.
	counts lifecycle.Counts

	sync.RWMutex
	contents
}

type contents struct {
	index    *lifecycle.Memory // Nil until loaded.
	position event.Position
	setting  *settings.Household
	// eventsRead counts those of eventTypes up to position. If the store has fewer, some were forgotten.
	eventsRead uint64
	// revisions has the items of which it has read any, and hasOthers says that it has taken a revision of another type.
	revisions model.Revisions
	hasOthers bool
	// settingEvidence is what may bear on the setting.
	settingEvidence []*model.Evidence
	// registrations are all of the household's, and eventTypes the types of the events that the view reads.
	registrations []*model.Evidence
	eventTypes    []string
	// published is the visible events as they were sent, which replies quote.
	published map[event.Ref]store.Logged
}

var (
	settingTypes = []string{event.TypeStrategyChosen, event.TypeFactStated, event.TypeLocationZone}
	viewTypes    = slices.Concat(rank.Types, lifecycle.Types, settingTypes, []string{event.TypeRegistration})
)

// refresh brings the view up to a position. It reads only what has changed, unless events were
// forgotten, or the setting or a registration is another.
func (v *viewIndex) refresh(ctx context.Context, st *store.Store, position event.Position, lastForget event.Position) error {
	v.RLock()
	current := v.covers(position)
	v.RUnlock()
	if current {
		return nil
	}

	v.Lock()
	defer v.Unlock()
	if v.covers(position) {
		return nil
	}
	return v.advance(ctx, st, position, lastForget)
}

func (c *contents) covers(position event.Position) bool {
	return c.index != nil && c.position >= position
}

// size counts memories only in the household's view, since a person's would count them again.
func (v *viewIndex) size() (units int, counts lifecycle.Counts) {
	v.RLock()
	defer v.RUnlock()
	if v.index == nil {
		return 0, counts
	}
	if v.viewer == "" {
		counts = v.index.Counts()
	}
	return v.index.Len(), counts
}

// search also returns those of the result's events that the view has.
func (v *viewIndex) search(q rank.Query, a lifecycle.Asking) (rank.Result, map[event.Ref]store.Logged) {
	v.RLock()
	defer v.RUnlock()
	result, found := v.index.Recall(q, a), map[event.Ref]store.Logged{}
	for _, ref := range result.Evidence {
		if l, ok := v.published[ref]; ok {
			found[ref] = l
		}
	}
	return result, found
}

// reload starts from nothing. If that fails, the view is as it was, and the next question tries again.
func (v *viewIndex) reload(ctx context.Context, st *store.Store, position event.Position) error {
	fresh := &viewIndex{viewKey: v.viewKey}
	err := fresh.advance(ctx, st, position, 0)
	if err == nil {
		v.contents = fresh.contents
	}
	return err
}

func (v *viewIndex) loadRegistrations(ctx context.Context, st *store.Store, position event.Position) (err error) {
	v.registrations, err = st.Registrations(ctx, v.household, position)
	v.eventTypes = slices.Concat(viewTypes, custom.TypesOf(v.registrations).Having(event.AsText))
	return err
}

// advance applies what came after the view's position. It can be repeated after an error.
func (v *viewIndex) advance(ctx context.Context, st *store.Store, position event.Position, lastForget event.Position) error {
	// The count below would not show that one of those is gone.
	if v.hasOthers && v.position < lastForget {
		return v.reload(ctx, st, position)
	}
	if v.index == nil {
		if err := v.loadRegistrations(ctx, st, position); err != nil {
			return err
		}
	}
	var (
		logged  []store.Logged
		changes rank.Changes
		kept    = v.eventsRead
	)
	// Everyone's, since another person's private revision of an item still supersedes it.
	filter := store.EvidenceFilter{Viewer: store.Everyone, Types: v.eventTypes}
	group, reading := errgroup.WithContext(ctx)
	group.Go(func() error {
		fresh := filter
		fresh.Since, fresh.Until = v.position, &position
		fresh.OrItems = len(v.revisions) > 0
		held := 0
		return st.ScanEvidence(reading, v.household, fresh, func(l store.Logged) error {
			logged = append(logged, l)
			held += model.WeightOf(len(l.JSON))
			return st.CheckHeld(held)
		})
	})
	group.Go(func() (err error) {
		changes.Outputs, changes.Removed, err = st.ChangedOutputs(reading, v.household, v.viewer, v.position)
		return err
	})
	group.Go(func() (err error) {
		if lastForget != 0 && v.eventsRead > 0 {
			old := filter
			old.Until = &v.position
			kept, err = st.CountEvidence(reading, v.household, old)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if kept != v.eventsRead {
		return v.reload(ctx, st, position)
	}

	fresh := make([]*model.Evidence, len(logged))
	for i, l := range logged {
		decoded, err := l.Decode()
		if err != nil {
			return err
		}
		if decoded.Type == event.TypeRegistration && v.index != nil {
			return v.reload(ctx, st, position)
		}
		fresh[i] = model.NewEvidence(decoded, l.Position, l.Received)
	}
	others, err := v.otherRevisions(ctx, st, fresh, position)
	if err != nil {
		return err
	}
	own := model.Filter(fresh, v.reads)
	changes.Evidence = v.asSeen(slices.Concat(own, others))

	settingEvidence := v.settingEvidenceWith(changes.Evidence)
	if v.index == nil {
		v.start(memory.SettingOf(memory.Current(settingEvidence)))
	} else if len(settingEvidence) > len(v.settingEvidence) && v.hasOtherSetting(settingEvidence) {
		return v.reload(ctx, st, position)
	}

	for i, e := range fresh {
		if v.reads(e) && e.VisibleTo(v.viewer) {
			v.published[e.Ref] = logged[i]
		}
	}
	for _, e := range changes.Evidence {
		if e.Item != "" {
			v.revisions.Add(e)
		}
	}
	v.index.Apply(changes)
	v.settingEvidence = settingEvidence
	v.hasOthers = v.hasOthers || len(others) > 0
	v.position = position
	v.eventsRead += uint64(len(own))
	return nil
}

// asSeen leaves out what is private to another person. Such a revision still removes its item from this view.
func (v *viewIndex) asSeen(evidence []*model.Evidence) (seen []*model.Evidence) {
	for _, e := range evidence {
		if !e.VisibleTo(v.viewer) {
			if e.Item == "" {
				continue
			}
			e.Deleted = true
			e.Data = nil
		}
		seen = append(seen, e)
	}
	return seen
}

func (c *contents) start(setting *settings.Household) {
	c.setting = setting
	c.index = lifecycle.New(&memory.View{Setting: setting, Evidence: c.registrations})
	c.published = map[event.Ref]store.Logged{}
	c.revisions = model.Revisions{}
}

// hasOtherSetting reports whether some evidence gives another zone or strategy than the index was made with.
func (c *contents) hasOtherSetting(evidence []*model.Evidence) bool {
	setting := memory.SettingOf(memory.Current(evidence))
	return setting.Zone.String() != c.setting.Zone.String() || !reflect.DeepEqual(setting.Strategy, c.setting.Strategy)
}
