package strategy

// Fusion is the fusion section of a strategy.
type Fusion struct {
	StayRadiusM      float64 `json:"stay_radius_m" min:"20" max:"500" doc:"A device that keeps within this distance is still."`
	StayMinutes      float64 `json:"stay_minutes" min:"2" max:"10" doc:"A shorter stop is part of the trip, and a longer one is a stay."`
	TripDistanceM    float64 `json:"trip_distance_m" min:"50" max:"2000" doc:"Movement that gets no farther than this from where it began is not a trip."`
	TogetherM        float64 `json:"together_m" min:"20" max:"1000" doc:"Devices whose paths keep within this distance travel together."`
	ClockSkewSeconds float64 `json:"clock_skew_seconds" min:"0" max:"300" doc:"How far two devices' clocks may differ."`
	WorstAccuracyM   float64 `json:"worst_accuracy_m" min:"20" max:"5000" doc:"A fix that reports a worse accuracy shapes a path only where there is no better."`
	WalkSpeedMPS     float64 `json:"walk_speed_mps" min:"1.5" max:"4" doc:"Sustained movement above this speed is not a walk."`
	RunSpeedMPS      float64 `json:"run_speed_mps" min:"3" max:"7" doc:"A trip that goes much faster than this is not a run."`
	RideSpeedMPS     float64 `json:"ride_speed_mps" min:"5" max:"20" doc:"A trip that goes much faster than this is not a ride."`
	DriveSpeedMPS    float64 `json:"drive_speed_mps" min:"25" max:"100" doc:"A trip that averages more than this speed is not by road."`

	AppointmentLeadMinutes float64 `json:"appointment_lead_minutes" min:"10" max:"170" doc:"How long before an appointment a trip can serve it."`
	DoorMinutes            float64 `json:"door_minutes" min:"1" max:"60" doc:"How long before or after a trip the use of a door is linked to it."`

	HomeGapMinutes   float64 `json:"home_gap_minutes" min:"1" max:"60" doc:"The silence that ends any activity at home."`
	HomePauseMinutes float64 `json:"home_pause_minutes" min:"1" max:"60" doc:"The pause that ends an activity outside the kitchen, where pots are left for longer."`
	HomeMovePrice    float64 `json:"home_move_price" min:"0.1" max:"5" doc:"How much evidence, in uses of a thing, shows that someone has turned to something else."`
	SleepGapMinutes  float64 `json:"sleep_gap_minutes" min:"10" max:"180" doc:"The longest waking that does not end a sleep."`
	TalkGapMinutes   float64 `json:"talk_gap_minutes" min:"5" max:"180" doc:"The idle time that ends a conversation."`
	MomentGapMinutes float64 `json:"moment_gap_minutes" min:"5" max:"180" doc:"The silence on a phone that only a calendar entry can tie a moment across."`
	MomentBias       float64 `json:"moment_bias" min:"-3" max:"3" doc:"How readily things on a phone are taken for one occasion."`

	Reliability Reliability `json:"reliability" doc:"How far each family of devices is believed when sources disagree."`
}

// Reliability weighs the families of sources against each other.
type Reliability struct {
	Car       float64 `json:"car" min:"0.05" max:"1" doc:"The reliability of a car."`
	Phone     float64 `json:"phone" min:"0.05" max:"1" doc:"The reliability of a phone, which can be left behind."`
	Home      float64 `json:"home" min:"0.05" max:"1" doc:"The reliability of a home's sensors."`
	Wearable  float64 `json:"wearable" min:"0.05" max:"1" doc:"The reliability of a wearable, which is on the body."`
	Assistant float64 `json:"assistant" min:"0.05" max:"1" doc:"The reliability of an assistant."`
}

func defaultFusion() Fusion {
	return Fusion{
		StayRadiusM: 50, StayMinutes: 5, TripDistanceM: 200, TogetherM: 150, ClockSkewSeconds: 90,
		WorstAccuracyM: 200, WalkSpeedMPS: 2.6, RunSpeedMPS: 4.4, RideSpeedMPS: 9, DriveSpeedMPS: 42,
		AppointmentLeadMinutes: 90, DoorMinutes: 10,
		HomeGapMinutes: 15, HomePauseMinutes: 11, HomeMovePrice: 0.8,
		SleepGapMinutes: 120, TalkGapMinutes: 120, MomentGapMinutes: 180, MomentBias: 1,
		Reliability: Reliability{Car: 0.95, Phone: 0.8, Home: 0.75, Wearable: 0.9, Assistant: 0.9},
	}
}
