package strategy

// Episodes is the episodes section of a strategy.
type Episodes struct{}

func defaultEpisodes() Episodes { return Episodes{} }
