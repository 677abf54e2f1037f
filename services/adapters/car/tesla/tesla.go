// Package tesla reads Tesla's Fleet Telemetry records, as its dispatchers write them in JSON.
package tesla

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/car"
	"github.com/weftlog/weft/services/adapters/scan"
)

// fields gives the path of each plain field, and the unit in which the car sends it whatever its
// display shows. A field with no path here keeps its name under Vehicle.Private.Tesla.
var fields = map[string]struct{ path, unit string }{
	"VehicleSpeed": {car.Speed, "mph"}, "Odometer": {car.Odometer, "mi"},
	"Soc": {car.Charge, "%"}, "BatteryLevel": {car.ChargeShown, "%"}, "ChargeLimitSoc": {car.ChargeLimit, "%"},
	"EnergyRemaining": {car.ChargeEnergy, "kWh"}, "TimeToFullCharge": {car.TimeToCharge, "h"},
	"RatedRange": {car.BatteryRange, "mi"}, "EstBatteryRange": {car.Range, "mi"},
	"PackVoltage": {car.BatteryVoltage, "V"}, "PackCurrent": {car.BatteryCurrent, "A"},
	"InsideTemp": {car.InsideTemp, "celsius"}, "OutsideTemp": {car.OutsideTemp, "celsius"},
	"TpmsPressureFl": {car.TireFrontLeft, "bar"}, "TpmsPressureFr": {car.TireFrontRight, "bar"},
	"TpmsPressureRl": {car.TireRearLeft, "bar"}, "TpmsPressureRr": {car.TireRearRight, "bar"},
	"Locked": {car.IsLocked, ""}, "DriverSeatOccupied": {car.DriverSeated, ""},
	"HvacACEnabled":         {"Vehicle.Cabin.HVAC.IsAirConditioningActive", ""},
	"PedalPosition":         {"Vehicle.Chassis.Accelerator.PedalPosition", "percent"},
	"MediaNowPlayingArtist": {"Vehicle.Cabin.Infotainment.Media.Played.Artist", ""},
	"MediaNowPlayingTitle":  {"Vehicle.Cabin.Infotainment.Media.Played.Track", ""},
	"MediaNowPlayingAlbum":  {"Vehicle.Cabin.Infotainment.Media.Played.Album", ""},
	"GpsHeading":            {"Vehicle.CurrentLocation.Heading", "degrees"},
	"IdealBatteryRange":     {"", "mi"},
	"CruiseSetSpeed":        {"", "mph"},
	"CurrentLimitMph":       {"Vehicle.Private.Tesla.CurrentLimit", "mph"},
	"ChargeRateMilePerHour": {"Vehicle.Private.Tesla.ChargeRate", "mph"},
	"ACChargingPower":       {"", "kW"},
	"DCChargingPower":       {"", "kW"},
	"ACChargingEnergyIn":    {"", "kWh"},
	"DCChargingEnergyIn":    {"", "kWh"},
	"ModuleTempMin":         {"", "celsius"},
	"ModuleTempMax":         {"", "celsius"},
}

// spellings finds a field whose name a pipeline has respelled, as vehicle_speed.
var spellings = func() map[string]string {
	all := map[string]string{}
	special := "Location Gear DoorState DetailedChargeState DestinationName DestinationLocation MilesToArrival MinutesToArrival"
	for _, name := range slices.AppendSeq(strings.Fields(special), maps.Keys(fields)) {
		all[scan.Key(name)] = name
	}
	return all
}()

var doors = []struct{ name, path string }{
	{"DriverFront", car.DriverDoor},
	{"PassengerFront", "Vehicle.Cabin.Door.Row1.PassengerSide.IsOpen"},
	{"DriverRear", "Vehicle.Cabin.Door.Row2.DriverSide.IsOpen"},
	{"PassengerRear", "Vehicle.Cabin.Door.Row2.PassengerSide.IsOpen"},
	{"TrunkFront", "Vehicle.Body.Trunk.Front.IsOpen"},
	{"TrunkRear", "Vehicle.Body.Trunk.Rear.IsOpen"},
}

// Format maps each record to signals, a fix and a route.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "tesla" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool {
	return f.HasKeys("data", "key", "createdAt") || f.HasKeys("data", "key", "created_at", "vin") || f.HasKeys("data", "CreatedAt", "Vin")
}

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	return f.Values(out.Damaged, func(line int, v gjson.Result) {
		out.At(line)
		read(out, v)
	})
}

type record struct {
	out    *adapters.Emitter
	source string
	time   time.Time
	values map[string]gjson.Result
}

func read(out *adapters.Emitter, v gjson.Result) {
	data := v.Get("data")
	if !data.IsArray() && !data.IsObject() {
		out.Skip("a record with no vehicle data, such as an alert")
		return
	}

	// The last six characters of a VIN are the serial number.
	vin := scan.First(v, "vin", "data.Vin").String()
	r := record{out: out, source: out.Source("car", "tesla-"+vin[max(len(vin)-6, 0):]), values: map[string]gjson.Result{}}
	r.time = out.Time("createdAt", scan.First(v, "createdAt", "created_at", "data.CreatedAt").String())
	if out.Failed() {
		return
	}

	// The data is a list of keys and values, or, from the logging dispatcher, an object.
	var names []string
	for key, value := range data.ForEach {
		if data.IsArray() {
			key, value = value.Get("key"), value.Get("value")
		}
		name := cmp.Or(spellings[scan.Key(key.String())], key.String())
		if _, seen := r.values[name]; !seen {
			names = append(names, name)
		}
		r.values[name] = unwrap(value)
	}
	for _, name := range names {
		out.Next()
		r.field(name, r.values[name])
	}
	out.Next()
	r.route()
}

