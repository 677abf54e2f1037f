// Package frigate maps the tracked objects that Frigate publishes on its events topic.
package frigate

import (
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
)

// Mapping gives a detection when an object appears, changes zone, is recognised, and leaves.
// Each camera is a device.
type Mapping struct{}

// Map implements adapters.Mapping.
func (Mapping) Map(m adapters.Message, out *adapters.Emitter) {
	message, ok := m.JSON(out)
	if !ok {
		return
	}
	kind, before, after := message.Get("type").Str, message.Get("before"), message.Get("after")
	camera, seen := after.Get("camera").Str, detection(after)
	if camera == "" || seen.Label == "" {
		out.Fail("after.camera and after.label are required")
		return
	}

	timeField := "frame_time"
	switch {
	case after.Get("false_positive").Bool():
		out.Skip("a false positive")
		return
	case kind == "new":
		timeField = "start_time"
	case kind == "end":
		timeField = "end_time"
		seen.Present = new(false)
	case kind != "update":
		out.Fail("type: want new, update or end, not %q", kind)
	case seen == detection(before):
		return // Only its snapshot or its score is better.
	}
	if score := after.Get("top_score").Num; score > 0 {
		seen.Confidence = &score
	}
	out.Observe(adapters.Observation{
		Source: out.Source("home", camera), Time: out.Time("after."+timeField, after.Get(timeField).Raw),
		Data: &seen, Identity: after.Get("id").Str + " " + kind,
	})
}

func detection(object gjson.Result) event.VisionDetection {
	d := event.VisionDetection{Label: object.Get("label").Str}
	// A sub label is a name, or since version 0.13 a name and a score.
	if names := object.Get("sub_label").Array(); len(names) > 0 {
		d.Name = names[0].Str
	}
	if zones := object.Get("current_zones").Array(); len(zones) > 0 {
		d.Zone = zones[len(zones)-1].Str
	}
	return d
}
