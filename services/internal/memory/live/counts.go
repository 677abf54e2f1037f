package live

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// A day's counts of steps are kept apart from its plan, so that a sample costs one sum of its person's date.
//
// A sample with an offset has its dates for good. One without is floating: it is on the clock of its person's
// nearest scene, so a change to scenes may move it to other hours or another date.

// counter is what a dataflow needs to put floating samples on their dates.
type counter struct {
	// clocks has the readings of every scene in the window's sound range, even those that were evicted.
	clocks *memory.Clocks
	// floating is by person, and sorted by instant.
	floating map[string][]floating
	// consulted is, by day, the time whose scenes decide which floating samples count for it. It never shrinks.
	consulted map[int]memory.Interval
}

// floating is a sample without an offset, on the clock that it has for now.
type floating struct {
	at int64
	episode.StepSample
}

// count is one person's samples of one date, and their sum.
type count struct {
	episode.StepCount
	samples []episode.StepSample // Sorted.
	stale   bool
}

// clockChange is a reading of a person's clock that came or went.
type clockChange struct {
	person string
	at     time.Time
}

func newCounter(s *settings.Household) counter {
	return counter{memory.NewClocks(s), map[string][]floating{}, map[int]memory.Interval{}}
}

func withinClockReach(at int64) memory.Interval {
	return memory.Interval{From: at, To: at}.Pad(memory.ClockReach)
}

func firstFloatingAt(samples []floating, at int64) int {
	return sort.Search(len(samples), func(i int) bool { return samples[i].at >= at })
}

// updateClocks follows a change to a scene. Either form may be nil.
func (s *step) updateClocks(before, after *model.Scene) {
	s.clocks.Replace(before, after, func(person string, at time.Time) {
		s.touched = s.touched.Union(withinClockReach(at.UnixNano()))
		if len(s.floating[person]) > 0 {
			s.reclocked = append(s.reclocked, clockChange{person, at})
		}
	})
}

// updateCounts brings the days' samples up to date with an edit. The clocks must have had the step's changes to scenes.
func (s *step) updateCounts(add, remove []onTrack) {
	for _, e := range remove {
		s.removeSample(e.Evidence)
	}
	for _, change := range s.reclocked {
		s.moveFloating(change.person, s.clocks.Nearest(change.person, change.at))
	}
	for _, e := range add {
		s.addSample(e.Evidence)
	}
}

func (s *step) addSample(e *model.Evidence) {
	sample, ok := episode.StepSampleOf(e)
	if !ok {
		return
	}
	if model.Offset(e.Time) == 0 {
		sample = s.localise(e.Person, floating{e.At, sample})
		samples := s.floating[e.Person]
		s.floating[e.Person] = slices.Insert(samples, firstFloatingAt(samples, e.At+1), floating{e.At, sample})
		s.consult(floating{e.At, sample})
	}
	s.updateDates(e.Person, sample, true)
}

func (s *step) removeSample(e *model.Evidence) {
	sample, ok := episode.StepSampleOf(e)
	if !ok {
		return
	}
	if model.Offset(e.Time) == 0 {
		samples := s.floating[e.Person]
		from, to := firstFloatingAt(samples, e.At), firstFloatingAt(samples, e.At+1)
		i := slices.IndexFunc(samples[from:to], func(held floating) bool { return held.AtOffset(0) == sample })
		if i < 0 {
			s.lacking = true
			return
		}
		sample = samples[from+i].StepSample
		s.floating[e.Person] = slices.Delete(samples, from+i, from+i+1)
	}
	s.updateDates(e.Person, sample, false)
}

// moveFloating reads the clock again for a person's floating samples that start in a range.
func (s *step) moveFloating(person string, in memory.Interval) {
	samples := s.floating[person]
	for i := firstFloatingAt(samples, in.From); i < len(samples) && samples[i].at <= in.To; i++ {
		held := &samples[i]
		if moved := s.localise(person, *held); moved != held.StepSample {
			s.updateDates(person, held.StepSample, false)
			s.updateDates(person, moved, true)
			held.StepSample = moved
		}
	}
}

