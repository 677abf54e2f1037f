package live_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/testkit/householdtest"
)

// The places of a life, by latitude.
const (
	flat, nextDoor, house, hotel, office, shop = 52.10, 52.1009, 52.30, 52.70, 52.15, 52.12
	lifeLon                                    = 5.0
)

var lifeBegins = time.Date(2025, 1, 6, 0, 0, 0, 0, time.FixedZone("", 3600)) // A Monday.

// life writes one person's events a day at a time.
type life struct {
	events []event.Event
	day    int
}

func onDay(day int, hour float64) time.Time {
	return lifeBegins.AddDate(0, 0, day).Add(time.Duration(hour * float64(time.Hour)))
}

func (l *life) send(hour float64, data event.Payload) *life {
	e := event.New("phone/ana", fmt.Sprint(len(l.events)), onDay(l.day, hour), data)
	e.Person = "ana"
	l.events = append(l.events, e)
	return l
}

func (l *life) visit(lat, from, to float64, name string) *life {
	return l.send(from, &event.LocationVisit{End: onDay(l.day, to), Lat: &lat, Lon: new(lifeLon), Place: name})
}

func (l *life) zone(lat float64) *life {
	return l.send(12, &event.LocationZone{Place: "home", Lat: lat, Lon: lifeLon, RadiusM: 80})
}

func (l *life) days(n int, each func()) *life {
	for range n {
		each()
		l.day++
	}
	return l
}

// nights adds days with a call at the shop and a night at a place.
func (l *life) nights(n int, lat float64) *life {
	return l.days(n, func() { l.visit(shop, 14, 15, "").visit(lat, 19, 31, "") })
}

// called is what a place is called on the evening of a day. Only "home" is home.
type called struct {
	day  int
	name string
}

var lives = map[string]struct {
	life *life
	// homes is the latitudes of the facts of home, in order.
	homes []float64
	names []called
}{
	"a holiday": {
		new(life).nights(8, flat).nights(6, hotel).nights(2, flat),
		[]float64{flat}, []called{{0, "home"}, {10, ""}, {15, "home"}},
	},
	"a holiday long enough to look like a move": {
		new(life).nights(5, flat).nights(25, hotel).nights(3, flat),
		[]float64{flat}, []called{{2, "home"}, {28, ""}, {31, "home"}},
	},
	"a month away from a stated home": {
		new(life).zone(flat).nights(2, flat).nights(30, hotel),
		[]float64{flat}, []called{{0, "home"}, {31, ""}},
	},
	"a move, with a night at each home out of its time": {
		new(life).nights(3, flat).nights(1, house).nights(8, flat).nights(14, house).nights(1, flat).nights(1, house),
		[]float64{flat, house}, []called{{0, "home"}, {3, "future home"}, {11, "home"}, {12, "home"}, {26, "former home"}},
	},
	"a second zone far away": {
		new(life).zone(flat).nights(4, flat).nights(1, house).nights(1, flat).zone(house).nights(2, house).nights(4, flat),
		[]float64{flat, house}, []called{{1, "home"}, {4, "future home"}, {6, "home"}, {11, "former home"}},
	},
	"zones that are stated during a stay": {
		func() *life {
			l := new(life).zone(flat).nights(3, flat).visit(flat, 19, 40, "")
			l.day++
			l.zone(house).nights(3, house).visit(hotel, 10, 31, "")
			return l.zone(hotel)
		}(),
		[]float64{flat, house, hotel}, []called{{3, "home"}, {4, "home"}, {7, "home"}},
	},
	"a second zone close by": {
		new(life).zone(nextDoor).nights(4, flat).zone(flat).nights(2, flat),
		[]float64{flat}, []called{{0, "home"}, {5, "home"}},
	},
	"a mistyped zone": {
		new(life).nights(2, flat).zone(hotel).zone(flat).nights(2, flat),
		[]float64{flat}, []called{{0, "home"}, {3, "home"}},
	},
	"a first zone long after a move": {
		new(life).nights(22, flat).nights(5, house).zone(house).nights(1, house),
		[]float64{flat, house}, []called{{5, "home"}, {23, "home"}},
	},
	"visits called home that end before midnight": {
		func() *life {
			l := new(life).zone(flat).nights(5, flat)
			return l.days(4, func() { l.visit(shop, 14, 15, "").visit(house, 18, 21, "Home") })
		}(),
		[]float64{flat, house}, []called{{2, "home"}, {6, "home"}},
	},
	"a phone that is off at night, and a job": {
		func() *life {
			l := new(life)
			return l.days(5, func() { l.visit(flat, 7.5, 8, "").visit(office, 9, 13, "").visit(flat, 13.5, 14, "").day++ })
		}(),
		[]float64{flat}, nil,
	},
	"a night worker": {
		func() *life {
			l := new(life)
			return l.days(9, func() { l.visit(flat, 6.5, 21.5, "").visit(office, 22, 30, "") })
		}(),
		[]float64{flat}, []called{{0, "home"}, {8, "home"}},
	},
	"a phone that is off from bedtime until work": {
		func() *life {
			l := new(life)
			return l.days(4, func() { l.visit(office, 9, 17, "").visit(flat, 18, 22.5, "") })
		}(),
		[]float64{flat}, []called{{0, "home"}},
	},
}

