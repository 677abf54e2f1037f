package mention_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/mention"
)

var noon = time.Date(2026, 7, 10, 12, 0, 0, 0, time.UTC)

func by(person string, data event.Payload) event.Event {
	e := event.New("phone/"+person, "", noon, data)
	e.Person = person
	return e
}

func note(text string) event.Event { return by("mei", &event.NoteWritten{Text: text}) }

func card(name string, aliases ...string) event.Event {
	return by("mei", &event.ContactCard{Name: name, Aliases: aliases})
}

func zone(name string, lat, radiusM float64) event.Event {
	return by("mei", &event.LocationZone{Place: name, Lat: lat, Lon: 121, RadiusM: radiusM})
}

// graphsOf also gives each event an id.
func graphsOf(events []event.Event) map[string]*graph.Graph {
	var h memory.History
	for i := range events {
		events[i].ID = fmt.Sprint(i)
		h.Evidence = append(h.Evidence, model.NewEvidence(events[i], 0, time.Time{}))
	}
	return h.Graphs()
}

type expected struct{ sure, doubtful, none []event.Event }

func notes(texts ...string) (events []event.Event) {
	for _, text := range texts {
		events = append(events, note(text))
	}
	return events
}

// check puts the events into one household with those that are known.
func check(t *testing.T, name string, known []event.Event, want expected) {
	t.Helper()
	all := slices.Concat(want.none, want.doubtful, want.sure, known)
	subject := mention.Entity(graphsOf(all), name)
	for level, events := range [][]event.Event{want.none, want.doubtful, want.sure} {
		for range events {
			if got := subject.About(&all[0]); got.Level != mention.Level(level) || level > 0 && got.Why == "" {
				t.Errorf("%.40s in %.200s: level %d (%s), want %d", name, all[0].Data, got.Level, got.Why, level)
			}
			all = all[1:]
		}
	}
}

func TestANameThatIsAnOrdinaryWord(t *testing.T) {
	check(t, "Will Turner", []event.Event{card("Will Turner", "Will")}, expected{
		sure: append(notes("I ran into Will Turner today", "lunch with will turner", "Ask Will about it", "That is Will's bike", "Turner, Will", "Call Will"),
			by("mei", &event.MessageText{From: "Will", Text: "hi"}), by("mei", &event.MessageText{To: []string{"WILL TURNER"}, Text: "hi"})),
		doubtful: notes("Will is late", "I met Will Smith", "Mr Turner rang", "Last Will And Testament", "will Turner come?", "I will. Turner came",
			"Last Will and Testament is ready", "Please click Will as read", "tell will i said hi", "dinner at will's", "Will Turner Smith called"),
		none: notes("The deed will be signed", "Will you come?", "OK. Will do.", "good will", "I'll be willing", "Sign The Will", "Sorry, Will be late", "ok 👍 Will call later",
			"the call will be short"),
	})
	check(t, "Will Turner", nil, expected{
		sure:     notes("Thanks @WillTurner"),
		doubtful: []event.Event{by("mei", &event.MessageText{From: "Ann", Conversation: "Ann, Bo, Will Turner", Text: "hi"})},
	})
	check(t, "Jun", []event.Event{card("Jun")}, expected{sure: notes("Jun came at 5"), none: notes("Due 5 Jun 2026")})
	check(t, "Ping", []event.Event{card("Ping")}, expected{sure: notes("Ping came"), doubtful: notes("Ping me when you land")})
	check(t, "Nice", []event.Event{zone("Nice", 43, 5000)}, expected{sure: notes("We flew to Nice"), doubtful: notes("Nice to meet you")})
	check(t, "Alice", nil, expected{doubtful: []event.Event{by("mei", &event.CallLogged{With: "Alice Smith"})}})
	check(t, "May Lee", []event.Event{card("May Lee", "May")}, expected{
		sure: notes("May Lee came"), doubtful: notes("I saw May there"),
		none: notes("It is on 4 May", "We leave in May", "May I come?", "it may rain", "due May 12"),
	})
	check(t, "Don", []event.Event{card("Don")}, expected{sure: notes("Don't tell Don", "Don came"), none: notes("Don't go", "Donna came", "London")})
	// A word that no list has is still not taken for a name unless it is written as one.
	check(t, "Sketch", []event.Event{card("Sketch")}, expected{
		sure: notes("I walked Sketch today"), doubtful: notes("a quick sketch of it", "Sketch the plan first"),
	})
}

