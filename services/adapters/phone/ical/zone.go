package ical

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // WindowsTimezoneToIANA finds nothing on a host without zone files otherwise.

	ics "github.com/arran4/golang-ical"

	"github.com/weftlog/weft/pkg/tz"
)

// zones resolves the TZIDs of one calendar.
type zones struct {
	defined map[string]*component
	found   map[zoneKey]*time.Location
}

type zoneKey struct {
	id   string
	year int // Zero for a zone that is known by its name.
}

// resolve returns the zone in which to read a clock reading, or nil. It goes by the name if that
// is an IANA or a Windows one, and otherwise by the rules that the calendar defines for it.
func (z *zones) resolve(id string, wall time.Time) *time.Location {
	zone, seen := z.found[zoneKey{id: id}]
	if !seen {
		zone = byName(id)
		z.found[zoneKey{id: id}] = zone
	}
	if zone != nil || z.defined[id] == nil {
		return zone
	}

	key := zoneKey{id, wall.Year()}
	zone, seen = z.found[key]
	if !seen {
		zone = byRules(z.defined[id], wall.Year())
		z.found[key] = zone
	}
	if offset, ok := offsetAt(z.defined[id], wall); zone == nil && ok {
		return time.FixedZone("", offset)
	}
	return zone
}

var ianaName = regexp.MustCompile(`^(UTC|GMT|[A-Z][A-Za-z]+(/[A-Za-z0-9_+-]+){1,2})$`)

func byName(id string) *time.Location {
	// The library loads the host's form of the zone, so only its name is taken.
	if zone := ics.WindowsTimezoneToIANA(id); zone != nil {
		pinned, _ := tz.Load(zone.String()) // Nil if it is unknown.
		return pinned
	}
	// Some programs put a prefix first, as in /mozilla.org/20070129_1/Europe/Berlin.
	for name, more := id, true; more; _, name, more = strings.Cut(name, "/") {
		if ianaName.MatchString(name) {
			if zone, err := tz.Load(name); err == nil {
				return zone
			}
		}
	}
	return nil
}

// summerZones has one zone for each widely used pair of offset and summer-time rule.
var summerZones = strings.Fields(`
	Europe/London Europe/Berlin Europe/Helsinki Atlantic/Azores Europe/Chisinau Asia/Jerusalem Asia/Beirut Africa/Cairo
	America/St_Johns America/Halifax America/New_York America/Chicago America/Denver America/Los_Angeles America/Anchorage
	America/Adak America/Havana America/Mexico_City America/Santiago America/Sao_Paulo America/Asuncion America/Nuuk
	Australia/Adelaide Australia/Sydney Pacific/Auckland`)

// byRules finds an IANA zone that keeps the same clock all year, since a series can name no other.
func byRules(defined *component, year int) *time.Location {
	var days []time.Time
	var offsets []int
	for day := time.Date(year, 1, 1, 12, 0, 0, 0, time.UTC); day.Year() == year; day = day.AddDate(0, 0, 3) {
		offset, ok := offsetAt(defined, day)
		if !ok {
			return nil
		}
		days = append(days, day)
		offsets = append(offsets, offset)
	}

	// The sign of an Etc zone is the reverse of its offset's.
	for _, name := range append([]string{fmt.Sprintf("Etc/GMT%+d", -offsets[0]/3600)}, summerZones...) {
		zone, err := tz.Load(name)
		if err == nil && slices.EqualFunc(days, offsets, func(day time.Time, want int) bool {
			_, offset := day.Add(-time.Duration(want) * time.Second).In(zone).Zone()
			return offset == want
		}) {
			return zone
		}
	}
	return nil
}

// offsetAt returns the offset of the observance that began last before a clock reading.
func offsetAt(defined *component, wall time.Time) (offset int, ok bool) {
	var latest time.Time
	for _, observance := range defined.children {
		to, err := time.Parse("-0700", fmt.Sprintf("%.5s", observance.text("TZOFFSETTO")))
		if err != nil {
			continue
		}
		for _, onset := range onsets(observance, wall.Year()) {
			if !onset.After(wall) && (!ok || onset.After(latest)) {
				_, offset = to.Zone()
				latest, ok = onset, true
			}
		}
	}
	return offset, ok
}

var weekdayRule = regexp.MustCompile(`^([-+]?\d)?(SU|MO|TU|WE|TH|FR|SA)$`)

// onsets lists when an observance begins: its stated dates, and its yearly ones around a year.
func onsets(observance *component, year int) []time.Time {
	first, err := time.Parse(basicTime, observance.text("DTSTART"))
	if err != nil {
		return nil
	}
	all := []time.Time{first}
	for _, p := range observance.properties["RDATE"] {
		for text := range strings.SplitSeq(p.value, ",") {
			if t, err := time.Parse(basicTime, text); err == nil {
				all = append(all, t)
			}
		}
	}

	rule := map[string]string{}
	for part := range strings.SplitSeq(observance.text("RRULE"), ";") {
		key, value, _ := strings.Cut(part, "=")
		rule[key] = value
	}
	month, _ := strconv.Atoi(rule["BYMONTH"])
	weekday := weekdayRule.FindStringSubmatch(rule["BYDAY"])
	if month == 0 || weekday == nil {
		return all
	}
	nth, _ := strconv.Atoi(weekday[1] + rule["BYSETPOS"])

	for y := year - 1; y <= year; y++ {
		var days []time.Time
		for t := time.Date(y, time.Month(month), 1, first.Hour(), first.Minute(), 0, 0, time.UTC); int(t.Month()) == month; t = t.AddDate(0, 0, 1) {
			listed := rule["BYMONTHDAY"] == "" || slices.Contains(strings.Split(rule["BYMONTHDAY"], ","), strconv.Itoa(t.Day()))
			if listed && strings.EqualFold(t.Weekday().String()[:2], weekday[2]) {
				days = append(days, t)
			}
		}
		i := min(max(nth-1, 0), len(days)-1)
		if nth < 0 {
			i = len(days) + nth
		}
		if i >= 0 && !days[i].Before(first) && (rule["UNTIL"] == "" || days[i].Format(basicDate) <= rule["UNTIL"]) {
			all = append(all, days[i])
		}
	}
	return all
}
