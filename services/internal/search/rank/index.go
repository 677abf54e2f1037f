// Package rank answers a question from one viewer's memory: the best evidence, a context that
// fits a budget, and a trace of why.
//
// New builds an Index from a view, Index.Apply keeps it current, and Index.Recall searches it.
// The answer depends only on what the index holds, never on the order in which it got there.
// Vectors are optional, and come in with the query.
package rank

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// slot is a unit's place in the index. Slot zero is never used, and stands for none.
type slot = int32

// entry is a unit in the index. A question about a time passes over them all, so it is small: a pass
// should not read its content, which lies elsewhere in RAM.
type entry struct {
	live, isFact bool
	// On a sitting's first entry: whether an assistant spoke in it, and its length in terms.
	assisted      bool
	sittingLength int32
	length        int32 // In terms.
	// sitting is the first slot of its sitting of a conversation, and opens says that this is that slot.
	sitting  slot
	opens    bool
	evidence *model.Evidence // Of an event.
	// from and to are the wall-clock seconds that it is about: for a calendar entry, those of
	// the appointment. written is when it was recorded, and day numbers that local day.
	day               int32
	from, to, written int64

	manner
	*content
}

type content struct {
	Unit
	output memory.Output // Of anything but an event.
	// scene and episode hold the event.
	scene, episode slot
}

// noContent is that of every entry that is not live. It is never written.
var noContent = &content{}

// closing is when a scene closes, in Unix seconds.
type closing struct {
	slot slot
	at   int64
}

// posting repeats its unit's length, so that scoring need not read the entry. Both numbers stop at maxCount.
type posting struct {
	slot          slot
	count, length uint16
}

const maxCount = math.MaxUint16

// postings may name entries that are no longer live. units counts the others.
type postings struct {
	list  []posting
	units int
}

// Index is one viewer's memory, arranged for search. Recall may run concurrently with itself,
// but not with Apply.
type Index struct {
	setting *settings.Household
	entries []entry
	slots   map[string]slot
	terms   map[string]*postings
	// roots lists the terms by their first letters.
	roots map[string][]rooted
	// These spare a question from reading every entry. Like postings, they may name entries that are no longer live.
	derived      map[Granularity][]slot // The units that are not events.
	observations []slot
	images       []imaged
	closings     []closing
	// These have a value for every slot. Those of unitDays are places in days.
	isLive, isEvent []bool
	neighbours      []neighbours
	unitDays        []int32
	// dayPlaces numbers the days without gaps, so that a question can count by day in a slice. days is its inverse.
	dayPlaces map[int32]int32
	days      []int32

	events, eventTerms, assistantTurns int
	dayLengths                         map[int32]int32
	revisions                          model.Revisions
	// captions holds a model's latest caption of each photo, by the photo's key.
	captions map[string]*model.Evidence
	// captioned gives a photo's key for that of its caption.
	captioned map[string]string
	// tracks and threads list events in time order.
	tracks, threads map[string][]slot
	// citers lists the scenes that link to an event, and the facts that depend on it.
	citers    map[event.Ref][]slot
	timelines map[string][]slot // Facts, by entity.
	endings   map[int64][]slot  // Facts that nothing superseded, by their end in Unix nanoseconds.

	entities map[string]*event.Entity
	names    map[string][]name // By first term.
	places   *graph.Gazetteer
	calendar *calendar.Calendar

	clocks *memory.Clocks
	// inUTC lists the events that have no offset of their own. staleClocks is where scenes have changed since
	// their wall-clock times were worked out, and is empty outside Apply.
	inUTC       map[memory.ClockSlot][]slot
	staleClocks map[memory.ClockSlot]bool
}

