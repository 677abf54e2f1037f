package index_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/query"
)

var (
	benchUnits = flag.Int("units", 100_000, "the least number of units in BenchmarkRecall's household")
	benchModel = flag.String("model", "", "a real model for BenchmarkRecall, in place of a scripted endpoint that is quicker to fill from")
)

// prose makes text whose words follow Zipf's law, as a language's do.
type prose struct {
	random *rand.Rand
	zipf   *rand.Zipf
}

func (p prose) words(n int) string {
	syllables := strings.Fields("ba de fi go ku la me ni po ru sa te vi wo zu ton mar lin")
	words := make([]string, n)
	for i := range words {
		for rank := p.zipf.Uint64() + 20; rank > 0; rank /= uint64(len(syllables)) {
			words[i] += syllables[rank%uint64(len(syllables))]
		}
	}
	return strings.Join(words, " ")
}

// sitting is a few events of one sort, a minute apart, going back from noon by two hours each.
func (p prose) sitting(n int) (events []event.Event) {
	for i := range 1 + p.random.IntN(12) {
		said := p.words(5 + p.random.IntN(25))
		payload := []event.Payload{
			&event.DialogueTurn{Conversation: "chat", Speaker: []string{"Mei", "Jun"}[i%2], Text: said},
			&event.MessageText{Conversation: fmt.Sprint("friend ", n%40), Text: said},
			&event.NoteWritten{Text: said},
			&event.AppActivity{App: "news", Text: said},
			&event.PhotoTaken{Caption: said},
		}[n%5]
		at := noon.Add(time.Duration(i)*time.Minute - time.Duration(n+1)*2*time.Hour)
		e := event.New("phone/mei", fmt.Sprint(n, "-", i), at, payload)
		e.Person = "mei"
		events = append(events, e)
	}
	return events
}

// BenchmarkRecall times POST recall on the real server, with vectors, one question at a time.
// In "live", a new event is published before every question.
func BenchmarkRecall(b *testing.B) {
	flags := []string{"--embedding-model", *benchModel, "--embedding-threads", "2"}
	if *benchModel == "" {
		flags = newEndpoint(b).flags()
	}
	h := start(b, flags...)
	random := rand.New(rand.NewPCG(1, 1))
	p := prose{random, rand.NewZipf(random, 1.1, 10, 50_000)}
	units, sittings := 0, 0
	for units < *benchUnits {
		var events []event.Event
		for ; len(events) < max(500, (*benchUnits-units)/2); sittings++ {
			events = append(events, p.sitting(sittings)...)
		}
		h.sync(events...)
		reply, _ := h.recall(body{"query": "warm"})
		units = reply.Trace.Units
	}

	forms := []string{"what about %s?", "when did Mei mention %s?", "%s last month", "photos of %s", "what did Jun say of %s in May 2024?"}
	published := 0
	for _, live := range []bool{false, true} {
		b.Run(map[bool]string{false: "still", true: "live"}[live], func(b *testing.B) {
			var took []time.Duration
			for b.Loop() {
				published++
				if live {
					h.sync(note(fmt.Sprint("live-", published), p.words(15), published))
				}
				question := body{"query": fmt.Sprintf(forms[len(took)%len(forms)], p.words(2+random.IntN(7)))}
				began := time.Now()
				reply, _ := h.recall(question)
				took = append(took, time.Since(began))
				if reply.Mode != query.Hybrid {
					b.Fatalf("mode %s: %s", reply.Mode, reply.Note)
				}
			}
			b.ReportMetric(float64(units), "units")
			reportLatency(b, took)
		})
	}
}

func reportLatency(b *testing.B, took []time.Duration) {
	slices.Sort(took)
	b.ReportMetric(0, "ns/op") // It would include the work between questions.
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
}

// english makes text of real words, each of which is one token for the reranker. Its cost goes by tokens.
func english(random *rand.Rand, n int) string {
	vocabulary := strings.Fields(`we went to the market and bought bread for dinner then my sister called about her new job in
		town it was raining so I stayed home with a book the children played football after school on a cold morning`)
	words := make([]string, n)
	for i := range words {
		words[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ")
}

// BenchmarkReranker times POST recall without and with the real reranker, on turns of 10 to 50 words.
func BenchmarkReranker(b *testing.B) {
	fetchReranker(b)
	random := rand.New(rand.NewPCG(1, 1))
	events := make([]event.Event, 500)
	for i := range events {
		said := &event.DialogueTurn{Conversation: "chat", Speaker: []string{"Mei", "Jun"}[i%2], Text: english(random, 10+random.IntN(41))}
		events[i] = event.New("phone/mei", fmt.Sprint(i), noon.AddDate(0, 0, -i/20).Add(time.Duration(i%20)*time.Minute), said)
	}
	for _, c := range []struct {
		name, threads string
		rerank        bool
	}{{"without", "1", false}, {"one-thread", "1", true}, {"two-threads", "2", true}} {
		b.Run(c.name, func(b *testing.B) {
			h := start(b, "--embedding-model", "none", "--embedding-threads", c.threads)
			h.sync(events...)
			h.recall(body{"query": "market", "rerank": c.rerank}) // This loads the model.
			var took []time.Duration
			for b.Loop() {
				question := body{"query": english(random, 10), "rerank": c.rerank}
				began := time.Now()
				reply, _ := h.recall(question)
				took = append(took, time.Since(began))
				if reply.Reranked != c.rerank {
					b.Fatalf("reranked is %t: %s", reply.Reranked, reply.RerankNote)
				}
			}
			reportLatency(b, took)
		})
	}
}
