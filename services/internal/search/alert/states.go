package alert

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// believedFor is how long after a device's last reading its states are still believed.
const believedFor = 24 * time.Hour

var sensorTypes = []string{event.TypeSensorState, custom.AnyType}

// lookBacks are the ever longer times in which the start of a state is looked for.
var lookBacks = []time.Duration{3 * time.Hour, 48 * time.Hour, 31 * 24 * time.Hour}

// state is the latest of one series.
type state struct {
	event.State
	latest *model.Evidence
	// newest is its device's latest reading of any series.
	newest *model.Evidence
}

func (c *check) checkStates() error {
	filter := reading.Filter{From: math.MinInt64, To: c.At.Add(c.Ahead).UnixNano()}
	// Only the household's own rules read cars and metrics, which are many.
	if len(c.settings.Rules) == 0 {
		filter.Types = sensorTypes
	}
	all, err := c.Readings.Series(filter)
	if err != nil {
		return err
	}
	newest := map[string]*model.Evidence{}
	for _, series := range all {
		if e := series.Latest; newest[e.Source] == nil || e.At > newest[e.Source].At {
			newest[e.Source] = e
		}
	}
	for _, series := range all {
		s := &state{reading.StateOf(series.Latest), series.Latest, newest[series.Latest.Source]}
		for _, rule := range []func(*state) error{c.checkHazard, c.checkOpening, c.checkRules} {
			if err := rule(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// run is the readings since a state last began to hold.
type run struct {
	since       time.Time
	first, last reading.Reading
	// isOlder says that it began before the readings that were looked at.
	isOlder bool
}

// runOf returns nil unless a state holds. A sensor that becomes unavailable stays as it was: a smoke alarm
// that burns has not said that all is well. A lull is a pause that does not end the run.
func (c *check) runOf(s *state, holds func(reading.Reading) bool, lull, believed time.Duration) (*run, error) {
	latest := reading.Of(s.latest)
	if c.At.Sub(s.newest.Time) > believed || isAvailable(&s.State, latest) && !holds(latest) && lull == 0 {
		return nil, nil
	}
	filter := reading.Filter{Types: []string{s.Type}, Entities: []string{s.Entity}, Source: s.Source, People: []string{s.Person}, To: s.latest.At}
	found, err := c.findRun(s, filter, holds, lull)
	if found != nil {
		c.wakeAt(s.newest.Time.Add(believed + time.Second))
	}
	return found, err
}

func (c *check) findRun(s *state, filter reading.Filter, holds func(reading.Reading) bool, lull time.Duration) (found *run, err error) {
	for _, lookBack := range lookBacks {
		wider := filter
		wider.From = s.latest.Time.Add(-lookBack).UnixNano()
		readings, err := c.Readings.Readings(wider)
		if errors.Is(err, reading.ErrTooMany) {
			break
		}
		if err != nil {
			return nil, err
		}
		filter = wider
		var whole bool
		found, whole = c.lastRun(s, readings, holds, lull)
		if whole {
			return found, nil
		}
	}
	if found == nil {
		return nil, nil
	}

	// The first reading within reach changes all the time, so it must not be the alert's identity.
	filter.From, filter.To = math.MinInt64, filter.From-1
	earlier, err := c.Readings.Series(filter)
	if len(earlier) > 0 && holds(reading.Of(earlier[0].Latest)) {
		found.isOlder = true
	}
	return found, err
}

// identity stays the same for as long as the run lasts, except when it outgrows the longest look back.
func (r *run) identity() string {
	if r.isOlder {
		return ""
	}
	return instant(r.since)
}

// lastRun also reports whether earlier readings could change nothing.
func (c *check) lastRun(s *state, readings []reading.Reading, holds func(reading.Reading) bool, lull time.Duration) (found *run, whole bool) {
	resumed := c.At
	for _, r := range slices.Backward(readings) {
		switch {
		case !isAvailable(&s.State, r):
		case holds(r):
			if found == nil {
				found = &run{last: r}
			}
			found.first = r
			found.since = model.AtOffset(r.Time(), int(r.Offset))
			resumed = r.Time()
		case lull == 0 || resumed.Sub(r.Time()) >= lull:
			return found, true
		case found == nil:
			c.wakeAt(r.Time().Add(lull))
		}
	}
	return found, false
}

func (r *run) alert(kind string, s *state) event.Alert {
	evidence := slices.Compact([]event.Ref{r.first.Ref(), r.last.Ref()})
	return event.Alert{Kind: kind, Since: r.since, Source: s.Source, Entity: s.Entity, Name: s.Name, Evidence: evidence, Live: arrivedLive(s.latest)}
}

// wordOf is a reading as a word: a power is on or off, and so is a bare 1 or 0.
func wordOf(s *event.State, r reading.Reading) reading.Word {
	switch {
	case r.Numeric && reading.IsPowerMeter(s):
		return reading.PowerWord(r.Number, s.Unit)
	case r.Numeric && s.Unit == "" && (r.Number == 0 || r.Number == 1):
		return reading.WordOf(s, r.Number == 1)
	case r.Numeric:
		return reading.Word(strconv.FormatFloat(r.Number, 'f', -1, 64))
	}
	return reading.WordOf(s, r.Value(s.Type))
}

func isAvailable(s *event.State, r reading.Reading) bool { return wordOf(s, r) != "" }

var (
	alarmWords = text.WordSet("alarm alarming triggered leak leaking smoke ajar tilted heating run")
	idleWords  = text.WordSet("paused")
)

// isActive reports whether a word means open, on or set off.
func isActive(word reading.Word) bool {
	on, _ := word.Switched()
	lower := strings.ToLower(string(word))
	return on && !idleWords[lower] || alarmWords[lower]
}

func (s *state) isActive(r reading.Reading) bool { return isActive(wordOf(&s.State, r)) }

// label is the words by which a sensor is known, for matching.
type label string

func labelOf(s *event.State) label {
	object := s.Entity[strings.IndexByte(s.Entity, '.')+1:]
	words := strings.FieldsFunc(text.Fold(s.Name+" "+object), func(r rune) bool { return strings.ContainsRune(" _-./:()'’", r) })
	return label(" " + strings.Join(words, " ") + " ")
}

// has reports whether the label has any of some phrases, which are separated by commas.
func (l label) has(phrases string) bool {
	for phrase := range strings.SplitSeq(phrases, ",") {
		// Chinese has no spaces.
		if phrase[0] >= 0x80 && strings.Contains(string(l), phrase) {
			return true
		}
		if strings.Contains(string(l), " "+phrase+" ") || strings.Contains(string(l), " "+phrase+"s ") {
			return true
		}
	}
	return false
}

// housekeeping is the words of the entities that a device has beside its main one.
const housekeeping = "battery,tamper,test,fault,problem,preheat,signal,connectivity,online,firmware,update,mute,silence,identify," +
	"motion,occupancy,presence,person,camera,bell,doorbell,light,lamp,led,lock,temperature,humidity,电池,电量,故障,自检,灯,锁,人体,温度"

// isSensor reports whether a state is of a thing in the home that could be a contact or an alarm.
func isSensor(s *event.State) bool {
	domain, _, _ := strings.Cut(s.Entity, ".")
	return (s.Type == event.TypeSensorState || event.IsCustom(s.Type)) && !strings.HasPrefix(s.Source, "car/") && !otherDomains[domain]
}

var otherDomains = text.WordSet("automation script scene light lock button update camera media_player person device_tracker input_boolean fan")
