package strategy

// Recall is the recall section of a strategy. A unit's score is the sum of its stages' signals,
// each from 0 to 1, times these weights. A weight of zero turns its stage off.
type Recall struct {
	Words         float64 `json:"words" min:"0" max:"4" doc:"Weight of the question's words in the unit itself, by BM25."`
	Turns         float64 `json:"turns" min:"0" max:"4" doc:"Weight of the question's words in the unit and the turns or messages around it."`
	Subject       float64 `json:"subject" min:"0" max:"4" doc:"Weight of the share of the question's subject that a unit has, with the turns around it."`
	Session       float64 `json:"session" min:"0" max:"4" doc:"Weight of the question's words in the unit's whole sitting of a conversation."`
	Day           float64 `json:"day" min:"0" max:"4" doc:"Weight of the question's words in everything from the unit's day."`
	Meaning       float64 `json:"meaning" min:"0" max:"4" doc:"Weight of the similarity of the unit's vector to the question's."`
	MeaningNearby float64 `json:"meaning_nearby" min:"0" max:"4" doc:"Weight of that similarity in the turns or messages around the unit."`
	Granularities float64 `json:"granularities" min:"0" max:"4" doc:"Weight of the match of the scenes, episodes, keywords, days and facts that hold an event."`
	Dates         float64 `json:"dates" min:"0" max:"4" doc:"Weight of lying in or near a time that the question names."`
	Speaker       float64 `json:"speaker" min:"0" max:"4" doc:"Weight of being said by someone whom the question names."`
	Substance     float64 `json:"substance" min:"0" max:"4" doc:"Weight of saying much, rather than little."`
	Telling       float64 `json:"telling" min:"0" max:"4" doc:"Weight of a turn in which people tell of themselves, rather than ask or react."`
	When          float64 `json:"when" min:"0" max:"4" doc:"Weight of naming a time, when the question asks for one."`
	Secondhand    float64 `json:"secondhand" min:"0" max:"4" doc:"Penalty for a turn of an exchange with an assistant that states nothing new: a reply that repeats what was said or is on record, or a bare question."`
	Assistant     float64 `json:"assistant" min:"0" max:"4" doc:"Blanket penalty for an assistant's own words; half of it applies to what was said to one. If set, it replaces secondhand."`
	Entities      float64 `json:"entities" min:"0" max:"4" doc:"Weight of the timeline of an entity that the question names or reaches through a fact."`
	Feedback      float64 `json:"feedback" min:"0" max:"4" doc:"Weight of the rare words of the best matches, searched for in turn."`
	Occasion      float64 `json:"occasion" min:"0" max:"4" doc:"Weight of being close in time to the best matches."`
	Links         float64 `json:"links" min:"0" max:"4" doc:"Weight of Personalised PageRank from the best matches, over belong and causal links and associations."`
	Present       float64 `json:"present" min:"0" max:"4" doc:"Weight of what is going on, when the question is about now or an appointment that is near."`
	Photos        float64 `json:"photos" min:"0" max:"8" doc:"Weight of a photo whose record meets everything that the question asks."`
	Crowding      float64 `json:"crowding" min:"0" max:"4" doc:"Penalty for each better turn already taken from the same exchange with an assistant."`
	Router        bool    `json:"router" doc:"Whether each granularity counts by how decisive its scores are (one less their entropy), rather than equally."`
	Associations  bool    `json:"associations" doc:"Whether a Gaussian mixture over similarities links the best matches to like units."`
	NewestWins    bool    `json:"newest_wins" doc:"Whether a fact's present value ranks above the values that it superseded, unless the question is about the past, and the newest match first if it asks for the last time."`
	Saturation    float64 `json:"saturation" min:"0.1" max:"3" doc:"BM25's k1: how slowly repeats of a word stop counting."`
	LengthNorm    float64 `json:"length_norm" min:"0" max:"1" doc:"BM25's b: how much a long text's matches are discounted."`
	Temperature   float64 `json:"temperature" min:"0.01" max:"2" doc:"The temperature of the router's softmax."`
	Seeds         int     `json:"seeds" min:"1" max:"50" doc:"How many of the best matches start feedback, occasions and PageRank."`
	Damping       float64 `json:"damping" min:"0.05" max:"0.9" doc:"The chance that PageRank's walk follows a link rather than returns to a seed."`
	MinCoverage   float64 `json:"min_coverage" min:"0" max:"1" doc:"Evidence is good if it has this share of the words of the question's subject, weighed by rarity."`
	MinSimilarity float64 `json:"min_similarity" min:"0" max:"1" doc:"Evidence is also good if its vector has this cosine to the question's."`
	BudgetTokens  int     `json:"budget_tokens" min:"64" max:"100000" doc:"The size of the context when the question sets none."`
	ReservedShare float64 `json:"reserved_share" min:"0" max:"0.9" doc:"The share of the context kept for corrections, the current scene and the profile."`
}

func defaultRecall() Recall {
	return Recall{
		Words: 0.05, Turns: 1, Subject: 0.15, Session: 0, Day: 0.5, Meaning: 0.05, MeaningNearby: 0.45, Granularities: 0.1,
		Dates: 1.1, Speaker: 0.55, Substance: 0.6, Telling: 0.3, When: 0.45, Secondhand: 0.45, Assistant: 0,
		Entities: 0.1, Feedback: 0.2, Occasion: 0.25, Links: 0.3, Present: 2, Photos: 2, Crowding: 0.15,
		Router: false, Associations: true, NewestWins: true,
		Saturation: 0.9, LengthNorm: 0.6, Temperature: 0.2, Seeds: 10, Damping: 0.5,
		MinCoverage: 0.35, MinSimilarity: 0.5, BudgetTokens: 2000, ReservedShare: 0.4,
	}
}
