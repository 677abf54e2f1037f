// Package ical reads iCalendar (RFC 5545). It leaves recurrences for Weft to expand.
package ical

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
)

const (
	basicDate = "20060102"
	basicTime = "20060102T150405"
)

// Format maps each VEVENT to a calendar entry. Entries are items, so that an edited one replaces
// its older self; an unchanged one has the same id in every export.
type Format struct{}

var beginsCalendar = regexp.MustCompile(`(?im)^BEGIN:VCALENDAR\s*$`)

// Name implements adapters.Format.
func (Format) Name() string { return "icalendar" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool {
	return beginsCalendar.MatchString(f.Head[:min(len(f.Head), 256)])
}

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	raw, err := scan.Whole(f.Raw())
	if err != nil {
		return err
	}
	root, err := parse(f.Decode(fixFolds(raw)), out.Damaged)
	for _, c := range root.children {
		readCalendar(out, c)
	}
	return err
}

type calendar struct {
	out       *adapters.Emitter
	zones     zones
	home      *time.Location // Of floating times, if the calendar names one.
	cancelled bool
	users     map[string]int  // How many entries have each UID and SEQUENCE.
	replaced  map[string]bool // The items of instances that have an entry of their own.
}

func readCalendar(out *adapters.Emitter, root *component) {
	c := calendar{
		out: out, zones: zones{map[string]*component{}, map[zoneKey]*time.Location{}}, replaced: map[string]bool{}, users: map[string]int{},
		home: byName(root.text("X-WR-TIMEZONE")), cancelled: strings.EqualFold(root.text("METHOD"), "CANCEL"),
	}
	var series, instances []*component
	for _, child := range root.children {
		switch {
		case child.name == "VTIMEZONE":
			c.zones.defined[child.text("TZID")] = child
		case child.name != "VEVENT":
			out.At(child.line)
			out.Skip("a " + scan.Quote(child.name) + ", which is not an appointment")
		case child.text("RECURRENCE-ID") != "":
			instances = append(instances, child)
		default:
			series = append(series, child)
			c.users[version(child)]++
		}
	}
	for _, entry := range append(instances, series...) {
		out.At(entry.line)
		c.entry(entry)
	}
}

func version(v *component) string { return v.text("UID") + " " + v.text("SEQUENCE") }

// moment is a date or a time.
type moment struct {
	time.Time
	isDate bool
}

func (m moment) String() string {
	if m.isDate {
		return m.Format(time.DateOnly)
	}
	return m.Format(time.RFC3339)
}

// key is the same in whichever zone a time is written.
func (m moment) key() string { return moment{m.UTC(), m.isDate}.String() }

// moment reads one value of a property. A floating time is in the given zone, if there is one.
func (c *calendar) moment(name string, p property, text string, floating *time.Location) moment {
	text = strings.ToUpper(strings.NewReplacer("-", "", ":", "", " ", "").Replace(text))
	if t, err := time.Parse(basicDate, text); err == nil {
		return moment{t, true}
	}
	local, utc := strings.CutSuffix(text, "Z")
	wall, err := time.Parse(basicTime, local)
	if err != nil {
		c.out.Fail("%s: %s is not a date or a time", name, scan.Quote(text))
		return moment{}
	}

	id := strings.TrimSpace(p.parameter("TZID"))
	switch {
	case p.parameter("VALUE") == "DATE":
		return moment{wall.Truncate(24 * time.Hour), true}
	case utc:
		return moment{Time: wall}
	case id != "":
		if zone := c.zones.resolve(id, wall); zone != nil {
			return moment{Time: scan.Wall(wall, zone)}
		}
		c.out.Note("the zone %s is unknown, and the calendar does not define it", scan.Quote(id))
	}
	floating = cmp.Or(floating, c.home)
	if floating == nil {
		floating = c.out.Clock.Location()
	}
	return moment{Time: scan.Wall(wall, floating)}
}

func (c *calendar) single(v *component, name string, floating *time.Location) moment {
	return c.moment(name, v.first(name), v.text(name), floating)
}

