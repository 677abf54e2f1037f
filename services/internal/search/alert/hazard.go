package alert

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

// dangers has what each class of sensor detects, and the words of one that gives no class.
var dangers = []struct{ kind, detects, words string }{
	{"carbon_monoxide", "carbon monoxide", "carbon monoxide,co,一氧化碳"},
	{"smoke", "smoke", "smoke,fire alarm,烟雾,烟感,rauchmelder,rookmelder"},
	{"gas", "gas", "gas,燃气报警,燃气泄漏,天然气"},
	{"moisture", "a leak", leakWords},
}

// otherKinds is what hubs besides Home Assistant call those classes.
var otherKinds = map[string]string{"leak": "moisture", "water_leak": "moisture", "flood": "moisture", "co": "carbon_monoxide", "fire": "smoke"}

const (
	leakWords = "leak,leakage,flood,water alarm,水浸,漏水"
	// burners use gas, and do not detect it.
	burners = "boiler,heating,heater,valve,fireplace,meter,grill"
	// wetByDesign is what a moisture sensor may watch, other than a leak.
	wetByDesign = "shower,bath,bathtub,rain,soil,plant,garden,lawn,bed,nappy,diaper,淋浴,雨,土壤"
)

// dangerOf is what a sensor would detect, or "" if it is no alarm. A meter of gas or of damp is none.
func dangerOf(s *event.State) string {
	if !isSensor(s) || s.Unit != "" || strings.HasPrefix(s.Entity, "switch.") || strings.HasPrefix(s.Entity, "sensor.") && isNumber(s) {
		return ""
	}
	for _, d := range dangers {
		switch cmp.Or(otherKinds[s.Kind], s.Kind) {
		case d.kind:
			if words := labelOf(s); d.kind != "moisture" || words.has(leakWords) || !words.has(wetByDesign) {
				return d.detects
			}
		case "", "safety":
			if words := labelOf(s); words.has(d.words) && !words.has(housekeeping) && !words.has(burners) && !words.has(stoveWords) {
				return d.detects
			}
		}
	}
	return ""
}

func isNumber(s *event.State) bool {
	written, _ := s.Value.(string)
	_, err := strconv.ParseFloat(written, 64)
	return err == nil
}

func (c *check) checkHazard(s *state) error {
	danger := dangerOf(&s.State)
	if danger == "" {
		return nil
	}
	on, err := c.runOf(s, s.isActive, 0, believedFor)
	if on == nil {
		return err
	}
	a := on.alert(event.AlertHazard, s)
	a.Summary = saySensor(&s.State) + " has detected " + danger + ", since " + c.sayStart(on, "") + "."
	if on.last.Ref() != s.latest.Ref {
		a.Summary += " It has not answered since " + c.sayTime(s.latest.Time, "") + "."
	}
	c.raise(a, s.Source, s.Entity, on.identity())
	return nil
}