// localise returns a floating sample on its person's clock.
func (s *step) localise(person string, sample floating) episode.StepSample {
	s.touched = s.touched.Union(withinClockReach(sample.at))
	local, _ := s.clocks.Local(time.Unix(0, sample.at).UTC(), person)
	return sample.AtOffset(model.Offset(local))
}

// consult notes the scenes that a floating sample goes by, for each day that any clock could put it on.
func (c *counter) consult(sample floating) {
	first, _ := sample.AtOffset(-settings.MaxOffsetS).Dates()
	_, last := sample.AtOffset(settings.MaxOffsetS).Dates()
	for n := first; n <= last; n++ {
		c.consulted[n] = c.consultedFor(n).Union(withinClockReach(sample.at))
	}
}

func (c *counter) consultedFor(n int) memory.Interval {
	if in, ok := c.consulted[n]; ok {
		return in
	}
	return memory.Never
}

// updateDates adds a sample to its dates or removes it.
func (s *step) updateDates(person string, sample episode.StepSample, present bool) {
	if s.recounted == nil {
		s.recounted = map[int]bool{}
	}
	for n, last := sample.Dates(); n <= last; n++ {
		c := s.dayAt(n).countOf(person)
		i, found := slices.BinarySearchFunc(c.samples, sample, episode.CompareStepSamples)
		if present {
			c.samples = slices.Insert(c.samples, i, sample)
		} else if found {
			c.samples = slices.Delete(c.samples, i, i+1)
		}
		c.stale = true
		s.recounted[n] = true
	}
}

func (d *day) findCount(person string) (int, bool) {
	return slices.BinarySearchFunc(d.counts, person, func(c count, person string) int { return cmp.Compare(c.Person, person) })
}

// countOf returns a person's count, which it adds if there is none.
func (d *day) countOf(person string) *count {
	i, found := d.findCount(person)
	if !found {
		d.counts = slices.Insert(d.counts, i, count{})
		d.counts[i].Person = person
	}
	return &d.counts[i]
}

// sumCounts adds up the day's stale counts, and joins them all to what was planned.
func (s *step) sumCounts(n int, d *day) {
	d.counts = slices.DeleteFunc(d.counts, func(c count) bool { return len(c.samples) == 0 })
	sums := make([]episode.StepCount, 0, 8)
	for i := range d.counts {
		c := &d.counts[i]
		if c.stale && !s.borrowCount(n, c) {
			c.StepCount = episode.CountSteps(n, c.Person, c.samples)
		}
		c.stale = false
		sums = append(sums, c.StepCount)
	}
	d.summary = episode.WithSteps(n, d.planned, sums, s.setting)
}

// samplesHeld counts the days' samples and the floating ones.
func (f *dataflow) samplesHeld() (n int) {
	for _, d := range f.days {
		for _, c := range d.counts {
			n += len(c.samples)
		}
	}
	for _, samples := range f.floating {
		n += len(samples)
	}
	return n
}

// consultedFrom is the earliest time that the counts rely on, of the days that begin at or after t.
func (c *counter) consultedFrom(t int64) int64 {
	earliest := t
	for n, in := range c.consulted {
		if dayInterval(n).From >= t {
			earliest = min(earliest, in.From)
		}
	}
	return earliest
}

// evictSamples drops what is before t, and reports whether there was any.
func (c *counter) evictSamples(t int64) (dropped bool) {
	for person, samples := range c.floating {
		if i := firstFloatingAt(samples, t); i > 0 {
			c.floating[person] = slices.Clone(samples[i:])
			dropped = true
		}
	}
	days := len(c.consulted)
	maps.DeleteFunc(c.consulted, func(n int, _ memory.Interval) bool { return dayInterval(n).From < t })
	return c.clocks.Evict(t) || dropped || len(c.consulted) < days
}
