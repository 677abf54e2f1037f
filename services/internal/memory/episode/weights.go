package episode

// These weights were fitted by penalised logistic regression to labelled dialogues, which
// docs/episodes.md credits. A cue that made no clear difference at a turn has no weight there.

var measureWeights = [measureCount]weight{
	always:       {-1.9, -4.4},
	byLeader:     {-0.1, 2.6},
	early:        {-0.5, -0.1},
	unanswered:   {-0.7, -0.4},
	cohesion:     {-0.7, -2.3},
	echo:         {-1.1, -2.6},
	echoNext:     {-0.2, -1.1},
	novelty:      {1.0, 1.7},
	uptake:       {0.4, 0.8},
	sameSubject:  {-0.3, -0.6},
	newSubject:   {0.5, 1.3},
	subjectTaken: {0.6, 1.0},
	subjectSpans: {0.2, -1.0},
}

// ageWeights is the prior on a topic's length, from one turn up.
var ageWeights = [ages]weight{{-0.1, 0.0}, {0.2, -1.1}, {0.1, -0.5}, {0.4, -0.4}, {0, 0}}

// The turns around a gap.
const (
	twoBefore = iota - 2
	justBefore
	justAfter
	twoAfter
)

var cueWeights = []struct {
	turn int
	cue  cue
	weight
}{
	{twoBefore, endsAsking, weight{-0.2, -0.2}},
	{twoBefore, thanks, weight{0.4, 1.0}},
	{twoBefore, reacts, weight{0.0, 0.3}},
	{twoBefore, discloses, weight{0.1, 0.5}},

	{justBefore, asks, weight{-0.7, -0.9}},
	{justBefore, endsAsking, weight{-0.5, -0.5}},
	{justBefore, signsOff, weight{0.6, 1.2}},
	{justBefore, offers, weight{0.3, 0.6}},
	{justBefore, offersMore, weight{0.7, 1.3}},
	{justBefore, completes, weight{0.7, 1.2}},
	{justBefore, seeks, weight{-0.6, -0.4}},
	{justBefore, reacts, weight{-0.3, -0.1}},
	{justBefore, refersBack, weight{0.1, -0.3}},
	{justBefore, probes, weight{-0.6, -0.4}},

	{justAfter, asks, weight{0.8, 0.1}},
	{justAfter, endsAsking, weight{0.4, -0.2}},
	{justAfter, greets, weight{0.3, 1.2}},
	{justAfter, thanks, weight{-0.6, -1.3}},
	{justAfter, completes, weight{-0.5, -0.8}},
	{justAfter, requests, weight{0.0, 0.5}},
	{justAfter, seeks, weight{0.7, 1.8}},
	{justAfter, answers, weight{-0.4, -0.8}},
	{justAfter, reacts, weight{0.0, -1.0}},
	{justAfter, agrees, weight{-0.1, -0.6}},
	{justAfter, refersBack, weight{-0.4, -1.1}},
	{justAfter, followsUp, weight{0.1, -0.3}},
	{justAfter, probes, weight{1.2, 0.7}},
	{justAfter, discloses, weight{0.3, 1.1}},

	{twoAfter, endsAsking, weight{0.5, 1.1}},
	{twoAfter, offersMore, weight{-0.7, -1.2}},
	{twoAfter, requests, weight{-0.1, -0.5}},
	{twoAfter, refersBack, weight{-0.1, -0.2}},
	{twoAfter, followsUp, weight{-0.3, -0.2}},
	{twoAfter, returnsQuestion, weight{0.4, 0.2}},
	{twoAfter, probes, weight{-0.5, -0.1}},
	{twoAfter, discloses, weight{0.3, 0.0}},
	{twoAfter, serves, weight{-0.1, -0.3}},
}
