package rank

import (
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

func TestRecallByTownRegionAndCountry(t *testing.T) {
	photo := func(lat, lon float64) event.Payload { return &event.PhotoTaken{Lat: &lat, Lon: &lon} }
	stay := func(days float64, lat, lon float64) event.Payload {
		return &event.LocationVisit{Lat: &lat, Lon: &lon, End: noon.Add(2*time.Hour - time.Duration(days*float64(day)))}
	}
	x := indexOf(
		ago(40, "alfama", photo(38.7120, -9.1300)),
		ago(41, "belem", photo(38.6970, -9.2060)),
		ago(44, "ribeira", photo(41.1410, -8.6130)),
		ago(90, "bridge", photo(40.7061, -73.9969)),
		ago(20, "florence", stay(20, 43.7731, 11.2560)),
		ago(10, "munich", stay(10, 48.1372, 11.5755)),
		ago(5, "list", note("Buy stamps")),
	)

	for question, want := range map[string]int{
		"photos from Lisbon": 2, "how many photos did I take in Portugal?": 3, "photos from New York": 1, "pictures from the USA": 1, "photos from Spain": 0,
	} {
		if r := ask(x, question); r.Photos.Count != want {
			t.Errorf("%q: got %+v, want %d", question, r.Photos, want)
		}
	}
	if got := ask(x, "photos from Italy").Photos.Criteria; len(got) != 1 || got[0] != "italy" {
		t.Errorf("the criteria are %q", got)
	}
	r := wantFirst(t, x, "photos from Porto", "ribeira")
	if got := r.Photos.Items[0]; got.Town != "Porto" || got.Country != "Portugal" || !strings.Contains(r.Context, "(Porto, Portugal)") {
		t.Errorf("got %+v in\n%s", got, r.Context)
	}

	for _, question := range []string{"when was I in Italy?", "when was I in Tuscany?", "when was I in Florence?"} {
		r := wantFirst(t, x, question, "florence")
		if !r.Found || !strings.Contains(r.Memories[0].Text, "Florence") {
			t.Errorf("%q: found is %v, and the memories %+v", question, r.Found, r.Memories)
		}
	}
	if r := ask(x, "when was I in Italy?"); !strings.Contains(r.Context, "(Florence, Tuscany, Italy)") {
		t.Errorf("the context does not say why it answers:\n%s", r.Context)
	}
	if r := ask(x, "when was I in Japan?"); r.Found {
		t.Errorf("found %+v", r.Memories)
	}
}
