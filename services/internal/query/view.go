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
	// eventsRead counts the events read up to position. If the store has fewer, some were forgotten.
	eventsRead uint64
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
// forgotten, or the setting or a registration is another. everForgot says whether any ever were.
func (v *viewIndex) refresh(ctx context.Context, st *store.Store, position event.Position, everForgot bool) error {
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
	return v.advance(ctx, st, position, everForgot)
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
	err := fresh.advance(ctx, st, position, false)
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
func (v *viewIndex) advance(ctx context.Context, st *store.Store, position event.Position, everForgot bool) error {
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
	filter := store.EvidenceFilter{Viewer: store.Everyone, Types: v.eventTypes, OrItems: true}
	group, reading := errgroup.WithContext(ctx)
	group.Go(func() error {
		fresh := filter
		fresh.Since, fresh.Until = v.position, &position
		return st.ScanEvidence(reading, v.household, fresh, func(l store.Logged) error {
			logged = append(logged, l)
			return nil
		})
	})
	group.Go(func() (err error) {
		changes.Outputs, changes.Removed, err = st.ChangedOutputs(reading, v.household, v.viewer, v.position)
		return err
	})
	group.Go(func() (err error) {
		if everForgot && v.eventsRead > 0 {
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

	if v.published == nil {
		v.published = map[event.Ref]store.Logged{}
	}
	settingMayChange := v.index == nil
	for _, l := range logged {
		decoded, err := l.Decode()
		if err != nil {
			return err
		}
		e := model.NewEvidence(decoded, l.Position, l.Received)
		switch {
		case e.Type == event.TypeRegistration && v.index != nil:
			return v.reload(ctx, st, position)
		case e.VisibleTo(v.viewer):
			v.published[e.Ref] = l
		case e.Item != "":
			// Another person's private revision removes the item from this view.
			e.Deleted = true
			e.Data = nil
		default:
			continue
		}
		changes.Evidence = append(changes.Evidence, e)
		if e.Item != "" || slices.Contains(settingTypes, e.Type) {
			v.settingEvidence = append(v.settingEvidence, e)
			settingMayChange = true
		}
	}
	if settingMayChange {
		setting := memory.SettingOf(memory.Current(v.settingEvidence))
		if v.index == nil {
			v.setting = setting
			v.index = lifecycle.New(&memory.View{Setting: setting, Evidence: v.registrations})
		} else if setting.Zone.String() != v.setting.Zone.String() || !reflect.DeepEqual(setting.Strategy, v.setting.Strategy) {
			return v.reload(ctx, st, position)
		}
	}
	v.index.Apply(changes)
	v.position = position
	v.eventsRead += uint64(len(logged))
	return nil
}
