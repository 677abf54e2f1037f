package rank

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/memory/model"
)

// liking is a reranker that favours passages with a word, and cannot read those with another.
type liking struct {
	word, unreadable string
	given            []string
}

func (l *liking) Scores(passages []string) map[string]float32 {
	l.given = passages
	scores := map[string]float32{}
	for _, passage := range passages {
		switch {
		case strings.Contains(passage, l.unreadable):
		case strings.Contains(passage, l.word):
			scores[passage] = 10
		default:
			scores[passage] = -10
		}
	}
	return scores
}

func TestRerankerReordersTheBest(t *testing.T) {
	evidence := []*model.Evidence{ago(500, "answer", note("The spare key is kept under the flowerpot"))}
	for i := range 20 {
		evidence = append(evidence, ago(float64(3*i+1), fmt.Sprint(i), note(fmt.Sprint("Spare key ", i))))
	}
	x := indexOf(evidence...)
	q := Query{Text: "where is the spare key?", At: noon}
	plain := x.Recall(q)
	if slices.Contains(ids(plain), "answer") {
		t.Fatalf("the answer needs no reranker: %v", ids(plain))
	}

	q.Reranker = &liking{word: "flowerpot", unreadable: "Spare key 7"}
	r := x.Recall(q)
	shown := slices.ContainsFunc(r.Trace.Stages, func(s Stage) bool { return s.Name == "rerank" })
	if ids(r)[0] != "answer" || !shown || r.Trace.Reranked == 0 {
		t.Errorf("got %v, by the stages %v", ids(r), r.Trace.Stages)
	}
	if got, want := ids(r)[1:], ids(plain)[:DefaultK-1]; !slices.Equal(got, want) {
		t.Errorf("what it cannot tell apart changed its order: got %v, want %v", got, want)
	}

	q.Reranker = &liking{}
	if !reflect.DeepEqual(x.Recall(q), plain) {
		t.Error("a reranker that read nothing changed the result")
	}
}

func TestRerankerKeepsToTheTimeAsked(t *testing.T) {
	x := indexOf(ago(1, "then", note("Lunch at the canteen")), ago(200, "other", note("Lunch at the bistro")))
	for question, want := range map[string]string{"where was lunch yesterday?": "then", "where was lunch?": "other"} {
		r := x.Recall(Query{Text: question, At: noon, Reranker: &liking{word: "bistro", unreadable: "none"}})
		if ids(r)[0] != want {
			t.Errorf("%q: got %v, want %s first", question, ids(r), want)
		}
	}
}

func TestWhatTheRerankerReads(t *testing.T) {
	evidence := []*model.Evidence{
		ago(1.001, "asked", turn("Jun", "Where did you put the key?")),
		ago(1, "said", turn("Mei", "Under the flowerpot.")),
	}
	for i := range 2 * rerankedEvents {
		evidence = append(evidence, ago(float64(3*i+5), fmt.Sprint(i), note(fmt.Sprint("Key ", i))))
	}
	x := indexOf(evidence...)
	reader := &liking{}
	q := Query{Text: "where did I put the key?", At: noon, Reranker: reader}
	x.Recall(q)
	if len(reader.given) > rerankedEvents+rerankedMemories ||
		!slices.Contains(reader.given, "Jun: Where did you put the key? Mei: Under the flowerpot.") {
		t.Errorf("it read %d passages: %q", len(reader.given), reader.given)
	}

	q.Filter = Filter{From: evidence[1].Time, Types: []string{string(Event)}}
	x.Recall(q)
	if !slices.Equal(reader.given, []string{"Mei: Under the flowerpot."}) {
		t.Errorf("under a filter it read %q", reader.given)
	}
}