func TestNamesThatOthersShare(t *testing.T) {
	known := []event.Event{card("Ana Silva", "Ana"), card("Ana Lopez"), card("Zorro Vega")}
	check(t, "Ana Silva", known, expected{
		sure: notes("Ana Silva came"), doubtful: notes("I saw Ana there"),
		none: append(notes("I saw Ana Lopez there", "a banana"), by("mei", &event.CallLogged{With: "Ana Lopez"})),
	})
	check(t, "Zorro Vega", known, expected{sure: notes("ZORRO VEGA", "Zórro Vega’s car"), doubtful: notes("Zorro called", "zorro called")})
	check(t, "Gao Yuan", []event.Event{card("Gao Yuan")}, expected{
		doubtful: notes("I saw Yuan there"), none: notes("It cost 30 yuan", "Zhang Yuan: hello", "I saw Gao Gong there"),
	})

	landline := by("mei", &event.CallLogged{With: "202 555 0100"})
	couple := []event.Event{
		by("mei", &event.ContactCard{Name: "Ana Silva", Phones: []string{"+12025550100"}}),
		by("mei", &event.ContactCard{Name: "Bo Silva", Phones: []string{"+12025550100"}}),
		by("mei", &event.FactStated{Entity: "Ana Silva", Property: "distinct_from", Value: "Bo Silva"}),
	}
	check(t, "Ana Silva", couple[2:], expected{sure: couple[:1], doubtful: []event.Event{couple[1], landline}})
	check(t, "Bo Silva", couple[2:], expected{sure: couple[1:2], doubtful: []event.Event{couple[0], landline}})

	moms := []event.Event{card("Mom"), by("jun", &event.ContactCard{Name: "Mom"})}
	graphs := graphsOf(moms)
	if people := mention.Entity(graphs, "Mom").People(); len(people) != 2 {
		t.Errorf("Mom is %v", people)
	}
	if people := mention.Entity(graphs, "Jun's mother").People(); !slices.Equal(people, []string{"jun/mom"}) {
		t.Errorf("Jun's mother is %v", people)
	}
}

func TestNumbersAndAddressesInAnySpelling(t *testing.T) {
	call := func(with string) event.Event { return by("mei", &event.CallLogged{With: with}) }
	known := []event.Event{
		by("mei", &event.ContactCard{Name: "Zorro Vega", Phones: []string{"+1 202 555 0144", "020 7946 0958"}, Emails: []string{"Z.V@gmail.com"}}),
		by("mei", &event.FactStated{Entity: "Zorro Vega", Property: "address", Value: "12 Elm Street, Springfield"}),
	}
	want := expected{
		sure: append(notes("ring 202.555.0144 5 times", "+1 202 555 0100 / 202 555 0144", "电话２０２５５５０１４４。", "it is +44 (0)20 7946 0958", "write to <zv+shop@gmail.com>", "邮箱是z.v@gmail.com"),
			call("+12025550144"), call("(202) 555-0144"), call("tel:+1-202-555-0144"), call("0012025550144"), call("+442079460958"),
			call("12025550144@s.whatsapp.net"), call("\u202a+1 202\u2011555\u20110144\u202c"),
			by("mei", &event.CalendarEntry{Start: "2026-07-10", Attendees: []string{"MAILTO:z.v@GMAIL.com"}})),
		doubtful: notes("call 555-0144", "meet at 12 Elm St.", "ref AB2025550144CD", "Order 202-555-0144-7788"),
		none:     append(notes("order 2025550144999", "xz.v@gmail.com", "2026-07-10"), call("+1 207 946 0958"), call("+44 202 555 0144"), call("+1 202 555 0145")),
	}
	check(t, "Zorro Vega", known, want)
	check(t, "202 555 0144", known, want)
	check(t, "Bo", []event.Event{by("mei", &event.ContactCard{Name: "Bo", Phones: []string{"2026 0302", "+1 202 555 0177 ext. 12"}, Emails: []string{"bo.o'brien@example.com"}})},
		expected{sure: []event.Event{call("+12025550177")}, none: notes("Meeting on 2026-03-02", "pat.o'brien@example.com")})
	check(t, "+49 30 1234567", nil, expected{sure: []event.Event{call("030/1234567")}, none: []event.Event{call("030/1234568")}})
}

func TestSomeoneWithNoNameOfTheirOwn(t *testing.T) {
	says := func(person, text string) event.Event { return by(person, &event.NoteWritten{Text: text}) }
	want := expected{
		sure: []event.Event{
			says("jun", "My sister was born on 3 March 1990."), says("jun", "Dinner with my little sister"), says("jun", "给我姐姐打电话"),
			says("mei", "I met Jun’s sister"), says("mei", "Jun的妹妹来了"),
		},
		doubtful: []event.Event{by("jun", &event.MessageText{Text: "I rang my sister"}), says("jun", "my lovely sister called")},
		none:     []event.Event{says("jun", "是我，姐姐"), says("mei", "I rang my sister"), says("jun", "I saw my sister-in-law"), says("mei", "Jun is late")},
	}
	check(t, "Jun's sister", nil, want)
	check(t, "jun/sister", nil, want)
	check(t, "Jun的姐姐", nil, want)
	check(t, "Jun's father", nil, expected{
		sure:     []event.Event{says("jun", "My father was born on 3 March 1960.")},
		doubtful: []event.Event{says("jun", "Dad called"), says("jun", "爸爸来了")},
		none:     []event.Event{says("jun", "my father in law called"), says("jun", "your dad called"), says("mei", "Dad called")},
	})
}

