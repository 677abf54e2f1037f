package strategy

// Graph is the graph section of a strategy.
type Graph struct {
	Properties map[string]Property `json:"properties" doc:"The property schema, by property name; it overrides what Weft assumes of a property."`
	Unlisted   string              `json:"unlisted" enum:"keep,other" doc:"What becomes of a stated or said property that the schema lacks: it keeps its name, or is filed under other."`
	ReadText   bool                `json:"read_text" doc:"Whether first-person statements in dialogue, messages and notes become facts."`

	MaxEvidence int `json:"max_evidence" min:"2" max:"200" doc:"How many events a fact cites: the first, and the latest."`

	PlaceRadiusM  float64 `json:"place_radius_m" min:"50" max:"1000" doc:"Stays within this distance of a place's first stay are at that place."`
	PlaceMinStays int     `json:"place_min_stays" min:"1" max:"50" doc:"How many stays make a place that nothing names."`
	AnchorMinDays int     `json:"anchor_min_days" min:"1" max:"60" doc:"How many nights make a place home, and how many working days make it work."`
	MoveDays      int     `json:"move_days" min:"2" max:"365" doc:"How many days at a new place move an established home or work. Each day at the old one takes three off."`

	HabitMinWeeks         int     `json:"habit_min_weeks" min:"2" max:"52" doc:"In how many weeks something must happen on a weekday to be a habit."`
	HabitMinShare         float64 `json:"habit_min_share" min:"0.1" max:"1" doc:"The share of weeks in which it must happen on that weekday."`
	HabitToleranceMinutes int     `json:"habit_tolerance_minutes" min:"5" max:"180" doc:"How far from its usual time a habit may start."`
	HabitLapseDays        int     `json:"habit_lapse_days" min:"8" max:"365" doc:"A habit has ended when it has not happened for this long."`
}

// Property declares one property of a schema.
type Property struct {
	Many     bool     `json:"many" doc:"Whether several values hold at once; otherwise a new value supersedes the old."`
	Synonyms []string `json:"synonyms,omitempty" doc:"Other property names that share this property's timeline."`
	Object   string   `json:"object,omitempty" enum:",person,place,device,thing" doc:"The kind of entity that a value names, which makes the fact an edge."`
}

func defaultGraph() Graph {
	return Graph{
		Properties: map[string]Property{}, Unlisted: "keep", ReadText: true, MaxEvidence: 20,
		PlaceRadiusM: 150, PlaceMinStays: 2, AnchorMinDays: 3, MoveDays: 21,
		HabitMinWeeks: 3, HabitMinShare: 0.6, HabitToleranceMinutes: 45, HabitLapseDays: 28,
	}
}
