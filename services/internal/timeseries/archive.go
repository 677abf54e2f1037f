package timeseries

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/search/reading"
	"github.com/weftlog/weft/services/internal/store"
)

// Scope says whose readings an Archive has.
type Scope struct {
	Household, Viewer string
	// Position is one up to which the store is complete. A cache that has been further shows more.
	Position   event.Position
	LastForget event.Position
	Retracted  []event.Ref
}

// Archive is a reading.Archive for the length of one request.
type Archive struct {
	ctx       context.Context
	cache     *Cache
	viewer    string
	retracted map[event.Ref]bool
	catalog   func() (*catalog, error)
}

// Archive reads nothing until it is asked, and then answers everything as of one position.
func (c *Cache) Archive(ctx context.Context, s Scope) *Archive {
	a := &Archive{ctx: ctx, cache: c, viewer: s.Viewer, retracted: map[event.Ref]bool{}}
	for _, ref := range s.Retracted {
		a.retracted[ref] = true
	}
	a.catalog = sync.OnceValues(func() (*catalog, error) { return c.catalog(ctx, s.Household, s.Position, s.LastForget) })
	return a
}

// selected is the entries of one set of labels that a filter may need.
type selected struct {
	labels  *store.Labels
	entries []entry
}

func (s selected) listed() []listed {
	all := make([]listed, len(s.entries))
	for i, e := range s.entries {
		all[i] = listed{s.labels, e}
	}
	return all
}

func (a *Archive) selectFrom(c *catalog, f reading.Filter) (all []selected) {
	for labels, entries := range c.entries {
		if !a.passes(labels, f) {
			continue
		}
		entries = entries[firstFrom(entries, store.DayOf(f.From)):]
		entries = entries[:firstFrom(entries, store.DayOf(f.To)+1)]
		if len(entries) > 0 {
			all = append(all, selected{&labels, entries})
		}
	}
	return all
}

func (a *Archive) passes(l store.Labels, f reading.Filter) bool {
	among := func(list []string, value string) bool { return len(list) == 0 || slices.Contains(list, value) }
	family, _, _ := strings.Cut(l.Source, "/")
	visible := !l.Private || l.Person == a.viewer
	ofSource := f.Source == "" || f.Source == l.Source || f.Source == family
	ofEntity, ofType := among(f.Entities, l.Entity), among(f.Types, l.Type)
	if event.IsCustom(l.Type) {
		ofEntity = ofEntity || among(f.Entities, custom.Stem(l.Entity))
		ofType = ofType || among(f.Types, custom.AnyType)
	}
	return visible && ofSource && ofEntity && ofType && among(f.People, l.Person)
}

// within is those of a chunk's readings that are in the filter's time and not retracted. It must not be changed.
func (a *Archive) within(f reading.Filter, readings []reading.Reading) []reading.Reading {
	for len(readings) > 0 && readings[0].At < f.From {
		readings = readings[1:]
	}
	for len(readings) > 0 && readings[len(readings)-1].At > f.To {
		readings = readings[:len(readings)-1]
	}
	if len(a.retracted) == 0 {
		return readings
	}
	isRetracted := func(r reading.Reading) bool { return a.retracted[r.Ref()] }
	if !slices.ContainsFunc(readings, isRetracted) {
		return readings
	}
	return slices.DeleteFunc(slices.Clone(readings), isRetracted)
}

// perBatch is about how many readings are read from the store at once.
const perBatch = 100_000

// scan shows the readings of each chunk in turn.
func (a *Archive) scan(c *catalog, f reading.Filter, chunks []listed, visit func([]reading.Reading) error) error {
	for len(chunks) > 0 {
		n, count := 0, 0
		for n < len(chunks) && count < perBatch {
			count += chunks[n].count
			n++
		}
		found, err := a.cache.read(a.ctx, c, chunks[:n])
		if err != nil {
			return err
		}
		for _, one := range chunks[:n] {
			if err := visit(a.within(f, found[one.id()])); err != nil {
				return err
			}
		}
		chunks = chunks[n:]
	}
	return nil
}

// Readings lists them by time, source and id.
func (a *Archive) Readings(f reading.Filter) ([]reading.Reading, error) {
	c, err := a.catalog()
	if err != nil {
		return nil, err
	}
	var chunks []listed
	for _, s := range a.selectFrom(c, f) {
		chunks = append(chunks, s.listed()...)
	}
	count := 0
	for _, one := range chunks {
		count += one.count
	}
	if count > reading.MaxScanned {
		return nil, reading.ErrTooMany
	}
	slices.SortFunc(chunks, func(a, b listed) int { return cmp.Compare(a.day, b.day) })

	var parts [][]reading.Reading
	count = 0
	err = a.scan(c, f, chunks, func(readings []reading.Reading) error {
		readings = f.Summarise(readings)
		parts = append(parts, readings)
		count += len(readings)
		if count > reading.Max {
			return reading.ErrTooMany
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return reading.Merge(parts), nil
}