func TestAVeryLongName(t *testing.T) {
	for _, repeats := range []int{5, 40} {
		long := strings.Repeat("Wolfeschlegelsteinhausen ", repeats) + "Senior"
		known := []event.Event{card(strings.TrimSuffix(long, "Senior") + "Junior")}
		want := expected{sure: []event.Event{card(long), note("I met " + long), by("mei", &event.CallLogged{With: long})}, none: known}
		want.none = append(want.none, by("mei", &event.FactStated{Entity: strings.TrimSuffix(long, "Senior") + "Third", Property: "age", Value: 3.0}))
		check(t, long, nil, want)
		check(t, graphsOf([]event.Event{card(long)})[""].Resolve(long).ID, nil, want)

		lone := graphsOf([]event.Event{card(long)})[""].Resolve(long)
		check(t, lone.Name, nil, expected{sure: want.sure})
	}
}

func TestChineseNames(t *testing.T) {
	known := []event.Event{card("张伟"), card("张伟明"), card("高兴"), card("雷明轩"), zone("公司", 31, 100)}
	check(t, "张伟", known, expected{sure: notes("明天见张伟。"), none: notes("明天见张伟明。", "紧张。伟大")})
	check(t, "李明", []event.Event{card("李明")}, expected{sure: notes("李明说好", "和李明吃饭"), doubtful: notes("行李明天到", "李明华是我同学")})
	check(t, "市场", []event.Event{zone("市场", 31, 100)}, expected{sure: notes("我去市场了"), doubtful: notes("股票市场大跌")})
	check(t, "高兴", known, expected{doubtful: notes("高兴来了"), none: notes("今天很高兴")})
	check(t, "雷明轩", known, expected{sure: notes("和雷明轩吃饭"), doubtful: notes("明轩来了")})
	check(t, "公司", known, expected{none: notes("这家公司很大")})
}

func TestPlaces(t *testing.T) {
	fix := func(lat float64) event.Event { return by("mei", &event.LocationFix{Lat: lat, Lon: 121}) }
	visit := func(place string) event.Event { return by("mei", &event.LocationVisit{Place: place, End: noon}) }
	sensor := event.New("home/hub", "", noon, &event.SensorState{Entity: "light.hall", State: "on"})
	check(t, "Work", []event.Event{zone("Cafe", 31.0012, 100)}, expected{
		sure:     []event.Event{zone("Work", 31, 100), fix(31.0002), visit("work")},
		doubtful: []event.Event{visit("Work, 5th floor"), fix(31.0008), note("Arrived at Work early"), zone("Shanghai", 31.0001, 30_000)},
		none:     append(notes("I work late", "Work is hard", "it does not work"), fix(31.01), visit("Work Wear Shop")),
	})
	check(t, "Home", []event.Event{zone("Home", 31, 100)}, expected{none: []event.Event{sensor, note("going home"), visit("Home Depot")}})

	events := []event.Event{visit("the riverside clinic"), note("Results from Riverside Clinic"), zone("Riverside Clinic", 31, 100)}
	graphs := graphsOf(events)
	at := mention.Place(graphs, "Riverside Clinic")
	if at.At(&events[0]).Level != mention.Sure || at.At(&events[1]).Level != mention.Doubtful {
		t.Errorf("as a place: %v, %v", at.At(&events[0]), at.At(&events[1]))
	}
	if about := mention.Entity(graphs, "Riverside Clinic").About(&events[1]); about.Level != mention.Sure {
		t.Errorf("as an entity: %v", about)
	}
}

func TestWeftsOwnWordsAreNoNames(t *testing.T) {
	check(t, "incoming", nil, expected{none: []event.Event{by("mei", &event.CallLogged{With: "Ana", Direction: "incoming"})}})
	check(t, "jun", nil, expected{
		sure: []event.Event{by("jun", &event.LocationFix{}), event.New("phone/jun", "", noon, &event.LocationFix{})},
		none: []event.Event{event.New("car/jun", "", noon, &event.LocationFix{}), by("mei", &event.LocationFix{})},
	})
}
