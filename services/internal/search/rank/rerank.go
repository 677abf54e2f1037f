package rank

import (
	"maps"
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/text"
)

// Reranker judges how well passages answer the query's question.
type Reranker interface {
	// Scores gives the logit of each passage that it has read, which may be none.
	Scores(passages []string) map[string]float32
}

const (
	// rerankedEvents and rerankedMemories are how many of the best units of each sort the reranker reads.
	rerankedEvents, rerankedMemories = 40, 5
	// logitWeight is what one logit adds to a score.
	logitWeight = 0.1
	// maxLeadRunes bounds the turn before, so that the model's tokens go mostly to the unit itself.
	maxLeadRunes = 200
)

// rerank adds the reranker's judgement of the best units to their scores. It counts from the worst of
// them, so that none falls behind a unit that was not read.
func (s *search) rerank() {
	if s.Reranker == nil {
		return
	}
	isEvent := func(i slot) bool { return s.allowed[i] && s.entries[i].evidence != nil }
	isMemory := func(i slot) bool {
		return s.allowed[i] && s.entries[i].evidence == nil && s.entries[i].Granularity != Keywords
	}
	candidates := slices.Concat(s.bestOf(s.score, rerankedEvents, isEvent), s.bestOf(s.score, rerankedMemories, isMemory))
	passages := make([]string, len(candidates))
	for n, i := range candidates {
		passages[n] = s.passage(i)
	}
	scores := s.Reranker.Scores(passages)
	if len(scores) == 0 {
		return
	}

	logits := slices.Sorted(maps.Values(scores))
	median := logits[len(logits)/2]
	gains := make([]float32, len(candidates))
	for n, i := range candidates {
		logit, read := scores[passages[n]]
		if !read {
			logit = median // It is in another language, or has only just come.
		}
		gains[n] = logitWeight*logit + s.circumstances(i)
	}
	worst := slices.Min(gains)
	s.run("rerank", 1, func(signal signal) {
		for n, i := range candidates {
			signal[i] = gains[n] - worst
		}
	})
	s.result.Trace.Reranked = len(scores)
}

// circumstantial are the stages that judge when a thing was said, and by whom, rather than its words.
var circumstantial = []string{"dates", "when", "occasion", "present", "speaker", "told", "secondhand", "assistant"}

// circumstances is what those stages added to a unit's score. The reranker counts the words a second time, so
// these count again too. Otherwise a well-worded note from the wrong month would win.
func (s *search) circumstances(i slot) (sum float32) {
	for _, stage := range s.stages {
		if slices.Contains(circumstantial, stage.name) {
			sum += stage.weight * stage.signal[i]
		}
	}
	return sum
}

// passage is a unit as the reranker reads it. A turn follows the one before, since an answer often lacks
// the words of its question.
func (s *search) passage(i slot) string {
	passage, previous := s.spoken(&s.entries[i]), s.neighbours[i].previous
	if s.allowed[previous] {
		passage = text.Clip(s.spoken(&s.entries[previous]), maxLeadRunes) + " " + passage
	}
	return passage
}

// spoken is a unit's text on one line, with a colon after a turn's speaker.
func (s *search) spoken(e *entry) string {
	said := e.Text
	if e.speaker != "" {
		said = strings.Replace(said, "\n", ": ", 1)
	}
	return s.excerpt(said)
}
