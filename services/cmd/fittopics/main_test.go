package main

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

// draw makes samples whose outcomes follow the weights. The first feature is constant.
func draw(n int, weights []float64) []sample {
	rng := rand.New(rand.NewPCG(1, 2))
	samples := make([]sample, n)
	for i := range samples {
		features := []float64{1}
		for range weights[1:] {
			features = append(features, float64(rng.IntN(2))*rng.Float64())
		}
		samples[i] = sample{features, rng.Float64() < logistic(dot(features, weights))}
	}
	return samples
}

func within(tolerance float64, a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= tolerance })
}

func TestRegressionRecoversKnownWeights(t *testing.T) {
	want := []float64{-1.5, 2, 0, -3, 0.5, 1}
	if got := testkit.Must(regress(draw(50_000, want), len(want), defaultPenalty)); !within(0.15, got, want) {
		t.Errorf("got %.2f, want %v", got, want)
	}
}

func TestEachPenaltyDoesItsJob(t *testing.T) {
	samples := draw(500, []float64{1, 3})
	if got := testkit.Must(regress(samples, 2, penalty{size: 1e6})); !within(0.001, got, []float64{0, 0}) {
		t.Errorf("a great penalty on size left %v", got)
	}
	if got := testkit.Must(regress(samples, 2, penalty{size: 1, difference: 1e6})); got[0] < 1 || math.Abs(got[0]-got[1]) > 0.001 {
		t.Errorf("a great penalty on the difference left %v", got)
	}

	// Without a penalty the first weight would be infinite. The second is seen only through its partner.
	got := testkit.Must(regress([]sample{{[]float64{1, 0}, true}}, 2, penalty{size: 1, difference: 1}))
	if want := []float64{logistic(-got[0]) / 1.5, got[0] / 2}; !within(1e-6, got, want) {
		t.Errorf("got %v, but the gradient is zero at %v", got, want)
	}
}

func TestRewriteChangesOnlyTheNumbers(t *testing.T) {
	source := testkit.Must(os.ReadFile(peer.Root(t, weightsFile)))
	weights := episode.TopicWeights()
	weights[1] = 9.5

	_, got, _ := strings.Cut(string(testkit.Must(rewrite(source, "// New.", weights))), "// New.\n\n")
	want := string(source[bytes.Index(source, []byte("// measureWeights")):])
	first := weightPair.FindStringSubmatch(want)
	want = strings.Replace(want, first[0], "{"+first[1]+", 9.5}", 1)
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if _, err := rewrite([]byte("package episode\n\n// New.\n\n"+got), "", weights); err == nil {
		t.Error("a file with other weights than the program's was rewritten")
	}
}

func TestUnusableSuitesAreRefused(t *testing.T) {
	t.Chdir(peer.Root(t))
	for file, c := range map[string]struct{ labels, want string }{
		"topics.jsonl": {`{"segments": [["assistant/chat 1"]]}`, `"assistant/chat 1", which is missing`},
		"groups.jsonl": {`{"events": ["assistant/chat 1"]}`, "no labels of topics"},
	} {
		dir := t.TempDir()
		for name, content := range map[string]string{"events.jsonl": "", file: c.labels} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if err := run([]string{dir}, defaultPenalty, io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestTheDocsGiveTheFiguresOnRealDialogues(t *testing.T) {
	dirs := []string{peer.Shared(t, "data", "topics-dialseg"), peer.Shared(t, "data", "topics-tiage")}
	t.Chdir(peer.Root(t))

	var figures bytes.Buffer
	if err := run(dirs, defaultPenalty, io.Discard, &figures); err != nil {
		t.Fatal(err)
	}
	if figures.Len() == 0 || !bytes.Contains(testkit.Must(os.ReadFile("docs/episodes.md")), figures.Bytes()) {
		t.Errorf("docs/episodes.md should give these figures:\n%s", &figures)
	}
}
