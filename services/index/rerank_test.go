package index_test

import (
	"io"
	"strings"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/engine/embed"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

// fetchReranker fills the cache, so that a server's first question need not wait for a download.
func fetchReranker(t testing.TB) {
	t.Helper()
	model, err := embed.OpenCrossEncoder(t.Context(), embed.Config{}, io.Discard)
	if err != nil {
		peer.Missing(t, "the reranker's model (%v)", err)
	}
	model.Close()
}

func TestReranker(t *testing.T) {
	fetchReranker(t)
	h := start(t, "--embedding-model", "none", "--reranker", "on")
	const question = "who is our dentist?"
	before := h.sync(
		note("errand", "Dentist: floss", 3),
		note("answer", "Our family dentist is Dr Okafor", 20),
		note("other", "周五去看牙医", 40),
	)
	want := func(question body, first string, reranked bool, note string) float64 {
		t.Helper()
		reply, events := h.recall(question)
		for strings.Contains(reply.RerankNote, "still loading") {
			reply, events = h.recall(question)
		}
		if len(events) == 0 || events[0].ID != first || reply.Reranked != reranked ||
			!strings.Contains(reply.RerankNote, note) || note == "" && reply.RerankNote != "" {
			t.Fatalf("%v: reranked is %t (%s), with\n%s", question, reply.Reranked, reply.RerankNote, reply.Context)
		}
		return reply.Trace.Candidates[0].Score
	}
	want(body{"query": question, "rerank": false}, "errand", false, "")
	want(body{"query": question, "as_of": before.String()}, "answer", true, "")
	want(body{"query": "什么时候看牙医？"}, "other", false, "only English")
	score := want(body{"query": question, "viewer": "jun"}, "answer", true, "")

	secret := note("secret", "My own dentist is Dr Lindqvist", 10)
	secret.Visibility = event.Private
	h.sync(secret)
	if after := want(body{"query": question, "viewer": "jun", "rerank": true}, "answer", true, ""); after != score {
		t.Errorf("another person's private note changed a score from %v to %v", score, after)
	}
}
