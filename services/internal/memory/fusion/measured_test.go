package fusion_test

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters/importer"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

func imported(t *testing.T, paths ...string) *memory.View {
	t.Helper()
	var evidence []*model.Evidence
	publish := func(_ context.Context, batch [][]byte) ([]importer.Rejection, error) {
		for _, raw := range batch {
			e, err := event.Decode(raw)
			if err != nil {
				return nil, err
			}
			evidence = append(evidence, model.NewEvidence(e, 0, time.Time{}))
		}
		return nil, nil
	}
	if _, err := importer.Run(t.Context(), importer.Config{Publish: publish}, paths...); err != nil {
		t.Fatal(err)
	}
	view := memory.Derive(evidence).View
	checkInvariants(t, view)
	return view
}

// labels reads a set's rows.
func labels[Row any](t *testing.T, path string) (rows []Row) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	lines, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var row Row
		if err := decoder.Decode(&row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

// labelled reads a set's activities, each a list of "SOURCE ID".
func labelled(t *testing.T, path string) (groups [][]string) {
	for _, row := range labels[struct{ Events []string }](t, path) {
		groups = append(groups, row.Events)
	}
	return groups
}

// bCubed is the F1 of scene membership over the labelled events, each activity weighing the same.
func bCubed(view *memory.View, groups [][]string) float64 {
	sceneOf, members := map[string]string{}, view.Members()
	for _, scene := range view.Scenes {
		for _, ref := range members.Of(&scene.Holding) {
			sceneOf[ref.String()] = scene.ID
		}
	}
	size := map[string]float64{}
	for _, e := range slices.Concat(groups...) {
		if sceneOf[e] == "" {
			sceneOf[e] = e
		}
		size[sceneOf[e]]++
	}

	var precision, recall float64
	for _, group := range groups {
		shared, n := map[string]float64{}, float64(len(group))
		for _, e := range group {
			shared[sceneOf[e]]++
		}
		for scene, c := range shared {
			precision, recall = precision+c*c/size[scene]/n, recall+c*c/n/n
		}
	}
	return 2 * precision * recall / (precision + recall) / float64(len(groups))
}

func TestLabelledSets(t *testing.T) {
	for _, want := range []struct {
		sets        string
		mean, least float64
	}{{"home-*", 0.82, 0.75}, {"lifebench-*", 0.73, 0.6}} {
		folders, _ := filepath.Glob(filepath.Join(peer.Shared(t, "data"), want.sets))
		mean := 0.0
		for _, folder := range folders {
			f1 := bCubed(imported(t, filepath.Join(folder, "events.jsonl.gz")), labelled(t, filepath.Join(folder, "groups.jsonl.gz")))
			t.Logf("%s: %.3f", filepath.Base(folder), f1)
			mean += f1 / float64(len(folders))
			if f1 < want.least {
				t.Errorf("%s scores under %v", filepath.Base(folder), want.least)
			}
		}
		t.Logf("%s: %.3f", want.sets, mean)
		if mean < want.mean {
			t.Errorf("the mean of %s is under %v", want.sets, want.mean)
		}
	}
}

func TestLabelledTrips(t *testing.T) {
	type leg struct {
		Start, End time.Time
		Mode       string
	}
	folder := peer.Shared(t, "data", "trips-mobilitynet")
	line := timelineOf("traveller", imported(t, filepath.Join(folder, "events.jsonl.gz")).Scenes, nil)

	all, right := map[string]float64{}, map[string]float64{}
	var legs, matched float64
	for _, l := range labels[leg](t, filepath.Join(folder, "trips.jsonl.gz")) {
		for at := l.Start.Add(30 * time.Second); at.Before(l.End); at = at.Add(time.Minute) {
			all[l.Mode]++
			if s := line.sceneAt(at); s != nil && s.Kind == l.Mode {
				right[l.Mode]++
			}
		}
		if l.End.Sub(l.Start) < 3*time.Minute {
			continue
		}
		legs++
		if slices.ContainsFunc(line.scenes, func(s *model.Scene) bool {
			shared := min(s.End.Unix(), l.End.Unix()) - max(s.Start.Unix(), l.Start.Unix())
			return s.IsTrip() && 2*shared >= max(s.End.Unix(), l.End.Unix())-min(s.Start.Unix(), l.Start.Unix())
		}) {
			matched++
		}
	}
	for mode, minutes := range all {
		t.Logf("%s: %.2f", mode, right[mode]/minutes)
		if right[mode]/minutes < 0.75 {
			t.Errorf("under 0.75 of the minutes of %s are right", mode)
		}
	}
	t.Logf("legs: %.2f", matched/legs)
	if matched/legs < 0.8 {
		t.Error("under 0.8 of the legs are matched by one trip")
	}
}

// Real days of one phone are a few stays with trips between them, at a human speed, and two
// exports of one tracker are no more than their sum.
func TestRealDays(t *testing.T) {
	for _, pattern := range []string{"20250617.gpx", "20250618.gpx", "track_*.gpx"} {
		paths, _ := filepath.Glob(filepath.Join(peer.Shared(t, "samples", "phone", "gpx"), pattern))
		view := imported(t, paths...)

		held, kinds := 0, map[string]int{}
		for i, scene := range view.Scenes {
			held, kinds[scene.Kind] = held+scene.Figures.Events, kinds[scene.Kind]+1
			if i > 0 && scene.Start.Before(view.Scenes[i-1].End) {
				t.Errorf("%s: %q overlaps the scene before", pattern, scene.Summary)
			}
			if scene.Figures.DistanceM > 6*scene.Figures.DurationS {
				t.Errorf("%s: %q is too fast for a bicycle", pattern, scene.Summary)
			}
		}
		if trips := kinds["walk"] + kinds["ride"]; trips < 3 || kinds["stay"] < 4 || kinds["stay"]+trips < len(view.Scenes) || len(view.Scenes) > 16 || held < len(view.Evidence)*95/100 {
			t.Errorf("%s: scenes %v hold %d of %d events", pattern, kinds, held, len(view.Evidence))
		}
	}
}
