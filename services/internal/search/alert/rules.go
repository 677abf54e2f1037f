package alert

import (
	"cmp"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/reading"
)

func covers(r strategy.Rule, s *event.State) bool {
	fits := func(asked, value string) bool { return asked == "" || strings.EqualFold(asked, value) }
	return s.Entity != "" && s.Entity != event.CarLocation &&
		(fits(r.Entity, s.Entity) || event.IsCustom(s.Type) && fits(r.Entity, custom.Stem(s.Entity)) || fits(r.Entity, s.Name)) && fits(r.Kind, s.Kind) && fits(r.Room, s.Room) && fits(r.Source, s.Source)
}

func (c *check) checkRules(s *state) error {
	for _, r := range c.settings.Rules {
		if !covers(r, &s.State) {
			continue
		}
		if err := c.checkRule(r, s); err != nil {
			return err
		}
	}
	return nil
}

func (c *check) checkRule(r strategy.Rule, s *state) error {
	bound, _ := r.Bound() // The strategy is valid.
	wanted := reading.WordOf(&s.State, strings.TrimSpace(r.State))
	holds := func(one reading.Reading) bool {
		if bound != nil {
			return one.Numeric && bound.Holds(one.Number)
		}
		return wordOf(&s.State, one).Is(wanted) || one.State == string(wanted)
	}
	wait := present.Minutes(r.Minutes)
	held, err := c.runOf(s, holds, 0, believedFor+wait)
	if held == nil {
		return err
	}
	if due := held.since.Add(wait); wait > 0 && c.At.Before(due) {
		c.wakeAt(due)
		return nil
	}

	a := held.alert(event.AlertCustom, s)
	where, placed := c.placeRule(r, &a)
	if !placed {
		return nil
	}
	a.Rule = r.Name
	a.Live = a.Live && !c.isCatchingUp(s.newest.Time, s.newest.Received())
	a.People = []string{cmp.Or(r.Person, s.Person)}
	a.Summary = cmp.Or(r.Say, saySensor(&s.State)+" has been "+sayState(r, bound, s.Unit)+" since "+c.sayStart(held, r.Person)+where+".")
	c.raise(a, r.Name, s.Source, s.Entity, s.Person, held.identity())
	return nil
}

// placeRule reports whether people are where a rule wants them, and says where that is.
func (c *check) placeRule(r strategy.Rule, a *event.Alert) (where string, placed bool) {
	people := c.people
	if r.Person != "" {
		people = []string{r.Person}
	}
	if r.At != "" {
		c.outlook.FollowsPeople = true
		at, _ := c.whoIsAt(r.At, people)
		if len(at) == 0 {
			return "", false
		}
		c.restOn(a, at)
		where += ", and " + c.sayPeople(at, "is", "are") + " at " + present.Clip(r.At)
	}
	if r.Away != "" {
		c.outlook.FollowsPeople = true
		at, away := c.whoIsAt(r.Away, people)
		if len(at) > 0 || len(away) == 0 {
			return "", false
		}
		c.restOn(a, away)
		where += ", and " + c.sayPeople(away, "is", "are") + " away from " + present.Clip(r.Away)
	}
	return where, true
}