func (c *calendar) entry(v *component) {
	if v.text("DTSTART") == "" && v.text("RECURRENCE-ID") == "" {
		c.out.Fail("DTSTART: %w", scan.ErrMissing)
		return
	}
	startsAt := "DTSTART"
	if v.text(startsAt) == "" {
		startsAt = "RECURRENCE-ID" // A cancellation may name only the instance.
	}
	start := c.single(v, startsAt, nil)
	var zone *time.Location
	if !start.isDate {
		zone = start.Location()
	}

	data := event.CalendarEntry{
		Title: v.text("SUMMARY"), Description: v.text("DESCRIPTION"), Place: v.text("LOCATION"),
		Status: strings.ToLower(v.text("STATUS")), Attendees: attendees(v), Start: start.String(),
		RRule: strings.ToUpper(strings.ReplaceAll(v.text("RRULE"), " ", "")), UID: v.text("UID"),
	}
	if c.cancelled {
		data.Status = "cancelled"
	}
	// A single entry in UTC says nothing of where it is; a series in UTC really keeps that clock.
	if zone != nil && ianaName.MatchString(zone.String()) && (zone != time.UTC || data.RRule != "") {
		data.TZ = zone.String()
	}

	var end moment
	if v.text("DTEND") != "" {
		end = c.single(v, "DTEND", zone)
	} else if v.text("DURATION") != "" {
		end = c.after(start, v.text("DURATION"))
	}
	if !end.IsZero() && (!end.isDate || end.After(start.Time)) {
		data.End = end.String()
	}

	excluded := map[string]bool{}
	for _, p := range v.properties["EXDATE"] {
		for text := range strings.FieldsFuncSeq(p.value, func(r rune) bool { return r == ',' }) {
			m := c.moment("EXDATE", p, text, zone)
			data.ExDates = append(data.ExDates, m.String())
			excluded[m.key()] = true
		}
	}
	slices.Sort(data.ExDates)
	if len(v.properties["RRULE"]) > 1 || v.text("EXRULE") != "" || v.first("RECURRENCE-ID").parameter("RANGE") != "" {
		c.out.Damaged(v.line, fmt.Errorf("%s: a second RRULE, an EXRULE or a RANGE cannot be expressed, and was left out", scan.Quote(data.Title)))
	}

	// Some programs give no UID, or the same one to different entries, which must not replace each other.
	uid := data.UID
	if uid == "" || c.users[version(v)] > 1 && v.text("RECURRENCE-ID") == "" {
		uid += data.Title + " " + start.key()
	}
	item := uid
	if v.text("RECURRENCE-ID") != "" {
		instance := c.single(v, "RECURRENCE-ID", zone)
		data.RecurrenceID = instance.String()
		data.RRule = ""
		item = uid + " " + instance.key()
		c.replaced[item] = true
	}
	c.emit(v, item, data)

	// An entry cannot list further dates, so each becomes an instance of its own.
	for _, p := range v.properties["RDATE"] {
		for text := range strings.SplitSeq(p.value, ",") {
			from, to, isPeriod := strings.Cut(text, "/")
			m := c.moment("RDATE", p, from, zone)
			item = uid + " " + m.key()
			if excluded[m.key()] || c.replaced[item] || m.Equal(start.Time) {
				continue
			}
			extra := data
			extra.Start = m.String()
			extra.RecurrenceID = m.String()
			extra.RRule = ""
			extra.ExDates = nil
			switch {
			case isPeriod && strings.Contains(to, "P"):
				extra.End = c.after(m, to).String()
			case isPeriod:
				extra.End = c.moment("RDATE", p, to, zone).String()
			case data.End != "":
				extra.End = moment{m.Add(end.Sub(start.Time)), m.isDate}.String()
			}
			c.emit(v, item, extra)
		}
	}
}

func (c *calendar) emit(v *component, item string, data event.CalendarEntry) {
	// Many servers set DTSTAMP to the time of the export, so it is no part of the identity. An
	// entry that states no time at all was written at the start of Unix time.
	written := time.Unix(0, 0).UTC()
	for _, name := range []string{"LAST-MODIFIED", "DTSTAMP", "CREATED"} {
		if t, err := time.Parse(basicTime, strings.TrimSuffix(v.text(name), "Z")); err == nil && t.Unix() > 0 {
			written = t
			break
		}
	}

	// SEQUENCE counts only significant changes, so the time of writing breaks its ties.
	const timeBits = 33
	sequence, _ := strconv.ParseInt(v.text("SEQUENCE"), 10, 64)
	revision := min(max(sequence, 0), event.MaxRevision>>timeBits)<<timeBits | min(written.Unix(), 1<<timeBits-1)

	content, _ := json.Marshal(data) // It holds only text.
	c.out.Observe(adapters.Observation{
		Source: c.out.Source("phone", "calendar"), Time: written, Data: &data, Item: item, Revision: revision,
		Identity: fmt.Sprint(sequence, " ", v.text("LAST-MODIFIED"), " ", string(content)),
	})
}

var duration = regexp.MustCompile(`^\+?P(?:(\d{1,4})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,7})M)?(?:(\d{1,9})S)?)?$`)

// after adds a duration, whose days are those of the calendar, however long they are.
func (c *calendar) after(start moment, text string) moment {
	m := duration.FindStringSubmatch(strings.ToUpper(text))
	if m == nil {
		c.out.Fail("DURATION: %s is not a duration", scan.Quote(text))
		return start
	}
	var n [6]int
	for i := range n {
		n[i], _ = strconv.Atoi(m[i]) // An absent part is zero.
	}
	exact := time.Duration(n[3]*3600+n[4]*60+n[5]) * time.Second
	return moment{start.AddDate(0, 0, 7*n[1]+n[2]).Add(exact), start.isDate}
}

// attendees names the people who are expected: not rooms, and not those who declined.
func attendees(v *component) []string {
	var names []string
	for _, p := range slices.Concat(v.properties["ORGANIZER"], v.properties["ATTENDEE"]) {
		kind := strings.ToUpper(p.parameter("CUTYPE"))
		if kind == "ROOM" || kind == "RESOURCE" || strings.EqualFold(p.parameter("PARTSTAT"), "DECLINED") {
			continue
		}
		address := p.value[strings.IndexByte(p.value, ':')+1:]
		if name := strings.TrimSpace(cmp.Or(p.parameter("CN"), address)); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
