package geocoder

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/internal/memory/geo"
)

// reachM is how far from a position a feature may be. Both servers give the nearest, however far that is.
const reachM = 100

// feature is the object of OpenStreetMap that a server found. The zero value is none.
type feature struct {
	name, street, number string
	// key and value are its main tag, such as amenity and cafe.
	key, value string
	// These bound it.
	south, north, west, east float64
}

// readPhoton reads GeoJSON.
func readPhoton(reply []byte) (f feature, ok bool) {
	features := gjson.GetBytes(reply, "features")
	if !gjson.ValidBytes(reply) || !features.IsArray() {
		return f, false
	}
	p, point := features.Get("0.properties"), features.Get("0.geometry.coordinates")
	f = feature{name: p.Get("name").Str, street: p.Get("street").Str, number: p.Get("housenumber").Str, key: p.Get("osm_key").Str, value: p.Get("osm_value").Str}
	if box := p.Get("extent").Array(); len(box) == 4 {
		f.west, f.north, f.east, f.south = box[0].Float(), box[1].Float(), box[2].Float(), box[3].Float()
	} else {
		f.west, f.south = point.Get("0").Float(), point.Get("1").Float()
		f.east, f.north = f.west, f.south
	}
	// Nominatim's GeoJSON has features too.
	return f, !p.Get("display_name").Exists()
}

// readNominatim reads the format jsonv2, in which numbers are strings.
func readNominatim(reply []byte) (f feature, ok bool) {
	r := gjson.ParseBytes(reply)
	box := r.Get("boundingbox").Array()
	switch {
	case !gjson.ValidBytes(reply):
		return f, false
	case len(box) != 4:
		return f, r.Get("error").Str == "Unable to geocode"
	}
	return feature{
		name: r.Get("name").Str, street: r.Get("address.road").Str, number: r.Get("address.house_number").Str,
		key: r.Get("category").Str, value: r.Get("type").Str,
		south: box[0].Float(), north: box[1].Float(), west: box[2].Float(), east: box[3].Float(),
	}, true
}

// nameFor gives the feature's name, or else its address. A town or a district is no finer than what Weft
// knows by itself, and a feature that is far from the position is some other place.
func (f feature) nameFor(lat, lon float64) string {
	isDistrict := f.key == "boundary" && f.value == "administrative" || f.key == "place" && f.value != "house" && f.value != "square" && f.value != "farm"
	distanceM := geo.DistanceM(lat, lon, min(max(lat, f.south), f.north), min(max(lon, f.west), f.east))
	switch {
	case isDistrict || distanceM > reachM:
		return ""
	case f.name != "":
		return f.name
	case f.street != "":
		return strings.TrimSpace(f.number + " " + f.street)
	}
	return ""
}
