package event

import "time"

// Query is a typed query: what to pick, how to filter it, and what to compute. Only Of and Op are required.
type Query struct {
	// Of is one of QuerySubjects, and Op one of QueryOps.
	Of string `json:"of"`
	Op string `json:"op"`
	// Measure is the number that Op works on: one of QueryMeasures. States and metrics use their value.
	Measure string `json:"measure,omitempty"`
	// Give says what to give of the row or group that least, most, first or last picks: one of QueryGives.
	// Without it they give the measure or, if there is none, the start.
	Give string `json:"give,omitempty"`

	// Kind is a scene's kind or activity, or one of trip, visit, arrival and departure; a call's direction, or
	// answered; or whether a message was sent or received.
	Kind string `json:"kind,omitempty"`
	// Name is the metric, the entity or name of a state, the app of messages, or the title of appointments.
	Name string `json:"name,omitempty"`
	// Source keeps to one device, or one family.
	Source string `json:"source,omitempty"`
	// State keeps to the times when a state had this value. On and off also match open and closed, and true and false.
	// Of nights, it is the stage to measure: light, deep, rem or awake.
	State string `json:"state,omitempty"`
	// Sure leaves out the trips whose kind is only a guess.
	Sure bool `json:"sure,omitempty"`

	// Person is a member of the household, or "me" for the viewer. Without one it is everybody.
	Person string `json:"person,omitempty"`
	// Among keeps to several members, for comparing them.
	Among []string `json:"among,omitempty"`
	// With is the company: a member, a contact, or a relation of the person such as "mother".
	With string `json:"with,omitempty"`
	// Place is where it happened, or where a trip ended: a place's name, home, work, or a town, region or country.
	Place string `json:"place,omitempty"`
	// Origin is where a trip began, in the same words.
	Origin string `json:"origin,omitempty"`

	// From and To are a half-open range. Each is a date or a time without an offset, on the person's own clock, or RFC 3339.
	// If they are the same time, the query is about that instant.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Hours keeps to a part of each local day, such as 09:00-17:00 or 22:00-06:00.
	Hours string `json:"hours,omitempty"`
	// Weekdays keeps to some of QueryWeekdays.
	Weekdays []string `json:"weekdays,omitempty"`
	// After keeps to what began once the row that another query picks had ended, and Before to what began before
	// that row did. That query's op is first, last, least or most.
	After  *Query `json:"after,omitempty"`
	Before *Query `json:"before,omitempty"`
	// Above and Below keep the rows whose measure is strictly so.
	Above *float64 `json:"above,omitempty"`
	Below *float64 `json:"below,omitempty"`

	// GroupBy is one of QueryGroups. Op is then computed for each group.
	GroupBy string `json:"group_by,omitempty"`
	// Across is computed over the groups' values, and gives the result's value: one of QueryAcross.
	Across string `json:"across,omitempty"`
	// Limit is the most rows to give, from 1 to 1,000. It is 100 for a list and otherwise 10, and changes no figure.
	Limit int `json:"limit,omitempty"`

	// At is the moment of asking, in RFC 3339. Nothing later counts.
	At string `json:"at,omitempty"`
}

// The choices of a Query's fields.
var (
	QuerySubjects = []string{"scenes", "states", "metrics", "calls", "messages", "photos"}
	QueryOps      = []string{"count", "sum", "mean", "least", "most", "first", "last", "list", "any"}
	QueryMeasures = []string{"duration", "distance", "steps", "energy", "heart_rate", "max_heart_rate", "speed", "max_speed", "start_time", "end_time", "value"}
	QueryGives    = []string{"start", "end", "ago", "place", "town", "country", "origin", "person", "with", "sender", "group"}
	QueryGroups   = []string{"day", "week", "month", "year", "weekday", "person", "place", "town", "country", "with", "sender", "kind"}
	QueryAcross   = []string{"count", "mean", "least", "most"}
	QueryWeekdays = []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}
)

// Answer is a computed answer to a question.
type Answer struct {
	// Value is a number, a boolean, an RFC 3339 time, a place's name or a person's handle. It is null when Weft
	// holds no evidence to compute it from, which is not the same as zero.
	Value any `json:"value"`
	// Unit is that of a number: m, s, kg, °C, % and so on. A count has none.
	Unit string `json:"unit,omitempty"`
	// Text says it in a sentence, with whatever makes it less sure.
	Text string `json:"text"`
	// Query gives the same value when it is asked again.
	Query Query `json:"query"`
}

// QueryResult is the reply to a Query.
type QueryResult struct {
	Answer
	// Groups is present with group_by, in order of time or else of value, highest first.
	Groups []QueryGroup `json:"groups,omitempty"`
	// Count is how many rows matched.
	Count int `json:"count"`
	// Rows cites them: in time order for a list, else the one that was picked and then the latest.
	Rows []QueryRow `json:"rows"`
	// Cut says that Rows or Groups stops short. The figures count everything all the same.
	Cut      bool     `json:"cut"`
	Covered  Coverage `json:"covered"`
	Position Position `json:"position"`
}

// QueryGroup is the value of one group.
type QueryGroup struct {
	// Key is a date, a week's Monday, YYYY-MM, a year, a weekday, a handle, a name or a kind.
	Key   string `json:"key"`
	Value any    `json:"value"`
	Count int    `json:"count"`
}

// QueryRow is one thing that a query counted: a scene, a visit, a night, a day's total, a reading, a call and so on.
type QueryRow struct {
	// Cites names what it was made from, as recall does: "scene ID" or "event SOURCE ID". It has the first few.
	Cites   []string  `json:"cites"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	People  []string  `json:"people,omitempty"`
	With    []string  `json:"with,omitempty"`
	Place   string    `json:"place,omitempty"`
	Value   any       `json:"value,omitempty"` // Its measure, or its state.
	Summary string    `json:"summary"`
}

// Coverage says what a result rests on, and where it may fall short.
type Coverage struct {
	// From and To are the first and last local dates that were asked about. Without a range, they are those of the evidence.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Days counts those dates, and DaysSeen the ones on which something was recording what was asked for.
	Days     int `json:"days"`
	DaysSeen int `json:"days_seen"`
	// Missing is the other dates, up to 20 ranges of them.
	Missing []DateRange `json:"missing,omitempty"`
	// Unseen is how far a sum or a count may be off, in its own unit, because of what nothing saw: further time
	// for which someone may have been at the place, or trips that were only inferred to be of the kind.
	Unseen float64 `json:"unseen,omitempty"`
	// Sources is the devices that the rows came from.
	Sources []string `json:"sources"`
	// Caveats says in words what makes the value less sure.
	Caveats []string `json:"caveats,omitempty"`
}

// DateRange is the local dates from From to To, both included.
type DateRange struct {
	From string `json:"from"`
	To   string `json:"to"`
}
