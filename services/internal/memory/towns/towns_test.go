package towns

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

func at(lat, lon float64) event.Place { return Locate(event.Place{Lat: lat, Lon: lon}) }

func TestWhereAPointIs(t *testing.T) {
	for _, c := range []struct {
		about    string
		lat, lon float64
		want     string
	}{
		{"a numbered district", 45.7370, 4.8690, "in Lyon|Auvergne-Rhône-Alpes|France"},
		{"the next town", 45.7670, 4.8810, "in Villeurbanne|Auvergne-Rhône-Alpes|France"},
		{"a city, nearer to a suburb's centre than its own", 48.8584, 2.2945, "in Paris|Île-de-France|France"},
		{"a quarter that is listed as a town", 37.7600, -122.4200, "in San Francisco|California|United States"},
		{"within a city's radius, but in another state", 40.7440, -74.0324, "in Hoboken|New Jersey|United States"},
		{"farmland", 47, -100, "near Steele|North Dakota|United States"},
		{"off the coast", 38.7, -10.2, "66 km from Colares|Lisbon|Portugal"},
		{"a country whose regions have no names", 59.9139, 10.7522, "in Oslo||Norway"},
		{"across the date line from its town", -16.5, -179.95, "73 km from Labasa||Fiji"},
		{"mid-ocean", 30, -40, "far from any town (30.00, -40.00)||"},
		{"the pole", 90, 180, "far from any town (90.00, 180.00)||"},
		{"no point", 0, 0, "||"},
	} {
		p := at(c.lat, c.lon)
		if got := Where(p) + "|" + p.Region + "|" + p.Country; got != c.want {
			t.Errorf("%s: got %s, want %s", c.about, got, c.want)
		}
	}
	for _, bad := range []float64{math.NaN(), math.Inf(1), 1e9} {
		if got := At(bad, bad); got != (event.Locality{}) {
			t.Errorf("%v is at %v", bad, got)
		}
	}
}

func TestTheGridFindsWhatAFullSearchDoes(t *testing.T) {
	all, random := loaded(), rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		// Points are scattered around towns, since most of the globe is far from any.
		seed, spread := all.towns[random.IntN(len(all.towns))], []float64{0.05, 0.5, 4}[i%3]
		from := newViewpoint(float64(seed.lat)+spread*random.NormFloat64(), math.Remainder(float64(seed.lon)+spread*random.NormFloat64(), 360))
		want, got := float64(reachM), float64(reachM)
		for j := range all.towns {
			want = min(want, from.distanceM(&all.towns[j]))
		}
		if found := all.nearest(from); found != nil {
			got = from.distanceM(found)
		}
		if got != want {
			t.Fatalf("from %v the nearest town is %.0f m away, and the grid says %.0f m", from, want, got)
		}
	}
}

func TestFill(t *testing.T) {
	lyon, lyonToo, paris := at(45.7485, 4.8467), at(45.7640, 4.8320), at(48.8534, 2.3488)
	farm, farmToo, sea := at(47, -100), at(47.01, -100), at(30, -40)
	home := lyon
	home.Name = "home"
	gate, shop, branch := at(45.7490, 4.8470), lyon, lyonToo
	gate.Name, shop.Name, branch.Name = "home", "Lidl", "Lidl"
	marks := strings.NewReplacer("A", model.OriginMark, "B", model.PlaceMark)
	for _, c := range []struct {
		text          string
		origin, place event.Place
		want          string
	}{
		{"stayed at B", event.Place{}, home, "stayed at home"},
		{"stayed at B", event.Place{}, lyon, "stayed in Lyon"},
		{"stayed at B", event.Place{}, farm, "stayed near Steele"},
		{"stayed at B", event.Place{}, sea, "stayed far from any town (30.00, -40.00)"},
		{"stayed at B", event.Place{}, event.Place{}, "stayed at an unknown place"},
		{"went from A to B", lyon, paris, "went from Lyon to Paris"},
		{"went from B to A", lyon, paris, "went from Paris to Lyon"},
		{"went from A to B", lyon, lyonToo, "went within Lyon"},
		{"went from A to B", farm, farmToo, "went near Steele"},
		{"went from A to B", home, lyonToo, "went from home to a place in Lyon"},
		{"went from A to B", home, paris, "went from home to Paris"},
		{"went from A to B", paris, farm, "went from Paris to a place near Steele"},
		{"went from A to B", home, gate, "went from home and back"},
		{"went from A to B", shop, branch, "went from Lidl to Lidl"},
		{"went from A and back", lyon, lyon, "went from a place in Lyon and back"},
	} {
		if got := Fill(marks.Replace(c.text), c.place, c.origin); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		load()
	}
}

func BenchmarkAt(b *testing.B) {
	for _, p := range [][2]float64{{48.86, 2.29}, {47, -100}, {30, -40}} {
		b.Run(fmt.Sprint(p), func(b *testing.B) {
			loaded()
			for b.Loop() {
				At(p[0], p[1])
			}
		})
	}
}
