package episode

// These weights were fitted by penalised logistic regression to four sets of labelled dialogues, by a
// program that was not kept. services/cmd/fittopics fits the same signals and prints this file. It did
// not produce these numbers, and on two of those sets it only comes near them: see docs/episodes.md.

// measureWeights gives each weight for small talk, then for a request being served.
var measureWeights = [measureCount]weight{
	always:          {-1.9, -4.8},
	byLeader:        {-0.1, 2.7},
	early:           {-0.4, -0.1},
	unanswered:      {-0.8, -0.3},
	cohesion:        {-0.7, -2.3},
	echo:            {-0.8, -2.6},
	echoNext:        {-0.3, -1.1},
	novelty:         {0.5, 1.6},
	uptake:          {0.3, 0.8},
	freshEnding:     {0.1, 0.3},
	freshQuestion:   {1.3, 0.1},
	ignoresQuestion: {0.3, -0.5},
	sameSubject:     {-0.3, -0.5},
	newSubject:      {0.5, 1.3},
	subjectTaken:    {0.6, 1.0},
	subjectSpans:    {0.2, -1.0},
}

// ageWeights is the prior on a topic's length, from one turn up.
var ageWeights = [ages]weight{{-0.1, 0.0}, {0.2, -1.0}, {0.1, -0.4}, {0.4, -0.4}, {0.0, 0.0}}

// The turns around a gap.
const (
	twoBefore = iota - 2
	justBefore
	justAfter
	twoAfter
)

// cueWeights leaves out a cue at a turn where it made no clear difference.
var cueWeights = []cueWeight{
	{twoBefore, endsAsking, weight{-0.2, -0.2}},
	{twoBefore, thanks, weight{0.4, 0.9}},
	{twoBefore, reacts, weight{0.1, 0.3}},
	{twoBefore, discloses, weight{0.1, 0.4}},

	{justBefore, asks, weight{-0.9, -0.9}},
	{justBefore, endsAsking, weight{-0.4, -0.3}},
	{justBefore, signsOff, weight{0.6, 1.1}},
	{justBefore, offers, weight{0.4, 0.6}},
	{justBefore, offersMore, weight{0.7, 1.2}},
	{justBefore, completes, weight{0.7, 1.1}},
	{justBefore, seeks, weight{-0.5, -0.3}},
	{justBefore, refersBack, weight{0.0, -0.2}},
	{justBefore, probes, weight{-0.5, -0.4}},

	{justAfter, asks, weight{0.6, 0.1}},
	{justAfter, endsAsking, weight{-0.1, -0.3}},
	{justAfter, greets, weight{0.3, 1.1}},
	{justAfter, thanks, weight{-0.6, -1.1}},
	{justAfter, completes, weight{-0.4, -0.6}},
	{justAfter, requests, weight{0.0, 0.5}},
	{justAfter, seeks, weight{0.7, 1.7}},
	{justAfter, shifts, weight{2.2, 2.0}},
	{justAfter, turnsTo, weight{0.5, 0.3}},
	{justAfter, answers, weight{-0.6, -0.9}},
	{justAfter, reacts, weight{0.0, -0.8}},
	{justAfter, agrees, weight{-0.3, -0.7}},
	{justAfter, refersBack, weight{-0.4, -1.0}},
	{justAfter, followsUp, weight{0.0, -0.3}},
	{justAfter, probes, weight{1.1, 0.8}},
	{justAfter, discloses, weight{0.3, 0.9}},

	{twoAfter, asks, weight{0.0, 0.4}},
	{twoAfter, endsAsking, weight{0.4, 0.7}},
	{twoAfter, offersMore, weight{-0.6, -1.0}},
	{twoAfter, requests, weight{-0.1, -0.4}},
	{twoAfter, probes, weight{-0.4, -0.1}},
	{twoAfter, discloses, weight{0.3, 0.0}},
	{twoAfter, serves, weight{-0.1, -0.3}},
}
