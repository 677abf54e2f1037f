package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/schemas/sql"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
)

// viewSums has, for each view, how many rows a household has in it and a hash of them. It leaves out what
// depends on arrival.
func viewSums(query func(string) string, household string) map[string]string {
	sums := map[string]string{}
	for view := range strings.FieldsSeq(query("SELECT arrayStringConcat(groupArray(name), ' ') FROM system.tables WHERE database = 'weft'")) {
		sums[view] = query(fmt.Sprintf(`SELECT concat(count(), ' rows of hash ', sum(cityHash64(toString(tuple(* EXCEPT (household, position, received, known))))))
			FROM weft.%s WHERE household = '%s'`, view, household))
	}
	return sums
}

// ofEveryKind is an event for each view of evidence, from devices with a given handle. Its times are in UTC.
func ofEveryKind(handle, person, zone string, at time.Time) (events []event.Event) {
	add := func(family string, data event.Payload) {
		e := event.New(family+"/"+handle, fmt.Sprint(len(events)), at.UTC(), data)
		e.Person = person
		events = append(events, e)
	}
	add("home", &event.FactStated{Entity: "household", Property: "timezone", Value: zone})
	add("home", &event.SensorState{Entity: "door", Name: "Front door", Room: "hall", Kind: "door", State: "on"})
	add("car", &event.VehicleSignal{Path: "Vehicle.TraveledDistance", Value: 1234.0, Unit: "km"})
	add("car", &event.LocationFix{Lat: 45.6, Lon: 4.85})
	add("wearable", &event.HealthSample{Metric: "steps", Value: 700.0, End: at.Add(time.Hour).UTC()})
	add("wearable", &event.HealthSession{Kind: "ride", End: at.Add(time.Hour).UTC(), DistanceM: new(9000.0)})
	add("phone", &event.CalendarEntry{Title: "Choir", Start: at.Format(time.DateOnly), RRule: "FREQ=WEEKLY;COUNT=5"})
	return events
}

var tuesdayEvening = time.Date(2026, 3, 3, 18, 0, 0, 0, time.UTC)

func TestWhatIsPrivateOrForgottenOrDeletedIsInNoView(t *testing.T) {
	s := startHousehold(t).Server
	shared := append(commute(), ofEveryKind("one", "ana", "Europe/Paris", tuesdayEvening)...)
	more := func() []event.Event { return ofEveryKind("two", "ana", "Asia/Tokyo", tuesdayEvening.Add(2*time.Hour)) }
	sums := func(household string) map[string]string {
		s.Digest(household)
		return viewSums(s.Query, household)
	}
	s.Publish("plain", shared...)
	want := sums("plain")
	same := func(household string) {
		for view, got := range sums(household) {
			if got != want[view] {
				t.Errorf("the household %s has other rows in %s: %s, want %s", household, view, got, want[view])
			}
		}
	}

	private := more()
	for i := range private {
		private[i].Visibility = event.Private
	}
	s.Publish("secretive", slices.Concat(shared, private)...)
	same("secretive")

	var edits []event.Event
	for _, e := range more() {
		e.Item = e.ID
		deletion := e
		deletion.ID, deletion.Revision, deletion.Deleted = "deleted-"+e.ID, 1, true
		edits = append(edits, deletion, e)
	}
	s.Publish("edited", slices.Concat(shared, edits)...)
	same("edited")

	s.Publish("forgetful", slices.Concat(shared, more())...)
	before := sums("forgetful")
	for _, view := range []string{"fixes", "health_samples", "health_sessions", "sensor_readings", "car_readings",
		"latest_states", "state_intervals", "calendar_occurrences", "daily"} {
		if before[view] == want[view] {
			t.Errorf("the further events change nothing in %s, even when they are shared", view)
		}
	}
	var refs []event.Ref
	for _, e := range more() {
		refs = append(refs, e.Ref())
	}
	testkit.Check(t, s.Household("forgetful").Do(t.Context(), http.MethodPost, "forget", nil, map[string][]event.Ref{"events": refs}, nil))
	same("forgetful")
}

// A ClickHouse that the last release filled has three migrations, rules version 3, and none of the columns that the
// typed views read.
func TestAnUpgradeFillsTheTypedViews(t *testing.T) {
	dsn := chdbtest.DSN(t)
	clickhouse := chdbtest.Connect(t, dsn)
	run := func(statements ...string) {
		for _, statement := range statements {
			testkit.Check(t, clickhouse.Exec(t.Context(), statement))
		}
	}
	query := func(statement string) (cell string) {
		testkit.Check(t, clickhouse.QueryRow(t.Context(), statement).Scan(&cell))
		return cell
	}
	s := start(t, "--clickhouse", dsn)
	s.Publish("home", append(commute(), ofEveryKind("one", "ana", "Europe/Paris", tuesdayEvening)...)...)
	s.Digest("home")
	want := viewSums(query, "home")
	s.Stop()

	run("RENAME TABLE weft_store.evidence TO evidence", "DROP DATABASE weft SYNC", "CREATE DATABASE weft", "TRUNCATE TABLE weft_store.versions",
		"INSERT INTO weft_store.versions VALUES ('schema', 3), ('rules', 3)")
	for _, name := range testkit.Must(fs.Glob(sql.Migrations, "00[1-3]_*.sql")) {
		script := string(testkit.Must(fs.ReadFile(sql.Migrations, name)))
		run(strings.Split(strings.TrimSuffix(script, ";\n"), ";\n")...)
	}
	run(`INSERT INTO weft_store.evidence SELECT household, time, source, id, type, person, private, duration, utc_offset,
		received, position, item, revision, deleted, track, value_number, unit, event FROM evidence`)

	s.Restart()
	s.Digest("home")
	got := viewSums(query, "home")
	for view := range want {
		if got[view] != want[view] {
			t.Errorf("after the upgrade, %s has %s, want %s", view, got[view], want[view])
		}
	}
	const door = "SELECT concatWithSeparator(', ', name, room, value, utc_offset) FROM weft.sensor_readings"
	if got := query(door); got != "Front door, hall, on, 3600" {
		t.Errorf("%s gives %q", door, got)
	}
}
