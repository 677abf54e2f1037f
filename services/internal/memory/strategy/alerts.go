package strategy

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weftlog/weft/pkg/event"
)

// A household may have maxRules of its own, each of which may say maxSayRunes.
const maxRules, maxSayRunes = 50, 300

// Alerts is when alerts are in force.
type Alerts struct {
	LeftOpenMinutes float64 `json:"left_open_minutes" min:"0" max:"240" doc:"How long a door or window must have been open, or a stove on, to count as left so."`
	AwayM           float64 `json:"away_m" min:"0" max:"5000" doc:"How far beyond the edge of a place someone must be to be away from it."`
	FetchMinutes    float64 `json:"fetch_minutes" min:"0" max:"30" doc:"The time allowed for turning round and picking something up."`
	LeaveMinutes    float64 `json:"leave_minutes" min:"1" max:"120" doc:"How long before the last moment to set off leave_now is raised."`
	LateMinutes     float64 `json:"late_minutes" min:"0" max:"60" doc:"Someone is late when even a good run would arrive this long after the start."`
	FarthestMinutes float64 `json:"farthest_minutes" min:"10" max:"360" doc:"Someone who is farther than this from an appointment is taken not to be going."`
	SilentMinutes   float64 `json:"silent_minutes" min:"1" max:"1440" doc:"The shortest silence of a device that raises an alert."`
	SilentGaps      float64 `json:"silent_gaps" min:"1.5" max:"20" doc:"A device is silent after this many times its longest usual gap, or an hour more than that gap if that is sooner."`
	RegularMinutes  float64 `json:"regular_minutes" min:"1" max:"720" doc:"A device reports regularly if its longest usual gap is at most this."`

	Off    []string `json:"off" enum:"hazard,left_open,left_behind,leave_now,late,silent" doc:"The kinds of alert that are never raised."`
	Ignore []string `json:"ignore" doc:"The sources and entities that Weft's own rules raise nothing about."`
	Rules  []Rule   `json:"rules" doc:"The household's own rules: a state, for so long, while someone is at or away from a place."`
}

// Rule raises an alert for each sensor, car signal or metric that has been in a state for so long.
type Rule struct {
	Name    string  `json:"name" doc:"A handle, which its alerts carry as rule."`
	Entity  string  `json:"entity,omitempty" doc:"The entity, VSS path or metric, or a sensor's whole name."`
	Kind    string  `json:"kind,omitempty" doc:"A sensor's kind."`
	Room    string  `json:"room,omitempty" doc:"A sensor's room."`
	Source  string  `json:"source,omitempty" doc:"The device."`
	State   string  `json:"state" doc:"A word such as on or open, or a bound such as > 8 or <= 20, in the unit that is published."`
	Minutes float64 `json:"minutes,omitempty" min:"0" max:"10080" doc:"For how long the state must have held."`
	Person  string  `json:"person,omitempty" doc:"Whose whereabouts count, and whom the alert is for. Without it, at means anybody and away_from everybody."`
	At      string  `json:"at,omitempty" doc:"The name of a place where they must be."`
	Away    string  `json:"away_from,omitempty" doc:"The name of a place where they must not be."`
	Say     string  `json:"say,omitempty" doc:"The alert's summary, in place of Weft's own."`
}

func defaultAlerts() Alerts {
	return Alerts{
		LeftOpenMinutes: 2, AwayM: 100, FetchMinutes: 2, LeaveMinutes: 10, LateMinutes: 1, FarthestMinutes: 180,
		SilentMinutes: 30, SilentGaps: 2, RegularMinutes: 180,
		Off: []string{}, Ignore: []string{}, Rules: []Rule{},
	}
}

// Bound is a rule's state that compares a number.
type Bound struct {
	Above, OrEqual bool
	Limit          float64
}

// Holds reports whether a number is beyond the bound.
func (b Bound) Holds(n float64) bool {
	if n == b.Limit {
		return b.OrEqual
	}
	return n > b.Limit == b.Above
}

// Bound reads the rule's state as one. It is nil for a word.
func (r Rule) Bound() (*Bound, error) {
	state := strings.TrimSpace(r.State)
	if strings.HasPrefix(state, "=") || strings.HasPrefix(state, "!") {
		return nil, fmt.Errorf("%q is neither a word nor a bound with <, <=, > or >=", r.State)
	}
	if !strings.HasPrefix(state, "<") && !strings.HasPrefix(state, ">") {
		return nil, nil
	}
	number, orEqual := strings.CutPrefix(state[1:], "=")
	limit, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || math.IsNaN(limit) {
		return nil, fmt.Errorf("%q needs a bare number after its sign", r.State)
	}
	return &Bound{Above: state[0] == '>', OrEqual: orEqual, Limit: limit}, nil
}

// problems finds what the tags cannot.
func (a Alerts) problems() (problems Problems) {
	if len(a.Rules) > maxRules {
		return Problems{{Field: "alerts.rules", Reason: fmt.Sprintf("has %d rules, and the most is %d", len(a.Rules), maxRules)}}
	}
	named := map[string]bool{}
	for i, r := range a.Rules {
		refuse := func(field, reason string) {
			problems = append(problems, &event.FieldError{Field: fmt.Sprintf("alerts.rules[%d].%s", i, field), Reason: reason})
		}
		switch {
		case !event.ValidHandle(r.Name):
			refuse("name", "must be a handle, such as freezer-warm")
		case named[r.Name]:
			refuse("name", "is that of another rule")
		}
		named[r.Name] = true
		if r.Entity+r.Kind+r.Room+r.Source == "" {
			refuse("entity", "is required, unless there is a kind, room or source")
		}
		if strings.TrimSpace(r.State) == "" {
			refuse("state", "is required")
		}
		if _, err := r.Bound(); err != nil {
			refuse("state", err.Error())
		}
		if utf8.RuneCountInString(r.Say) > maxSayRunes {
			refuse("say", fmt.Sprintf("is over %d characters", maxSayRunes))
		}
		if r.Person != "" && !event.ValidHandle(r.Person) {
			refuse("person", "must be a handle, such as mei")
		}
	}
	return problems
}
