package graph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// randomHistory draws from few names, values and days, so that merges, splits and ties abound.
func randomHistory(seed uint64, lines int) *history {
	r := rand.New(rand.NewPCG(seed, 2))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	name := func() string {
		return pick("mei", "li", "Ann", "Bob", "Mom", "home", "household", "a@x.org", "555 0100", " ")
	}
	date := func() string { return fmt.Sprintf("2026-03-%02d", 1+r.IntN(9)) }

	h := newHistory()
	for range lines {
		h.add(date() + " " + pick("mei", "li", "-") + " " + pick(
			fmt.Sprintf(`fact.stated {"entity":%q,"property":%q,"value":%q}`, name(),
				pick("same_as", "distinct_from", "alias", "name", "phone", "mother", "likes", "home", "birthday"), name()),
			fmt.Sprintf(`fact.stated {"entity":"mei","property":%q,"value":%s,"valid_from":%q,"valid_to":%q}`,
				pick("home", "likes", "birthday"), pick(`"a"`, `"b"`, "1", "null"), pick("", date(), "0001-01-01"), pick("", date(), "9999-12-31")),
			fmt.Sprintf(`contact.card {"name":%q,"person":%q,"aliases":[%q],"phones":[%q],"relation":%q}`,
				name(), pick("", "", "li"), name(), pick("+1 555 0100", "555 0100", "555 0199"), pick("", "mother", "wife")),
			fmt.Sprintf(`dialogue.turn {"conversation":"c","speaker":%q,"text":%q}`, name(),
				pick("My mom's birthday is May 1.", "My birthday is May 2. I like tea.", "I hate tea.", "我妈妈叫小雨。")),
			fmt.Sprintf(`calendar.entry {"title":%q,"start":"%s%s","place":%q,"attendees":[%q],"rrule":%q}`,
				pick("Gym", "Mom's birthday", ""), date(), pick("", "T12:00:00+08:00"), name(), name(), pick("", "FREQ=WEEKLY", "FREQ=DAILY;COUNT=2")),
			fmt.Sprintf(`location.zone {"place":%q,"lat":31.%d,"lon":121,"radius_m":100}`, name(), r.IntN(4)),
			fmt.Sprintf(`scene {"name":%q,"lat":31.%d,"lon":121,"hours":%d,"times":%d,"everyDays":%s}`,
				pick("", name()), r.IntN(6), r.IntN(20), r.IntN(8), pick("1", "7")),
		))
	}
	return h
}

func TestMergeIsSoundAndIndependentOfOrder(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed ", seed), randomHistory(seed, 10+int(seed)/2).check)
	}
}

func TestOneValueHoldsAtATimeUnlessTied(t *testing.T) {
	day := func(n int) time.Time { return time.Unix(int64(n)*dayS, 0) }
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 3))
		var line timeline
		for _, from := range r.Perm(12)[:8] {
			a := &assertion{key: fmt.Sprint(r.IntN(3)), rank: Rank(1 + r.IntN(2)), from: day(from), ended: r.IntN(8) == 0}
			a.time = day(r.IntN(12))
			if r.IntN(3) == 0 {
				a.to = day(from + r.IntN(5))
			}
			line.assertions = append(line.assertions, a)
		}

		runs := line.runs()
		for n := range 20 {
			holding := slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return r.first().from.After(day(n)) || !r.holdsAt(day(n)) })
			if len(holding) > 1 {
				t.Fatalf("seed %d: %d values hold on day %d", seed, len(holding), n)
			}
		}
	}
}

