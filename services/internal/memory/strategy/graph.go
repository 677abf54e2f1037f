package strategy

// Graph is the graph section of a strategy.
type Graph struct{}

func defaultGraph() Graph { return Graph{} }
