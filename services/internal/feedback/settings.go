package feedback

import (
	"cmp"
	"context"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/pkg/tz"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/search/wallclock"
)

const defaultHomeRadiusM, minHomeRadiusM, maxHomeRadiusM = 100, 10, 5000

// ChangeSettings publishes the events that state a household's time zone and home. They are shared, so
// a home is looked up only among the household's own places.
func (a Author) ChangeSettings(ctx context.Context, change client.SettingsChange) error {
	if err := checkChange(change); err != nil {
		return err
	}
	now := time.Now().UTC()
	// Of two events with one time the greater id wins, so ids are in the order of writing.
	id := now.Format("20060102T150405.000000000Z")
	source := a.principal.Source(access.OwnSource)

	var events []event.Event
	if change.Timezone != "" {
		events = append(events, event.New(source, "timezone-"+id, now, &event.FactStated{Entity: "household", Property: "timezone", Value: change.Timezone}))
	}
	if change.Home != "" {
		zone, err := a.homeZone(ctx, change)
		if err != nil {
			return err
		}
		since, err := sinceOf(change.Since, zone, now)
		if err != nil {
			return err
		}
		if since.After(now) {
			return problem.Invalid("since: is in the future; set the home once the household has moved")
		}
		events = append(events, event.New(source, "home-"+id, since, zone))
	}
	_, err := a.publish(ctx, nil, events...)
	return err
}

func checkChange(c client.SettingsChange) error {
	_, unknownZone := tz.Load(c.Timezone)
	switch {
	case c.Home == "" && (c.Since != "" || c.RadiusM != 0):
		return problem.Invalid("home: is needed with since or a radius")
	case c.Home == "" && c.Timezone == "":
		return problem.Invalid("give a timezone, a home, or both")
	case c.Timezone != "" && unknownZone != nil:
		return problem.Invalid("timezone: %.80q is not an IANA name such as Europe/Paris", c.Timezone)
	case c.RadiusM != 0 && (c.RadiusM < minHomeRadiusM || c.RadiusM > maxHomeRadiusM):
		return problem.Invalid("radius_m: %v is not from %d to %d", c.RadiusM, minHomeRadiusM, maxHomeRadiusM)
	}
	return nil
}

func (a Author) homeZone(ctx context.Context, change client.SettingsChange) (*event.LocationZone, error) {
	places, err := a.places(ctx)
	if err != nil {
		return nil, err
	}
	at, err := pointOf(places.shared, "home", change.Home)
	if err != nil {
		return nil, err
	}
	zone := &event.LocationZone{Place: "home", Lat: at.Lat, Lon: at.Lon, RadiusM: change.RadiusM}
	if _, circle := places.shared.PlaceAt(at); circle != nil && at == centreOf(circle) {
		zone.RadiusM = cmp.Or(zone.RadiusM, circle.RadiusM)
	}
	zone.RadiusM = cmp.Or(zone.RadiusM, defaultHomeRadiusM)
	return zone, nil
}

// sinceOf reads a time, or a date on the clock of the home.
func sinceOf(value string, home *event.LocationZone, now time.Time) (time.Time, error) {
	if value == "" {
		return now, nil
	}
	if date, err := time.Parse(time.DateOnly, value); err == nil {
		return wallclock.In(date, cmp.Or(settings.ZoneAt(event.Place{Lat: home.Lat, Lon: home.Lon}), time.UTC)), nil
	}
	since, err := time.Parse(time.RFC3339Nano, value)
	if err != nil {
		return since, problem.Invalid("since: %.80q is not a date such as 2026-03-01, or an RFC 3339 time", value)
	}
	return since, nil
}