func TestIDsSurviveGrowth(t *testing.T) {
	h := newHistory()
	h.add(`2026-03-10 mei fact.stated {"entity":"mei","property":"employer","value":"Acme"}`)
	h.add(`2026-03-10 mei contact.card {"name":"Ann Lee","phones":["555 0100"]}`)
	h.add(`2026-03-03T18:00 mei scene {"lat":31.2,"lon":121.4,"hours":1,"times":3,"everyDays":7}`)
	entities, facts := h.merge()

	h.add(`2026-01-10 mei fact.stated {"entity":"mei","property":"employer","value":"acme"}`)
	h.add(`2026-04-10 mei contact.card {"name":"Annie","phones":["+1 555 0100"]}`)
	h.add(`2026-03-24T18:30 mei scene {"name":"Gym","lat":31.2004,"lon":121.4,"hours":1,"times":9,"everyDays":7}`)
	grownEntities, grownFacts := h.merge()

	for _, e := range entities {
		if !slices.ContainsFunc(grownEntities, func(g *event.Entity) bool { return g.ID == e.ID }) {
			t.Errorf("entity %s lost its id", e.ID)
		}
	}
	for _, f := range facts {
		if !slices.ContainsFunc(grownFacts, func(g *event.Fact) bool { return g.ID == f.ID }) {
			t.Errorf("%q lost its id", f.Summary)
		}
	}
}

func TestKnownIsWhenTheFirstEvidenceArrived(t *testing.T) {
	h := newHistory()
	h.add(`2026-01-01 mei fact.stated {"entity":"mei","property":"team","value":"red"}`)
	h.add(`2026-02-01 mei fact.stated {"entity":"mei","property":"team","value":"red"}`)
	h.claims[0].known = h.claims[1].known.Add(time.Hour)

	if _, facts := h.merge(); len(facts) != 1 || !facts[0].Known.Equal(h.claims[1].known) {
		t.Errorf("got %+v, want one fact known at %v", facts, h.claims[1].known)
	}
}

func TestGazetteerNamesTheNearestCoveringPlace(t *testing.T) {
	g := NewGazetteer([]*event.Entity{
		{ID: "campus", Kind: place, Name: "Campus", Lat: 31.2, Lon: 121.4, RadiusM: 3000},
		{ID: "lab", Kind: place, Name: "Lab", Lat: 31.21, Lon: 121.4, RadiusM: 100},
		{ID: "unnamed", Kind: place, Lat: 31.19, Lon: 121.4, RadiusM: 100},
		{ID: "reef", Kind: place, Name: "Reef", Lat: -16.8, Lon: 179.9999, RadiusM: 200},
	})
	for p, want := range map[event.Place]string{
		{Lat: 31.2105, Lon: 121.4}:   "Lab",
		{Lat: 31.212, Lon: 121.4}:    "Campus",
		{Lat: 31.19, Lon: 121.4}:     "Campus",
		{Lat: -16.8, Lon: -179.9999}: "Reef",
		{Lat: 31.3, Lon: 121.4}:      "",
		{}:                           "",
	} {
		if got := g.Name(p); got != want {
			t.Errorf("Name(%v) = %q, want %q", p, got, want)
		}
	}
}

func FuzzExtract(f *testing.F) {
	for _, seed := range []string{"My sister, Dr. Ana, lives in Oslo.", "I'm a nurse and I love tea, jazz and 'x", "我女儿的生日是2019年3月3日", "my favorite x is", "I have a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		h := newHistory()
		h.claims = Extract(&model.Evidence{Person: "mei", Time: time.Unix(0, 0), Data: &event.NoteWritten{Text: body}})
		h.check(t)
	})
}

func BenchmarkExtract(b *testing.B) {
	e := &model.Evidence{Person: "mei", Data: &event.MessageText{Text: "Mom, I'm almost done here. Don't wait for me, my train is late and I have no idea when it comes."}}
	for b.Loop() {
		Extract(e)
	}
}

// BenchmarkMerge merges a year of one person's days.
func BenchmarkMerge(b *testing.B) {
	h := newHistory()
	for hour := 6; hour < 22; hour += 2 {
		h.add(fmt.Sprintf(`2026-01-01T%02d:00 mei scene {"lat":31.%d,"lon":121,"hours":1,"times":365,"jitterMinutes":40,"sources":["phone/mei"]}`, hour, hour))
	}
	for b.Loop() {
		Merge(h.claims, h.sightings, h.setting)
	}
}
