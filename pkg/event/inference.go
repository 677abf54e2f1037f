package event

import "slices"

// TypeInference is the type of the event that records what a language model concluded.
const TypeInference = "memory.inference"

// Inference is what a language model made of some events. It is evidence like any other, so a
// replay never calls a model. Forgetting anything that the model saw forgets the inference too.
type Inference struct {
	Model   string         `json:"model"`             // The model's name.
	Saw     []Ref          `json:"saw"`               // Every event that the model was shown.
	Summary string         `json:"summary,omitempty"` // Of those events.
	Facts   []InferredFact `json:"facts,omitempty"`
	Caption string         `json:"caption,omitempty"` // Of the one photo that it saw.
	Verdict *Verdict       `json:"verdict,omitempty"`
	Certainty
}

// Verdict is a model's opinion of a doubtful scene. It counts only for a scene of exactly the
// events that it names, and anyone's feedback outranks it.
type Verdict struct {
	Anchors   []Anchor `json:"anchors"`                                 // The events in saw, in the same order.
	Activity  string   `json:"activity,omitempty" rule:"format=handle"` // What the scene is.
	Unrelated bool     `json:"unrelated,omitempty"`                     // The events are not one activity.
}

// InferredFact is a value that a model read out of a text. What anyone has stated outranks it.
type InferredFact struct {
	Entity    string `json:"entity"`
	Property  string `json:"property"`
	Value     string `json:"value"`
	ValidFrom string `json:"valid_from,omitempty" rule:"format=time_or_date"` // When the text was written.
}

// EventType implements Payload.
func (*Inference) EventType() string { return TypeInference }

// Cites lists the events that the model saw. Forgetting any of them forgets this one too.
func (i *Inference) Cites() []Ref { return i.Saw }

func (i *Inference) check() *FieldError {
	if len(i.Saw) == 0 {
		return &FieldError{Field: "saw", Reason: "must name at least one event"}
	}
	if i.Caption != "" && len(i.Saw) > 1 {
		return &FieldError{Field: "saw", Reason: "must name only the photo that the caption is of"}
	}
	switch v := i.Verdict; {
	case v == nil:
	case !slices.Equal(refsOf(v.Anchors), i.Saw):
		return &FieldError{Field: "verdict.anchors", Reason: "must name the events in saw, in the same order"}
	case v.Unrelated == (v.Activity != ""):
		return &FieldError{Field: "verdict.activity", Reason: "give either an activity or unrelated"}
	}
	return nil
}
