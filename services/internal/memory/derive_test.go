package memory_test

import (
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/testkit/householdtest"
)

func TestAnEventIsHeldByOneSceneAndOneEpisodeAtMost(t *testing.T) {
	for seed := range uint64(*householdtest.Seeds) {
		for viewer, view := range memory.Derive(householdtest.Evidence(householdtest.Varied(t, seed))).Views() {
			type held struct {
				memory.Class
				event.Ref
			}
			members, holders, ids := view.Members(), map[held]string{}, map[memory.Key]bool{}
			for _, output := range view.Outputs() {
				head := memory.HeadOf(output)
				if ids[head.Key] {
					t.Fatalf("seed %d, view %q: %v appears twice", seed, viewer, head.Key)
				}
				ids[head.Key] = true
				if memory.HoldingOf(output) == nil {
					continue
				}
				refs := members.Of(memory.HoldingOf(output))
				if scene, ok := output.(*model.Scene); ok && scene.Figures.Events != len(refs) {
					t.Errorf("seed %d: a scene counts %d events and holds %d: %s", seed, scene.Figures.Events, len(refs), householdtest.JSON(scene))
				}
				for _, ref := range refs {
					if other := holders[held{head.Class, ref}]; other != "" {
						t.Fatalf("seed %d, view %q: %v is in %s and %s", seed, viewer, ref, other, householdtest.JSON(output))
					}
					holders[held{head.Class, ref}] = head.ID
				}
			}
		}
	}
}

func TestPrivateEvidenceLeavesOtherViewsAsTheyWere(t *testing.T) {
	events := householdtest.Varied(t, 1)
	all := memory.Derive(householdtest.Evidence(events))
	if len(all.Private) < 2 {
		t.Fatalf("only %d people have private evidence", len(all.Private))
	}
	for viewer, view := range all.Views() {
		visible := slices.DeleteFunc(householdtest.Evidence(events), func(e *model.Evidence) bool { return !e.VisibleTo(viewer) })
		if changes := memory.Diff(view.Outputs(), memory.DeriveView(visible, viewer, nil).Outputs()); len(changes) > 0 {
			t.Errorf("others' private evidence changes view %q: %s", viewer, householdtest.JSON(changes[0]))
		}
	}
}

func TestGrowthThatSkipsAMergeLeavesTheGraphAsItWas(t *testing.T) {
	view := memory.Derive(householdtest.Evidence(householdtest.Simulated(0, 5))).View
	var claims []graph.Claim
	for _, e := range view.Evidence {
		claims = append(claims, graph.Extract(e)...)
	}
	var sightings []graph.Sighting
	for _, scene := range view.Scenes {
		if sighting, ok := graph.SightingOf(scene); ok {
			sightings = append(sightings, sighting)
		}
	}
	merged := func() []memory.Output {
		var v memory.View
		v.Entities, v.Facts = graph.Merge(claims, sightings, view.Setting)
		return v.Outputs()
	}
	want, booked, skipped := merged(), graph.NewBookings(claims, view.Setting), 0
	for _, scene := range view.Scenes {
		after, _ := graph.SightingOf(scene)
		i := slices.Index(sightings, after)
		for by := 30 * time.Minute; i >= 0 && by < scene.End.Sub(scene.Start); by *= 2 {
			shorter := *scene
			shorter.End = scene.End.Add(-by)
			if before, _ := graph.SightingOf(&shorter); before != after && graph.OnlyGrew(before, after, sightings[i+1:], booked) {
				sightings[i] = before
				if changes := memory.Diff(merged(), want); len(changes) > 0 {
					t.Fatalf("the last %v of %s change %s", by, householdtest.JSON(scene), householdtest.JSON(changes[0]))
				}
				sightings[i], skipped = after, skipped+1
			}
		}
	}
	if skipped == 0 {
		t.Error("no growth was ever skipped")
	}
}

func BenchmarkDerive(b *testing.B) {
	evidence := householdtest.Unique(householdtest.Simulated(1, 2))
	for b.Loop() {
		memory.Derive(evidence)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(evidence)), "ns/event")
}