// New indexes a view.
func New(v *memory.View) *Index {
	x := &Index{
		setting: v.Setting, entries: []entry{{content: noContent}}, slots: map[string]slot{}, terms: map[string]*postings{},
		roots: map[string][]rooted{}, derived: map[Granularity][]slot{}, dayPlaces: map[int32]int32{0: 0}, days: []int32{0},
		isLive: []bool{false}, isEvent: []bool{false}, neighbours: make([]neighbours, 1), unitDays: []int32{0},
		dayLengths: map[int32]int32{}, revisions: model.Revisions{},
		captions: map[string]*model.Evidence{}, captioned: map[string]string{},
		tracks: map[string][]slot{}, threads: map[string][]slot{},
		citers: map[event.Ref][]slot{}, timelines: map[string][]slot{}, endings: map[int64][]slot{}, entities: map[string]*event.Entity{},
		places: graph.NewGazetteer(nil), calendar: calendar.New(nil, v.Setting.Zone),
		clocks: memory.NewClocks(v.Setting), inUTC: map[memory.ClockSlot][]slot{}, staleClocks: map[memory.ClockSlot]bool{},
	}
	x.Apply(Changes{Evidence: v.Evidence, Outputs: v.Outputs()})
	return x
}

// Changes are what happened to a view. Applying one twice does no harm.
type Changes struct {
	// Evidence may hold any revision of an item, in any order, but only what the viewer may see.
	Evidence []*model.Evidence
	// Outputs are new or changed.
	Outputs []memory.Output
	Removed []memory.Key
}

// Len is the number of units.
func (x *Index) Len() int { return len(x.slots) }

// EntityCount is the number of entities, which are not units.
func (x *Index) EntityCount() int { return len(x.entities) }

// Gazetteer names the view's places.
func (x *Index) Gazetteer() *graph.Gazetteer { return x.places }

// FactsCiting lists the facts that depend on an event.
func (x *Index) FactsCiting(ref event.Ref) []*event.Fact { return x.factsAmong(x.citers[ref]) }

// FactsOf lists an entity's facts, the newest first.
func (x *Index) FactsOf(entity string) []*event.Fact { return x.factsAmong(x.timelines[entity]) }

func (x *Index) factsAmong(slots []slot) (facts []*event.Fact) {
	for _, s := range x.alive(slots) {
		if fact := x.factAt(s); fact != nil {
			facts = append(facts, fact)
		}
	}
	return facts
}

// Units lists the units, by key.
func (x *Index) Units() []Unit {
	units := make([]Unit, 0, x.Len())
	for _, key := range slices.Sorted(maps.Keys(x.slots)) {
		units = append(units, x.entries[x.slots[key]].Unit)
	}
	return units
}

// Apply brings the index up to date, at a cost that follows the size of the change.
func (x *Index) Apply(c Changes) {
	x.addEvidence(c.Evidence)

	renamed := false
	for _, key := range c.Removed {
		x.removeOutput(key)
		if key.Class == memory.Entity {
			delete(x.entities, key.ID)
			renamed = true
		}
	}
	for _, output := range c.Outputs {
		if entity, ok := output.(*event.Entity); ok {
			x.entities[entity.ID] = entity
			renamed = true
		}
	}
	if renamed {
		x.rename()
	}
	for _, output := range c.Outputs {
		x.addOutput(output)
	}
	x.resetClocks()

	// Each change to an output leaves a dead entry, and a growing scene changes often.
	const slack = 1000
	if len(x.entries) > 2*x.Len()+slack {
		x.compact()
	}
}

// compact rebuilds the index without its dead entries.
func (x *Index) compact() {
	var c Changes
	for _, e := range x.entries {
		switch {
		case !e.live, e.Granularity == Keywords:
		case e.evidence != nil:
			c.Evidence = append(c.Evidence, e.evidence)
		default:
			c.Outputs = append(c.Outputs, e.output)
		}
	}
	fresh := New(&memory.View{Setting: x.setting, Entities: slices.Collect(maps.Values(x.entities))})
	fresh.captions, fresh.captioned = x.captions, x.captioned
	fresh.Apply(c)
	fresh.revisions = x.revisions
	*x = *fresh
}

