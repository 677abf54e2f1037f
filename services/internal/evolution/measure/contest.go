package measure

// Contests are questions as recall scored them, which is as a weighted sum of signals.
type Contests struct {
	// Fields are the paths of the weights.
	Fields    []string
	Questions []Contest
}

// Contest is the candidates for one question.
type Contest struct {
	// Signals has, for each candidate, what one unit of each weight adds to its score.
	Signals [][]float64
	// Gold has, for each unit of evidence that any candidate is of, the places of those candidates.
	Gold [][]int
}
