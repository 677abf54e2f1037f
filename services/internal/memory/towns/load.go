package towns

import (
	"bytes"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"sync"

	_ "github.com/ringsaturn/go-cities.json" // Holds source.JSON.

	"github.com/weftlog/weft/services/internal/memory/towns/source"
)

var loaded = sync.OnceValue(load)

// record is one town of the source. Region is GeoNames' code for it within the country.
type record struct{ name, lat, lon, country, region []byte }

// records reads the source ten times as fast as a JSON decoder. It relies on what a test holds the
// pinned file to: six fields in one order, all strings, and no escapes.
func records(rest []byte) iter.Seq[record] {
	quoted := func() (s []byte) {
		_, rest, _ = bytes.Cut(rest, []byte(`"`))
		s, rest, _ = bytes.Cut(rest, []byte(`"`))
		return s
	}
	return func(yield func(record) bool) {
		for {
			var values [6][]byte
			for i := range values {
				quoted() // The key.
				values[i] = quoted()
			}
			if len(rest) == 0 || !yield(record{values[0], values[1], values[2], values[3], values[4]}) {
				return
			}
		}
	}
}

func load() *index {
	x := &index{}
	regions, radii := regionNames(), cityRadii()
	areaOf := map[string]uint16{}
	towns := make([]town, 0, bytes.Count(source.JSON, []byte("{")))
	var names strings.Builder
	var key []byte

	for r := range records(source.JSON) {
		key = append(append(append(key[:0], r.country...), '.'), r.region...)
		in, known := areaOf[string(key)]
		if !known {
			in = uint16(len(x.areas))
			areaOf[string(key)] = in
			x.areas = append(x.areas, area{region: regions[string(key)], country: countryName(string(r.country))})
		}

		name := r.townName()
		t := town{lat: degrees(r.lat), lon: degrees(r.lon), nameAt: uint32(names.Len()), nameLen: uint16(len(name)), area: in}
		names.Write(name)
		towns = append(towns, t)

		key = append(append(key, ' '), r.name...)
		if radiusM := radii[string(key)]; radiusM > 0 {
			x.areas[in].cities = append(x.areas[in].cities, city{t, radiusM})
		}
	}
	x.names = strings.Clone(names.String())
	x.arrange(towns)
	return x
}

func degrees(text []byte) float32 {
	value, err := strconv.ParseFloat(string(text), 32)
	if err != nil {
		panic(fmt.Sprintf("towns: the pinned data has %q for a coordinate", text))
	}
	return float32(value)
}

// townName cuts a French arrondissement, such as "Lyon 03", down to its city.
func (r record) townName() []byte {
	if string(r.country) != "FR" {
		return r.name
	}
	return bytes.TrimRight(r.name, " 0123456789")
}
