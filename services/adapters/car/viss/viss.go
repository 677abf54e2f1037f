// Package viss maps the data of a COVESA VISS server, of version 2 or 3.
package viss

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/car"
)

const (
	latitude  = "Vehicle.CurrentLocation.Latitude"
	longitude = "Vehicle.CurrentLocation.Longitude"

	// maxSkew is how far apart in time a latitude and a longitude can be, and still be one position.
	maxSkew = time.Second
	// maxUnpaired bounds the coordinates that wait for their partner. The oldest is dropped.
	maxUnpaired = 1 << 12
	// heartbeat is how often a value that has not changed is emitted again.
	heartbeat = 10 * time.Minute
)

// Paths are what is worth subscribing to in any car.
var Paths = []string{latitude, longitude, car.Speed, car.Odometer, car.Gear, car.Charge, car.IsCharging, car.FuelLevel, car.DriverDoor}

// Mapping reads a reply, a subscription's event, or the bare data of one.
type Mapping struct {
	// Units gives the unit that the car uses for a path, where it is not the usual one.
	Units map[string]string

	latest     adapters.Latest
	lats, lons []coordinate
}

type coordinate struct {
	at      time.Time
	degrees float64
}

// Map implements adapters.Mapping.
func (v *Mapping) Map(m adapters.Message, out *adapters.Emitter) {
	data, ok := m.JSON(out)
	if !ok {
		return
	}
	if data.IsObject() {
		data = data.Get("data")
	}
	source := out.Source("car", "viss")
	for _, signal := range data.Array() {
		path := strings.ReplaceAll(signal.Get("path").Str, "/", ".")
		for _, point := range signal.Get("dp").Array() {
			out.Next()
			v.point(out, source, path, out.Time("ts", point.Get("ts").Str), point.Get("value"))
		}
	}

	for len(v.lats) > 0 && len(v.lons) > 0 {
		lat, lon := v.lats[0], v.lons[0]
		lead := lat.at.Sub(lon.at)
		if lead <= maxSkew {
			v.lats = v.lats[1:]
		}
		if lead >= -maxSkew {
			v.lons = v.lons[1:]
		}
		if fix := (event.LocationFix{Lat: lat.degrees, Lon: lon.degrees}); lead.Abs() <= maxSkew && v.news(latitude, lat.at, fix) {
			out.Next()
			out.Fix(source, lat.at, fix)
		}
	}
}

func (v *Mapping) point(out *adapters.Emitter, source, path string, at time.Time, raw gjson.Result) {
	value := valueOf(raw)
	wait := func(queue []coordinate) []coordinate {
		if degrees, ok := value.(float64); ok {
			queue = append(queue[max(len(queue)+1-maxUnpaired, 0):], coordinate{at, degrees})
		}
		return queue
	}
	switch {
	case out.Failed():
	case raw.Type == gjson.JSON:
		out.Skip("a signal whose value is an array or a struct")
	case path == latitude:
		v.lats = wait(v.lats)
	case path == longitude:
		v.lons = wait(v.lons)
	case v.news(path, at, value):
		car.Signal(out, source, at, path, value, v.Units[path])
	}
}

// news thins what a parked car repeats all day. A speed is kept while the car moves, since a
// steady one is still evidence of driving.
func (v *Mapping) news(path string, at time.Time, value any) bool {
	speed, _ := value.(float64)
	return v.latest.Changed(path, [2]any{value, at.Truncate(heartbeat).Unix()}) || path == car.Speed && speed > 0
}

// valueOf restores a value's type: VISS writes every one as a string.
func valueOf(raw gjson.Result) any {
	text := raw.String()
	switch n, err := strconv.ParseFloat(text, 64); {
	case raw.Type == gjson.Null, strings.HasPrefix(text, "viss-inline:"):
		return nil
	case text == "true", text == "false":
		return text == "true"
	case err == nil && !math.IsNaN(n) && !math.IsInf(n, 0):
		return n
	}
	return text
}
