package strategy

// Episodes is the episodes section of a strategy.
type Episodes struct {
	DayStartHour int     `json:"day_start_hour" min:"0" max:"4" doc:"The local hour at which one day ends and the next begins."`
	HomeRadiusM  float64 `json:"home_radius_m" min:"100" max:"2000" doc:"A place this close to home counts as home, even if the home zone is smaller."`
	OutingGapS   int     `json:"outing_gap_s" min:"60" max:"43200" doc:"The silence that ends an outing, unless it resumes where it paused."`
	HomeGapS     int     `json:"home_gap_s" min:"60" max:"43200" doc:"The silence that ends a stretch at home."`
	NightGapS    int     `json:"night_gap_s" min:"60" max:"21600" doc:"The longest time awake within one night."`
	MomentsGapS  int     `json:"moments_gap_s" min:"60" max:"43200" doc:"The silence that ends a run of calls, messages and other scenes with no known place."`

	TopicBias     float64 `json:"topic_bias" min:"-10" max:"10" doc:"Added to the log-odds of each change of topic; higher gives shorter topics."`
	TopicMaxTurns int     `json:"topic_max_turns" min:"8" max:"200" doc:"The most turns in one topic; a longer one is split at its weakest point."`

	SummaryItems int `json:"summary_items" min:"1" max:"12" doc:"The most scenes or sentences that an episode's summary quotes."`
	Keywords     int `json:"keywords" min:"0" max:"20" doc:"The most keywords of an episode."`
}

func defaultEpisodes() Episodes {
	return Episodes{
		DayStartHour: 4, HomeRadiusM: 200,
		OutingGapS: 7200, HomeGapS: 7200, NightGapS: 7200, MomentsGapS: 5400,
		TopicMaxTurns: 60, SummaryItems: 5, Keywords: 6,
	}
}
