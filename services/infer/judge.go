package infer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/engine/llm"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/store"
)

// A whole scene must fit the context of a small model.
const (
	maxJudgedEvents = 24
	maxDataRunes    = 200
)

var judgeTask = llm.Task{
	Name: "judge",
	Instructions: dataWarning + `Rules joined these events from a household's devices into one scene, but are unsure of it. If the events are one activity,
answer "one" and name it in a few English words in snake_case, such as making_tea. If they are not, answer "unrelated".
If you cannot tell, answer "unsure". Reply as JSON: {"verdict": "", "activity": ""}.`,
	Schema: `{"type":"object","additionalProperties":false,"required":["verdict","activity"],
		"properties":{"verdict":{"type":"string","enum":["one","unrelated","unsure"]},"activity":{"type":"string"}}}`,
	MaxTokens: 120,
}

type judge struct {
	Service
	below float64
}

// Judge has the model say what the closed scenes below a confidence are. It looks only at the
// household's own view, which nothing private shapes.
func (s Service) Judge(below float64) *Worker {
	return &Worker{Service: s, name: "judging", types: []string{event.TypeInference}, find: judge{s, below}.find}
}

func (j judge) find(ctx context.Context, household string) (jobs []job, waiting bool, err error) {
	now := time.Now()
	err = j.Store.ScanOutputs(ctx, household, store.OutputFilter{Classes: []memory.Class{memory.Scene}}, func(row store.Row) error {
		switch scene := row.Output.(*model.Scene); {
		case scene.Confidence >= j.below || scene.Figures.Events > maxJudgedEvents || memory.Written(scene.Kind) || memory.Reviewed(scene):
		case scene.Inferred: // Nothing saw it, so there is nothing to show the model.
		case now.Before(scene.Closes):
			waiting = true
		default:
			key := model.NewID("job", fmt.Sprint(scene.Holding, scene.Figures.Events))
			jobs = append(jobs, job{key, func(ctx context.Context) (event.Event, error) { return j.verdict(ctx, household, scene) }})
		}
		return nil
	})
	return jobs, waiting, err
}

// members reads a scene's events, or fails with errUnfit if they are not to be judged.
func (j judge) members(ctx context.Context, household string, scene *model.Scene) (batch, error) {
	var b batch
	var filters []store.EvidenceFilter
	if len(scene.Refs) > 0 {
		filters = append(filters, store.EvidenceFilter{Refs: scene.Refs})
	}
	for _, span := range scene.Spans {
		filters = append(filters, store.EvidenceFilter{Overlap: &memory.Interval{From: span.From, To: span.To}})
	}
	for _, filter := range filters {
		events, err := j.Store.Evidence(ctx, household, filter)
		if err != nil {
			return nil, err
		}
		b = append(b, slices.DeleteFunc(events, func(e *model.Evidence) bool { return !scene.Holds(memory.AnchorOf(e)) })...)
	}
	slices.SortFunc(b, model.Compare)
	b = slices.CompactFunc(b, func(x, y *model.Evidence) bool { return x.Ref == y.Ref })

	// Scenes with items or texts are not judged. An item can be edited after the verdict, and the
	// Reader would skip a text that a verdict cites, as already read.
	excluded := func(e *model.Evidence) bool { return e.Item != "" || slices.Contains(readTypes, e.Type) }
	if len(b) == 0 || len(b) != scene.Figures.Events || slices.ContainsFunc(b, excluded) {
		return nil, errUnfit
	}
	return b, nil
}

func (j judge) verdict(ctx context.Context, household string, scene *model.Scene) (event.Event, error) {
	b, err := j.members(ctx, household, scene)
	if err != nil {
		return event.Event{}, err
	}
	id := "verdict-" + b.id(j.Model.Model())
	if asked, err := j.Store.CountEvidence(ctx, household, store.EvidenceFilter{Source: Source, ID: id}); err != nil {
		return event.Event{}, err
	} else if asked > 0 {
		return event.Event{}, errUnfit
	}
	if err := j.stillKept(ctx, household, b); err != nil {
		return event.Event{}, err
	}

	var answer struct{ Verdict, Activity string }
	data := &event.Inference{Model: j.Model.Model(), Saw: b.refs(), Certainty: event.Certainty{Confidence: new(inferredConfidence)}}
	switch err = j.Model.Do(ctx, judgeTask, scenePrompt(scene, b), &answer); {
	case err != nil:
	case answer.Verdict == "unrelated":
		data.Verdict = &event.Verdict{Anchors: b.anchors(), Unrelated: true}
	case answer.Verdict == "one" && event.ValidHandle(answer.Activity):
		data.Verdict = &event.Verdict{Anchors: b.anchors(), Activity: answer.Activity}
	}
	e := b.record(id, data)
	e.Time = time.Now().UTC() // This tells a confirmation of the verdict from one of the scene as it was.
	return e, err
}

func (b batch) anchors() []event.Anchor {
	anchors := make([]event.Anchor, len(b))
	for i, e := range b {
		anchors[i] = memory.AnchorOf(e)
	}
	return anchors
}

// scenePrompt leaves out the summary, which may draw on events that the verdict would not cite.
func scenePrompt(scene *model.Scene, b batch) string {
	var out strings.Builder
	fmt.Fprintf(&out, "The rules' guess: %q\n", strings.TrimSpace(scene.Kind+" "+scene.Activity))
	for i, e := range b {
		data, _ := json.Marshal(e.Data) // It was decoded from JSON.
		at := e.Time.In(scene.Start.Location()).Format("Mon 15:04:05")
		fmt.Fprintf(&out, "%d. %s, %q, person %q, %s %s\n", i+1, at, e.Source, e.Person, e.Type, text.Clip(string(data), maxDataRunes))
	}
	return out.String()
}