func (x *Index) addEvidence(evidence []*model.Evidence) {
	tracks, threads, appointments := map[string]bool{}, map[string]bool{}, false
	touch := func(e *model.Evidence) (track, thread string) {
		track, thread = fusion.Track(e), ThreadOf(e)
		tracks[track], threads[thread] = true, true
		appointments = appointments || e.Type == event.TypeCalendarEntry
		return track, thread
	}
	for _, e := range evidence {
		if e.Item != "" {
			old, won := x.revisions.Add(e)
			if !won {
				continue
			}
			if old != nil && x.remove(EventKey(old.Ref)) {
				touch(old)
			}
		}
		if inference, ok := e.Data.(*event.Inference); ok && inference.Caption != "" && len(inference.Saw) == 1 {
			e = x.addCaption(e, inference.Saw[0])
			if e == nil {
				continue
			}
		}
		u, ok := EventUnit(e)
		if !ok || x.slots[u.Key] != 0 {
			continue
		}
		if caption := x.captionOf(e); caption != "" {
			u.Text = strings.TrimSpace(caption + "\n" + u.Text)
		}
		s := x.add(entry{content: &content{Unit: u}, evidence: e, manner: mannerOf(e)})
		x.noteClock(s, e)
		track, thread := touch(e)
		x.tracks[track] = append(x.tracks[track], s)
		if thread != "" {
			x.threads[thread] = append(x.threads[thread], s)
		}
	}

	for track := range tracks {
		x.tracks[track] = x.inOrder(x.tracks[track])
	}
	for thread := range threads {
		x.threads[thread] = x.inOrder(x.threads[thread])
		x.cutSittings(x.threads[thread])
	}
	if appointments {
		var entries []*model.Evidence
		for i := range x.entries {
			if e := &x.entries[i]; e.live && e.Kind == event.TypeCalendarEntry {
				entries = append(entries, e.evidence)
			}
		}
		slices.SortFunc(entries, model.Compare)
		x.calendar = calendar.New(entries, x.setting.Zone)
	}
}

func (x *Index) inOrder(events []slot) []slot {
	events = slices.DeleteFunc(events, func(s slot) bool { return !x.entries[s].live })
	slices.SortFunc(events, func(a, b slot) int { return model.Compare(x.entries[a].evidence, x.entries[b].evidence) })
	return events
}

func (x *Index) add(e entry) slot {
	s := slot(len(x.entries))
	e.live = true
	e.isFact = e.Granularity == Fact
	x.setWallTimes(&e)
	x.isLive = append(x.isLive, true)
	x.isEvent = append(x.isEvent, e.evidence != nil)
	x.neighbours = append(x.neighbours, neighbours{})
	x.unitDays = append(x.unitDays, x.placeOfDay(e.day))
	if imageCount(&e) > 0 {
		x.images = append(x.images, imaged{s, isLocated(e.evidence)})
	}
	if e.evidence == nil {
		x.derived[e.Granularity] = append(x.derived[e.Granularity], s)
	} else if observed(e.Kind) {
		x.observations = append(x.observations, s)
	}

	// Unsaid terms do not count towards the length, or they would weaken the unit's other matches.
	terms := e.saidTerms()
	e.length = int32(len(terms))
	for _, term := range append(terms, unsaidTerms(&e.Unit, terms)...) {
		p := x.terms[term]
		if p == nil {
			p = x.addTerm(strings.Clone(term))
		}
		if n := len(p.list); n > 0 && p.list[n-1].slot == s {
			p.list[n-1].count = min(p.list[n-1].count, maxCount-1) + 1
		} else {
			p.list = append(p.list, posting{s, 1, uint16(min(e.length, maxCount))})
			p.units++
		}
	}
	x.tally(&e, 1)
	x.entries = append(x.entries, e)
	x.slots[e.Key] = s
	return s
}

func (x *Index) addTerm(term string) *postings {
	x.terms[term] = &postings{}
	if root := rootOf(term); root != "" {
		x.roots[root] = append(x.roots[root], rooted{term, x.terms[term]})
	}
	return x.terms[term]
}

func (x *Index) tally(e *entry, sign int32) {
	if e.evidence == nil {
		return
	}
	x.events += int(sign)
	if e.byAssistant {
		x.assistantTurns += int(sign)
	}
	x.eventTerms += int(sign * e.length)
	x.dayLengths[e.day] += sign * e.length
	if x.dayLengths[e.day] == 0 {
		delete(x.dayLengths, e.day)
	}
}