// unwrap takes a value out of its typed wrapper. An invalid one is left as no value.
func unwrap(v gjson.Result) gjson.Result {
	if v.IsObject() {
		if v.Get("invalid").Bool() || len(v.Map()) == 0 {
			return gjson.Result{}
		}
		for key, inner := range v.ForEach {
			if strings.HasSuffix(key.Str, "Value") || strings.HasSuffix(key.Str, "_value") {
				return inner
			}
		}
	}
	if v.Str == "<invalid>" {
		return gjson.Result{}
	}
	return v
}

func (r record) signal(path string, value any, unit string) {
	car.Signal(r.out, r.source, r.time, path, value, unit)
}

func (r record) field(name string, v gjson.Result) {
	switch name {
	case "CreatedAt", "Vin", "IsResend":
	case "DestinationName", "DestinationLocation", "MilesToArrival", "MinutesToArrival": // See route.
	case "RouteLine", "OriginLocation":
		r.out.Skip("the geometry of a planned route")
	case "":
		r.out.Fail("key: %w", scan.ErrMissing)
	case "Location":
		r.fix(v)
	case "Gear":
		r.signal(car.Gear, car.GearNumber(strings.TrimPrefix(v.Str, "ShiftState")), "")
	case "DoorState":
		for _, door := range doors {
			var open any
			if v.Type != gjson.Null {
				open = v.Get(door.name).Bool() || strings.Contains(v.Str, door.name)
			}
			r.signal(door.path, open, "")
		}
	case "DetailedChargeState":
		var charging, plugged any
		if state := strings.TrimPrefix(v.Str, name); state != "" && state != "Unknown" {
			charging, plugged = state == "Charging", state != "Disconnected"
		}
		r.signal(car.IsCharging, charging, "")
		r.signal(car.IsPluggedIn, plugged, "")
	default:
		r.plain(name, v)
	}
}

func (r record) plain(name string, v gjson.Result) {
	field := fields[name]
	path := cmp.Or(field.path, car.Private("Tesla", name))
	switch {
	case v.Type == gjson.JSON:
		r.out.Skip("a field with a structured value")
	case v.Type == gjson.Null:
		r.signal(path, nil, "")
	case field.unit != "":
		if n := r.out.Optional(name, v.String()); n != nil {
			r.signal(path, *n, field.unit)
		}
	case v.Type == gjson.String && !strings.HasPrefix(name, "Media"):
		// Older firmware sends numbers and booleans as text.
		if inner, err := scan.ParseJSON([]byte(v.Str)); err == nil && inner.Type != gjson.JSON {
			v = inner
		}
		fallthrough
	default:
		r.signal(path, v.Value(), "")
	}
}

var compassPoint = regexp.MustCompile(`^\(([-\d.]+) ([NS]), ([-\d.]+) ([EW])\)$`)

func (r record) position(v gjson.Result) (lat, lon float64) {
	latText, lonText := v.Get("latitude").String(), v.Get("longitude").String()
	if m := compassPoint.FindStringSubmatch(v.Str); m != nil {
		sign := map[string]string{"S": "-", "W": "-"}
		latText, lonText = sign[m[2]]+m[1], sign[m[4]]+m[3]
	}
	return r.out.Number("latitude", latText), r.out.Number("longitude", lonText)
}

func (r record) measure(name, from, to string) *float64 {
	return r.out.Measure(name, r.values[name].String(), from, to)
}

func (r record) fix(v gjson.Result) {
	if v.Type == gjson.Null {
		r.out.Skip("a position that the car marked invalid")
		return
	}
	fix := event.LocationFix{SpeedMPS: r.measure("VehicleSpeed", "mph", "m/s"), HeadingDeg: r.measure("GpsHeading", "deg", "deg")}
	fix.Lat, fix.Lon = r.position(v)
	r.out.Fix(r.source, r.time, fix)
}

func (r record) route() {
	route := event.VehicleRoute{Destination: r.values["DestinationName"].String(), DistanceM: r.measure("MilesToArrival", "mi", "m")}
	if seconds := r.measure("MinutesToArrival", "min", "s"); seconds != nil && *seconds >= 0 && *seconds < 1e7 {
		route.ETA = r.time.Add(time.Duration(*seconds * float64(time.Second))).Round(time.Second)
	}
	if v := r.values["DestinationLocation"]; v.Get("latitude").Exists() || v.Str != "" {
		lat, lon := r.position(v)
		route.Lat, route.Lon = &lat, &lon
	}
	if route != (event.VehicleRoute{}) {
		r.out.Add(r.source, r.time, &route)
	}
}
