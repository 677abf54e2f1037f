package timeline

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters/scan"
)

// segment reads an entry of the export that a phone makes itself.
func (r *reader) segment(v gjson.Result) {
	out := r.out
	start, end := r.localTime(v, "startTime"), r.localTime(v, "endTime")
	if out.Failed() {
		return
	}

	visit, activity, path := v.Get("visit"), v.Get("activity"), v.Get("timelinePath")
	if visit.Exists() || activity.Exists() {
		r.offsets.add(start, end)
	}
	if visit.Exists() {
		best := visit.Get("topCandidate")
		r.visit(start, end, best.Get("placeLocation"), placeOf(best), visit.Get("probability").Float())
	}
	if activity.Exists() {
		r.journey(start, activity.Get("start"), activity.Get("end"), event.MotionActivity{
			Mode: modeOf(activity.Get("topCandidate.type").String()), End: end,
			DistanceM: out.Optional("distanceMeters", activity.Get("distanceMeters").String()),
			Certainty: certainty(activity.Get("topCandidate.probability").Float()),
		})
	}
	for _, point := range path.ForEach {
		out.Next()
		var t time.Time
		if when := point.Get("time"); when.Exists() {
			t = out.Time("time", when.String())
		} else {
			const key = "durationMinutesOffsetFromStartTime"
			minutes := out.Number(key, point.Get(key).String())
			if math.Abs(minutes) > 1e6 {
				out.Fail("%s: %g is out of range", key, minutes)
			}
			t = start.Add(time.Duration(minutes * float64(time.Minute)))
		}
		r.fix(r.offsets.local(t), point.Get("point"), nil)
	}
	if !visit.Exists() && !activity.Exists() && !path.Exists() {
		out.Skip("a trip's summary, which repeats its visits")
	}
}

// localTime reads a time in the offset of the place where it happened. The time itself is
// written in the offset of the place where the export was made.
func (r *reader) localTime(v gjson.Result, key string) time.Time {
	t := r.out.Time(key, v.Get(key).String())
	if minutes := v.Get(key + "TimezoneUtcOffsetMinutes"); minutes.Exists() && math.Abs(minutes.Float()) <= event.MaxOffset.Minutes() {
		return t.In(time.FixedZone("", int(minutes.Int())*60))
	}
	return t
}

// timelineObject reads an entry of Takeout's Semantic Location History.
func (r *reader) timelineObject(v gjson.Result) {
	out := r.out
	object := scan.First(v, "placeVisit", "activitySegment")
	if !object.Exists() {
		out.Skip("neither a visit nor a journey")
		return
	}
	start := out.Time("startTimestamp", scan.First(object, "duration.startTimestamp", "duration.startTimestampMs").String())
	ended := scan.First(object, "duration.endTimestamp", "duration.endTimestampMs")
	var end time.Time
	if ended.Exists() {
		end = out.Time("endTimestamp", ended.String())
	}

	if v.Get("placeVisit").Exists() {
		location := object.Get("location")
		point := location
		if !hasPosition(point) {
			point = object.Get(`{"latE7":centerLatE7,"lngE7":centerLngE7}`)
		}
		if ended.Exists() {
			r.visit(start, end, point, placeOf(location), object.Get("visitConfidence").Float()/100)
		} else {
			r.fix(start, point, nil) // All that is known is that they were there then.
		}
	} else {
		mode := modeOf(object.Get("activityType").String())
		if !object.Get("activityType").Exists() {
			mode, _ = likeliest(object.Get("activities"))
		}
		r.journey(start, object.Get("startLocation"), object.Get("endLocation"), event.MotionActivity{
			Mode: mode, End: end,
			DistanceM: out.Optional("distance", scan.First(object, "distance", "waypointPath.distanceMeters").String()),
		})
	}

	for _, point := range object.Get("simplifiedRawPath.points").ForEach {
		out.Next()
		t := out.Time("timestamp", scan.First(point, "timestamp", "timestampMs").String())
		r.fix(t, point, out.Optional("accuracyMeters", point.Get("accuracyMeters").String()))
	}
	for range object.Get("waypointPath.waypoints").ForEach {
		out.Skip("a point of a route that Google drew, which has no time")
	}
}

// placeOf names a place. The exports of phones know only home and work.
func placeOf(location gjson.Result) string {
	role := strings.ToLower(location.Get("semanticType").String())
	for _, name := range []string{"home", "work"} {
		if strings.HasSuffix(role, name) {
			return name
		}
	}
	return strings.ReplaceAll(cmp.Or(location.Get("name").String(), location.Get("address").String()), "\n", ", ")
}

func (r *reader) visit(start, end time.Time, point gjson.Result, place string, probability float64) {
	visit := &event.LocationVisit{End: end, Place: place, Certainty: certainty(probability)}
	if hasPosition(point) {
		lat, lon := r.position(point)
		visit.Lat, visit.Lon = &lat, &lon
	}
	r.out.Add(r.account, start, visit)
}

// journey emits the motion, and a fix at each end whose position is known.
func (r *reader) journey(start time.Time, from, to gjson.Result, motion event.MotionActivity) {
	r.out.Add(r.account, start, &motion)
	if hasPosition(from) {
		r.fix(start, from, nil)
	}
	if hasPosition(to) && !motion.End.IsZero() {
		r.fix(motion.End, to, nil)
	}
}

func (r *reader) fix(t time.Time, point gjson.Result, accuracy *float64) {
	lat, lon := r.position(point)
	r.out.Fix(r.account, t, event.LocationFix{Lat: lat, Lon: lon, AccuracyM: accuracy})
}
