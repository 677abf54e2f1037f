package strategy

// Recall is the recall section of a strategy.
type Recall struct{}

func defaultRecall() Recall { return Recall{} }
