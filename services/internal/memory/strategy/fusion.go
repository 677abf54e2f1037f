package strategy

// Fusion is the fusion section of a strategy.
type Fusion struct{}

func defaultFusion() Fusion { return Fusion{} }