func TestADayCallsWorkWhatItsScenesDo(t *testing.T) {
	l := new(life)
	l.days(4, func() { l.visit(office, 9, 17, "").visit(flat, 18, 31, "") })
	told := func() string { return memory.Derive(householdtest.Evidence(l.events)).Days[0].Summary }
	if got := told(); !strings.Contains(got, "8 h, at work (") {
		t.Error(got)
	}

	l.send(12, &event.PlaceNamed{Place: "Acme", Lat: office, Lon: lifeLon})
	if got := told(); !strings.Contains(got, "8 h, at Acme (") {
		t.Error(got)
	}
}

func TestAMoveIsFromTheFormerHome(t *testing.T) {
	l := new(life).nights(4, flat)
	l.visit(flat, 8, 10, "").days(6, func() { l.visit(house, 11, 31, "") })
	view := memory.Derive(householdtest.Evidence(l.events)).View
	reader := memory.Renderer{Gazetteer: graph.NewGazetteer(view.Entities)}

	isMove := func(s event.Stretch) bool { return strings.Contains(s.Summary, "from former home to home") }
	if !slices.ContainsFunc(view.Scenes, func(s *model.Scene) bool { return isMove(reader.Scene(s).Stretch) }) {
		t.Error("no scene tells the move")
	}
	if !slices.ContainsFunc(view.Episodes, func(e *model.Episode) bool { return isMove(reader.Episode(e).Stretch) }) {
		t.Error("no episode tells the move")
	}
}

func TestScenesEpisodesDaysAndFactsAgreeOnHome(t *testing.T) {
	for name, c := range lives {
		t.Run(name, func(t *testing.T) {
			view := memory.Derive(householdtest.Evidence(c.life.events)).View
			if got := homesIn(view); !slices.Equal(got, c.homes) {
				t.Errorf("home was at %v, want %v", got, c.homes)
			}

			reader := memory.Renderer{Gazetteer: graph.NewGazetteer(view.Entities)}
			for _, want := range c.names {
				at := onDay(want.day, 20)
				i := slices.IndexFunc(view.Scenes, func(s *model.Scene) bool { return s.Kind == "stay" && s.Start.Before(at) && s.End.After(at) })
				scene := reader.Scene(view.Scenes[i])
				if !strings.EqualFold(scene.Place.Name, want.name) {
					t.Errorf("on day %d, want the place %q: %s", want.day, want.name, scene.Summary)
				}
				j := slices.IndexFunc(view.Episodes, func(e *model.Episode) bool { return slices.Contains(e.Scenes, scene.ID) })
				k := slices.IndexFunc(view.Days, func(d *event.Day) bool { return d.Date == at.Format(time.DateOnly) })
				atHome := want.name == "home"
				if (view.Episodes[j].Kind == episode.Home) != atHome || strings.Contains(view.Days[k].Summary, "At home") != atHome {
					t.Errorf("on day %d, %q is in %q on %q", want.day, scene.Summary, view.Episodes[j].Title, view.Days[k].Summary)
				}
			}
		})
	}
}

func homesIn(view *memory.View) (latitudes []float64) {
	for _, f := range view.Facts {
		if f.Property == "home" {
			i := slices.IndexFunc(view.Entities, func(e *event.Entity) bool { return e.ID == f.Object })
			latitudes = append(latitudes, view.Entities[i].Lat)
		}
	}
	return latitudes
}

func TestTheEngineFollowsAChangeOfHomeInAnyOrder(t *testing.T) {
	for name, c := range lives {
		for orderName, order := range orders {
			t.Run(name+"/"+orderName, func(t *testing.T) {
				t.Parallel()
				r := rand.New(rand.NewPCG(uint64(len(name)), 1))
				events := slices.Clone(c.life.events)
				for i := range events {
					if r.IntN(12) == 0 {
						events[i].Visibility = event.Private
					}
				}
				s := newShell(t)
				for _, e := range order.arrange(r, events) {
					s.apply([]event.Event{e})
					switch r.IntN(8) {
					case 0:
						s.restart()
					case 1:
						s.check()
					default:
						s.engine.Trim(26 * time.Hour)
					}
				}
				s.check()
			})
		}
	}
}

func TestOrdinaryNightsLoadNoHistory(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	l := new(life)
	l.days(90, func() {
		l.visit(office, 9, 17, "").visit(flat+r.Float64()/1000, 19, 31, "")
	})
	s := newShell(t)
	for i, e := range l.events {
		if i == 40 {
			s.loads = 0
		}
		s.apply([]event.Event{e})
		s.engine.Trim(4 * 24 * time.Hour)
	}
	if s.loads > 0 {
		t.Errorf("once home was settled, there were %d loads", s.loads)
	}
	s.check()
}

func TestTheEngineLearnsAWholeHouseholdsHome(t *testing.T) {
	for seed := range uint64(*householdtest.Seeds) {
		events := slices.DeleteFunc(householdtest.Varied(t, seed), func(e event.Event) bool { return e.Type == event.TypeLocationZone })
		if homes := homesIn(memory.Derive(householdtest.Evidence(events)).View); len(homes) == 0 {
			t.Fatalf("seed %d: no home was learned", seed)
		}
		for _, name := range []string{"uploaded", "in runs"} {
			t.Run(fmt.Sprintf("seed=%d/%s", seed, name), func(t *testing.T) {
				t.Parallel()
				r := rand.New(rand.NewPCG(seed, 2))
				newShell(t).feed(r, orders[name].arrange(r, slices.Clone(events)), orders[name].batches)
			})
		}
	}
}
