package wearable

import (
	"cmp"
	"strings"

	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/units"
)

// healthKitMetrics maps HealthKit's names, and Health Auto Export's where they differ, in snake case.
var healthKitMetrics = map[string]string{
	"step_count": "steps", "flights_climbed": "floors",
	"distance_walking_running": "distance", "walking_running_distance": "distance",
	"distance_cycling": "distance", "cycling_distance": "distance",
	"distance_swimming": "distance", "swimming_distance": "distance",
	"distance_wheelchair": "distance", "wheelchair_distance": "distance",
	"heart_rate_variability_sdnn": "heart_rate_variability",
	"blood_oxygen_saturation":     "oxygen_saturation",
	"vo2max":                      "vo2_max",
	"active_energy_burned":        "active_energy", "basal_energy_burned": "basal_energy",
	"apple_exercise_time": "exercise_time", "apple_stand_time": "stand_time",
	"weight_body_mass": "body_mass", "body_fat_percentage": "body_fat",
	"cycling_cadence": "cadence", "running_speed": "speed", "cycling_speed": "speed",
	"running_power": "power", "cycling_power": "power",
}

// HealthKitMetric returns the Reading.Metric for a HealthKit type's name.
func HealthKitMetric(name string) string {
	name = SnakeCase(name)
	return cmp.Or(healthKitMetrics[name], name)
}

// HealthKitSource returns the source for the name of the device or app that wrote a sample. The
// name is used, and not the device string, which holds a memory address and a software version.
func HealthKitSource(out *adapters.Emitter, name string) string {
	name = cmp.Or(strings.TrimSpace(name), "apple-health")
	if lower := strings.ToLower(name); strings.Contains(lower, "phone") && !strings.Contains(lower, "watch") {
		return out.Source("phone", name)
	}
	return out.Source("wearable", name)
}

// FromHealthKitPercent corrects a percentage that is really a fraction of one, as HealthKit's
// are. One above 1 was already written out of 100 by the app that made it.
func (r *Reading) FromHealthKitPercent() {
	if r.Unit == "%" && r.Value <= 1 {
		r.Value, _ = units.Convert(r.Value, "fraction", "%") // Both units are known.
	}
}
