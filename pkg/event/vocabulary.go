package event

// The fixed names of values. Any other name must start with "x.".
var (
	// Families are the first part of a source.
	Families = []string{"car", "phone", "home", "wearable", "assistant"}

	// Metrics gives each health metric's unit.
	Metrics = map[string]string{
		"steps": "count", "floors": "count", "distance": "m",
		"heart_rate": "bpm", "resting_heart_rate": "bpm", "heart_rate_variability": "ms",
		"respiratory_rate": "1/min", "oxygen_saturation": "%", "vo2_max": "mL/kg/min",
		"active_energy": "kcal", "basal_energy": "kcal", "exercise_time": "s", "stand_time": "s",
		"body_mass": "kg", "body_fat": "%", "body_mass_index": "kg/m2", "height": "m",
		"body_temperature": "degC", "blood_glucose": "mmol/L",
		"blood_pressure_systolic": "mmHg", "blood_pressure_diastolic": "mmHg",
		"cadence": "1/min", "speed": "m/s", "power": "W", "sleep_stage": "",
	}

	// SessionKinds are the kinds of a health.session.
	SessionKinds = []string{"sleep", "nap", "walk", "run", "hike", "ride", "swim", "row", "paddle",
		"ski", "strength", "yoga", "sport", "mindfulness", "workout"}

	// Modes are the modes of a motion.activity.
	Modes = []string{"still", "walk", "run", "ride", "drive", "transit", "fly", "unknown"}

	// TransitionDirections are the directions of a location.transition.
	TransitionDirections = []string{"enter", "leave"}

	// CallDirections are the directions of a call.logged.
	CallDirections = []string{"incoming", "outgoing", "missed", "rejected", "voicemail"}
)
