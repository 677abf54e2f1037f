package event

import (
	"fmt"
	"strings"
	"testing"
)

func warningsOf(t *testing.T, eventType, data string) string {
	t.Helper()
	raw := fmt.Appendf(nil, `{"specversion":"1.0","id":"a","source":"car/ev","type":%q,"time":"2026-07-10T08:00:00Z","data":{%s}}`, eventType, data)
	_, warnings, err := ParseWithWarnings(raw)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Trim(fmt.Sprint(warnings), "[]")
}

func TestAMisspeltOptionalFieldIsWarnedOf(t *testing.T) {
	required := map[string]string{
		TypeLocationFix: `"lat":1,"lon":2`, TypeSensorState: `"entity":"a","state":"on"`, TypeVisionDetection: `"label":"a"`,
		TypePhotoTaken: `"text":""`, TypeMotionActivity: `"mode":"walk"`, TypeCalendarEntry: `"title":"a","start":"2026-07-10"`,
	}
	for _, c := range []struct{ eventType, misspelt, honest string }{
		{TypeLocationFix, "acuracy_m:accuracy_m accuracyM:accuracy_m accuracy:accuracy_m speed_msp:speed_mps heding_deg:heading_deg confidense:confidence",
			"battery alt last long speed_kmh speed_mph altitude_ft accuracy_cm heading_rad provider satellites vertical_accuracy_m"},
		{TypeSensorState, "rom:room roomm:room nmae:name Name:name units:unit knid:kind", "zoom wind root rule area unix key king note state_class"},
		{TypeVisionDetection, "presnt:present imgae:image", "tone zoom score preview images_seen"},
		{TypePhotoTaken, "tag:tags captoin:caption peopel:people", "url plate sha1 sha512 camera"},
		{TypeMotionActivity, "distnce_m:distance_m", "distance_km distance_mi send ends_at"},
		{TypeCalendarEntry, "atendees:attendees descripton:description", "id url organizer attachments"},
	} {
		for pair := range strings.FieldsSeq(c.misspelt) {
			key, meant, _ := strings.Cut(pair, ":")
			want := fmt.Sprintf("data.%s: is not known, and is ignored; is %q meant?", key, meant)
			if got := warningsOf(t, c.eventType, fmt.Sprintf(`%s,%q:1`, required[c.eventType], key)); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		for key := range strings.FieldsSeq(c.honest) {
			if got := warningsOf(t, c.eventType, fmt.Sprintf(`%s,%q:1`, required[c.eventType], key)); got != "" {
				t.Errorf("an honest field gave %s", got)
			}
		}
	}
	if got := warningsOf(t, TypeLocationFix, `"lat":1,"lon":2,"accuracy":1,"accuracy_m":1`); got != "" {
		t.Errorf("a field beside the known one gave %s", got)
	}
}

func TestAMisspeltPathIsWarnedOf(t *testing.T) {
	for path, meant := range map[string]string{
		"Vehicle.Sped": "Vehicle.Speed", "vehicle.speed": "Vehicle.Speed", "Vehicle.TravelledDistance": "Vehicle.TraveledDistance",
		"Vehicle.PowerTrain.TractionBatery.Range": "Vehicle.Powertrain.TractionBattery.Range",
		"Vehicle.Speed": "", "Vehicle.OBD.Speed": "", "Vehicle.AverageSpeed": "", "Vehicle.TraveledDistanceSinceStart": "",
		"Vehicle.Cabin.Door.Row2.DriverSide.IsOpen": "", "Vehicle.Powertrain.TractionBattery.Charging.IsDischarging": "",
		"Vehicle.LowVoltageBattery.CurrentCurrent": "", "Vehicle.Private.Tesla.Sped": "", "Vehicle": "", "..": "",
	} {
		got := warningsOf(t, TypeVehicleSignal, fmt.Sprintf(`"path":%q,"value":1`, path))
		if (got == "") != (meant == "") || meant != "" && !strings.HasSuffix(got, fmt.Sprintf("is %q meant?", meant)) {
			t.Errorf("%s gave %q", path, got)
		}
	}
}
