package pages

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/testkit/lifecycletest"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/simulator"
)

func TestAnyTextSurvivesItsLine(t *testing.T) {
	for _, said := range []string{"plain", "**: x", `a\`, "<!-- x -->", "[[a]] ![b](c) #d %%e%%", "one\n- two", "你好 <b>", `\<!--`} {
		written := line{said, said, mark{Key: "event phone/mei " + said}}.String()
		if got, ok := parseLine(written); !ok || got.label != said || got.text != said || got.ref().ID != said || strings.Contains(written, "\n") {
			t.Errorf("%q came back from %s as %+v", said, written, got)
		}
	}
}

func TestNamesGetSafeFilesOfTheirOwn(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"mei", "Mei", "../mei", "mei/", "", ".", "con", "林梅", strings.Repeat("x", 300), strings.Repeat("x", 301)} {
		file := slug(name)
		if seen[strings.ToLower(file)] || file == "" || file == "con" || len(file) > 200 || strings.ContainsAny(file, `/\.`) {
			t.Errorf("%q gets %q", name, file)
		}
		seen[strings.ToLower(file)] = true
	}
}

func TestDamagedPagesAreStillRead(t *testing.T) {
	r, cfg := rand.New(rand.NewPCG(1, 0)), simulator.Config{}
	events := wefttest.Simulate(cfg)
	var evidence []*model.Evidence
	for _, e := range append(lifecycletest.Events(r, events), events...) {
		evidence = append(evidence, model.NewEvidence(e, 0, time.Time{}))
	}
	pages := Render(lifecycle.New(memory.Derive(evidence).View), "home", "")

	windows := map[string]string{}
	for name, text := range pages {
		windows[name] = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if edits := Edits(pages, windows); len(edits) > 0 {
		t.Errorf("other line ends are edits: %+v", edits[0])
	}

	for range 20 {
		damaged := maps.Clone(pages)
		for _, name := range slices.Sorted(maps.Keys(pages)) {
			text, at := pages[name], r.IntN(len(pages[name]))
			text = text[:at] + text[min(at+r.IntN(40), len(text)):]
			damaged[name] = strings.Replace(text, event.TypeContactCard, lifecycle.Types[r.IntN(len(lifecycle.Types))], 1)
		}
		m, _ := Read(damaged)
		if !m.Recall(rank.Query{Text: simulator.Question, At: cfg.QuestionTime()}, lifecycle.Asking{}).Found || len(Edits(pages, damaged)) == 0 {
			t.Fatal("nothing was found, or the damage went unnoticed")
		}
	}
}