func (x *Index) remove(key string) bool {
	s := x.slots[key]
	if s == 0 {
		return false
	}
	e := &x.entries[s]
	terms := e.saidTerms()
	for _, term := range distinct(append(terms, unsaidTerms(&e.Unit, terms)...)) {
		x.terms[term].units--
	}
	if scene, ok := e.output.(*model.Scene); ok {
		x.clocks.Remove(scene, x.clockChanged)
	}
	x.tally(e, -1)
	*e = entry{content: noContent}
	x.isLive[s] = false
	x.neighbours[s] = neighbours{}
	delete(x.slots, key)
	return true
}

func distinct[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}

func (x *Index) removeOutput(key memory.Key) {
	for _, unit := range OutputKeys(key) {
		x.remove(unit)
	}
}

func (x *Index) addOutput(output memory.Output) {
	x.removeOutput(memory.HeadOf(output).Key)
	for _, u := range OutputUnits(output, x.places) {
		s := x.add(entry{content: &content{Unit: u, output: output}})
		switch u.Granularity {
		case Scene:
			scene := output.(*model.Scene)
			x.clocks.Add(scene, x.clockChanged)
			x.closings = append(x.closings, closing{s, scene.Closes.Unix()})
			for _, member := range x.members(s) {
				x.entries[member].scene = s
			}
		case Episode:
			for _, member := range x.members(s) {
				x.entries[member].episode = s
			}
		case Fact:
			fact := output.(*event.Fact)
			x.timelines[fact.Entity] = append(x.timelines[fact.Entity], s)
			if !fact.ValidTo.IsZero() && fact.SupersededBy == "" {
				x.endings[fact.ValidTo.UnixNano()] = append(x.endings[fact.ValidTo.UnixNano()], s)
			}
		}
		for _, ref := range cited(output) {
			x.citers[ref] = append(x.citers[ref], s)
		}
	}
}

// cited lists the events that an output points to without holding them.
func cited(output memory.Output) []event.Ref {
	switch v := output.(type) {
	case *event.Fact:
		return v.Evidence
	case *model.Scene:
		refs := make([]event.Ref, len(v.Links))
		for i, link := range v.Links {
			refs[i] = link.Event
		}
		return refs
	}
	return nil
}

// members lists the indexed events that a scene or episode holds, or that a fact depends on.
func (x *Index) members(s slot) []slot {
	output := x.entries[s].output
	if fact, ok := output.(*event.Fact); ok {
		return x.slotsOf(fact.Evidence)
	}
	holding := memory.HoldingOf(output)
	if holding == nil {
		return nil
	}
	members := x.slotsOf(holding.Refs)
	for _, span := range holding.Spans {
		track := x.tracks[span.Track]
		i, _ := slices.BinarySearchFunc(track, span.From, func(s slot, at int64) int { return cmp.Compare(x.entries[s].evidence.At, at) })
		for ; i < len(track) && x.entries[track[i]].evidence.At <= span.To; i++ {
			members = append(members, track[i])
		}
	}
	return members
}

func (x *Index) slotsOf(refs []event.Ref) []slot {
	var slots []slot
	for _, ref := range refs {
		if s := x.slots[EventKey(ref)]; s != 0 {
			slots = append(slots, s)
		}
	}
	return slots
}

// alive returns those of the slots that are live, in an order that does not depend on arrival.
func (x *Index) alive(slots []slot) []slot {
	live := slices.DeleteFunc(slices.Clone(slots), func(s slot) bool { return !x.entries[s].live })
	slices.SortFunc(live, x.newestFirst)
	return slices.Compact(live)
}

func (x *Index) newestFirst(a, b slot) int {
	if c := x.entries[b].Start.Compare(x.entries[a].Start); c != 0 {
		return c
	}
	return cmp.Compare(x.entries[a].Key, x.entries[b].Key)
}

// rename follows a change of entities: their names, and the summaries that name a place.
func (x *Index) rename() {
	entities := slices.SortedFunc(maps.Values(x.entities), func(a, b *event.Entity) int { return cmp.Compare(a.ID, b.ID) })
	x.places, x.names = graph.NewGazetteer(entities), indexNames(entities)
	for s := range len(x.entries) {
		e := &x.entries[s]
		if e.Granularity != Scene && e.Granularity != Episode {
			continue
		}
		if u := OutputUnits(e.output, x.places)[0]; u.Text != e.Text || u.tags != e.tags {
			x.addOutput(e.output)
		}
	}
}
