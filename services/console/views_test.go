package console_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/simulator"
)

// noon is on the simulator's first day.
var noon = time.Date(2025, 5, 9, 12, 0, 0, 0, time.FixedZone("", 8*3600))

func by(person string, e event.Event) event.Event {
	e.Person = person
	return e
}

func said(text string) event.Payload {
	return &event.DialogueTurn{Conversation: text, Speaker: "user", Text: text}
}

func TestTheExampleHousehold(t *testing.T) {
	page, s := openBrowser(t), start(t)
	s.Publish("home", wefttest.Simulate(simulator.Config{})...)
	page.open(link(s))
	run := func(name string, test func(t *testing.T, b *browser)) {
		t.Run(name, func(t *testing.T) { test(t, page.in(t)) })
	}

	run("a link signs in and leaves no secret in the address", func(t *testing.T, b *browser) {
		b.see("h1", "Friday 9 May 2025")
		if kept := b.text("location.href + JSON.stringify(localStorage) + document.cookie"); strings.Contains(kept, "code=") || strings.Contains(kept, s.Token) {
			t.Errorf("the browser keeps %s", kept)
		}
	})

	run("a scene opens to its route, links and evidence", func(t *testing.T, b *browser) {
		b.see(".lane", "car/family-ev")
		b.press(".line", "blue bag")
		b.see("#panel", "Why it is one scene")
		b.until("document.querySelector('#panel polyline')?.points.length > 20")
		b.press("#panel summary", "the trip serves")
		b.see("#panel .event", "calendar.entry")
		b.press("#panel section > details > summary", "car/family-ev")
		b.see("#panel .event", "vehicle.signal")
		b.press("#panel button", "Show more")
		b.until("document.querySelectorAll('#panel .event').length > 50")
		b.keys(kb.Escape)
		b.until("panel.hidden && document.activeElement.textContent.includes('blue bag')")
	})

	run("the arrows move through the timeline, which zooms", func(t *testing.T, b *browser) {
		b.focus(".bar", "Hillside School")
		before := b.text("document.activeElement.title")
		b.keys(kb.ArrowDown, kb.ArrowRight)
		b.until(script("document.activeElement.matches('.bar') && document.activeElement.title !== %s", before))
		b.press(".lane button", "hall-camera")
		b.see("#panel .event", "vision.detection")
		b.press("button", "+")
		b.lose(".plot", "03:00")
		b.press("button", "Whole day")
		b.see(".plot", "03:00")
	})

	run("late evidence appears live, and time travel shows the day without it", func(t *testing.T, b *browser) {
		b.focus(".line", "blue bag")
		s.Publish("home", by("jun", event.New("phone/spare", "late", noon.Add(2*time.Hour), said("Order a metronome"))))
		b.see(".line", "metronome")
		b.until("document.activeElement.textContent.includes('blue bag')")

		b.visit("Time travel")
		b.see(".lane", "phone/spare")
		b.focus("[type=range]", "")
		b.keys(kb.ArrowLeft)
		b.lose(".lane", "phone/spare")
		b.until(find(".line", "metronome") + "?.textContent.includes('not yet known')")
		b.see(".line", "phone/spare sent 1 event")
	})

	run("a scene shows which device was believed", func(t *testing.T, b *browser) {
		for i := range 8 {
			at := noon.Add(time.Duration(i) * 5 * time.Minute)
			s.Publish("home", by("mei", event.New("phone/tablet", fmt.Sprint(i), at, &event.LocationFix{Lat: 32, Lon: 122})))
		}
		b.visit("Day")
		b.press(".line", "conflict")
		b.see("#panel .reason", "Believed")
		b.see("#panel .reason .event", "phone/tablet")
	})

	run("recall shows its context and trace", func(t *testing.T, b *browser) {
		b.visit("Ask")
		b.write("[name=query]", "metronome\r")
		b.see(".event", "Order a metronome")
		b.see("pre", "[event phone/spare late]")
		b.see("tr", "packed")
	})

	run("a fact is corrected after a preview, and the correction undone", func(t *testing.T, b *browser) {
		b.visit("Entities")
		b.press(".graph a", "Ethan Chen")
		b.see("h1", "Ethan Chen")
		b.press(".fact", "141")
		b.see("#panel .event", "fact.stated")
		b.press("#panel button", "Correct")
		b.write("dialog [name=text]", "143")
		b.see("dialog .sample", "height cm: 143")
		b.keys("\r")
		b.see(".fact", "143")
		b.see("#panel button", "See what replaced it")
		if facts := s.Run("facts", "--entity", "ethan", "--json"); !strings.Contains(facts, `"value":143`) {
			t.Errorf("the number did not stay a number:\n%s", facts)
		}
		b.press("button", "Undo")
		b.lose(".fact", "143")
	})

	run("a scene is corrected, and another forgotten", func(t *testing.T, b *browser) {
		b.visit("Day")
		b.press(".line", "Ethan played")
		b.press("#panel button", "Correct")
		b.write("dialog [name=text]", "Ethan kept the score\r")
		b.see("main .line", "Ethan kept the score")

		b.press(".line", "Watching TV")
		b.see("#panel h1", "Watching TV")
		b.press("#panel button", "Forget")
		b.press("dialog .primary", "Forget")
		b.see("dialog", "Forgot ")
		b.press("dialog button", "Close")
		b.lose("main .line", "Watching TV")
	})

	run("an entity is forgotten only after its preview is confirmed", func(t *testing.T, b *browser) {
		b.visit("Entities")
		b.press(".entities a", "Priya Nair")
		b.see("h1", "Priya Nair")
		b.press(".heading button", "Forget")
		b.see("dialog .sample", "Priya")
		b.keys(kb.Escape)
		if !strings.Contains(s.Run("entities"), "Priya") {
			t.Error("a preview forgot her")
		}
		b.press(".heading button", "Forget")
		b.press("dialog .primary", "Forget")
		b.see("dialog", "Forgot ")
		b.press("dialog button", "Close")
		b.lose("main", "Priya Nair")
	})

	run("a doubtful match goes only if it is included", func(t *testing.T, b *browser) {
		note := func(id, text string) event.Event {
			return event.New("phone/mei", id, noon, &event.NoteWritten{Text: text})
		}
		s.Publish("home", event.New("phone/mei", "will", noon, &event.ContactCard{Name: "Will Turner", Aliases: []string{"Will"}}),
			note("late", "Will is late again"), note("rang", "Mr Turner rang"), note("rain", "It will rain"))
		b.press(".entities a", "Will Turner")
		b.see("h1", "Will Turner")
		b.press(".heading button", "Forget")
		b.see("dialog .primary", "Forget 1 event")
		b.see("dialog summary", "Facts: 2 would go")
		b.see("dialog .doubtful", "also an ordinary word")
		b.press("dialog .doubtful button", "Forget this too")
		b.see("dialog .primary", "Forget 2 events")
		b.press("dialog .primary", "Forget 2 events")
		b.see("dialog", "Kept 1 event")
		b.press("dialog button", "Close")
		if left := s.Run("export"); strings.Contains(left, "late again") || !strings.Contains(left, "Mr Turner") || !strings.Contains(left, "will rain") {
			t.Error("the wrong notes went")
		}
	})

	run("a strategy shows its difference and is rolled back", func(t *testing.T, b *browser) {
		b.visit("Strategies")
		b.see(".empty", "No strategy has been proposed")
		for _, proposal := range []string{`{"recall":{"budget_tokens":1500}}`, `{"recall":{"budget_tokens":-1}}`} {
			body := map[string]any{"strategy": json.RawMessage(proposal), "motive": "shorter contexts", "waive": govern.Waivable}
			testkit.Check(t, s.Household("home").Do(t.Context(), "POST", "strategy", nil, body, nil))
		}
		b.see(".decision tr", "1500")
		b.see(".decision tr", "failed")
		b.press(".decision button", "Roll back")
		b.see("dialog", "This changes 1 field.")
		b.press("dialog .primary", "Roll back")
		b.see(".decision", "restored")
		b.see(".decision", "The default strategy")
	})

	run("a token is made, shown once and revoked", func(t *testing.T, b *browser) {
		b.visit("Devices")
		b.see("tr", "wearable/mei-watch")
		b.write("[name=name]", "garage")
		b.write("[name=sources]", "car/*\r")
		b.until("document.querySelector('.secret')?.value.startsWith('weft_')")
		b.press("dialog button", "Done")
		b.press("td button", "Revoke")
		b.press("dialog .primary", "Revoke")
		b.see("tr", "revoked")
	})

	run("every view fits a phone, in the dark", func(t *testing.T, b *browser) {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}},
		})
		testkit.Check(t, err)
		b.do(chromedp.EmulateViewport(360, 740))
		for view, part := range map[string]string{"Day": ".route", "Time travel": ".bar", "Entities": ".graph", "Ask": ".question", "Devices": "td", "Strategies": ".decision"} {
			b.visit(view)
			b.see(part, "")
			if over := b.text("document.documentElement.scrollWidth - document.documentElement.clientWidth"); over != "0" {
				t.Errorf("%s is %s px too wide", view, over)
			}
		}
		b.until(`getComputedStyle(document.body).backgroundColor.match(/\d+/g).every(channel => channel < 64)`)
		b.do(chromedp.EmulateReset())
	})

	run("an assistant sees its person's view, and none of the owner's controls", func(t *testing.T, b *browser) {
		secret := by("mei", event.New("phone/mei", "secret", noon.Add(3*time.Hour), said("Surprise party")))
		secret.Visibility = event.Private
		s.Publish("home", secret)
		for person, sees := range map[string]bool{"mei": true, "jun": false} {
			b.open(link(s, "--token", newToken(s, person+" --role assistant --household home --person "+person)))
			b.press(".line", "blue bag")
			b.see("#panel button", "Correct")
			if text := b.text("document.body.innerText"); strings.Contains(text, "Surprise") != sees || strings.Contains(text, "Forget") || strings.Contains(text, "Strategies") {
				t.Errorf("%s sees:\n%s", person, text)
			}
			s.Run("token", "revoke", person)
			b.see("h1", "Sign in")
			b.lose("body", "blue bag")
		}
	})
}

func TestAFirstUploadOfHostileText(t *testing.T) {
	const hostile = `<img src=x onerror=document.title=1><b id=bad>"'&amp;`
	b, s := openBrowser(t), start(t)
	b.open(s.URL)
	b.write("[name=token]", "wrong\r")
	b.see(".problem", "not valid")
	b.write("[name=token]", s.Token+"\r")
	b.press(".empty a", "Upload a file")

	var lines []string
	for i, data := range []event.Payload{
		said(hostile),
		&event.ContactCard{Name: hostile, Aliases: []string{"javascript:alert(1)"}},
		&event.FactStated{Entity: "mei", Property: hostile, Value: hostile},
		&event.LocationZone{Place: hostile, Lat: 1, Lon: 1, RadiusM: 100},
	} {
		raw, err := by("mei", event.New("phone/mei", fmt.Sprint(hostile, i), noon, data)).MarshalJSON()
		testkit.Check(t, err)
		lines = append(lines, string(raw))
	}
	file := filepath.Join(t.TempDir(), "<b id=bad>.jsonl")
	testkit.Check(t, os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n{broken\n"), 0o600))
	b.see("[type=file]", "")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{file}))
	b.press("button", "Import")

	staysText := func(selector, text string) {
		t.Helper()
		b.see(selector, text)
		if b.text("document.querySelector('#bad, #page img')") != "null" {
			t.Errorf("text became markup near %s", selector)
		}
	}
	staysText(".reports", "<b id=bad>.jsonl")
	b.see(".reports", "4 events")
	b.see(".reports", "Line 5")
	_, err := s.Household("home").Publish(t.Context(), event.Event{Source: "phone/mei", ID: "x", Type: "<b id=bad>", Time: noon})
	testkit.Check(t, err)
	staysText("tr", "<b id=bad>")

	b.visit("Day")
	b.press(".line", "<img src=x")
	b.press("#panel summary", "phone/mei")
	b.press("#panel .event summary", hostile)
	staysText("#panel pre", "onerror")
	b.press("#panel button", "Forget this event")
	staysText("dialog .sample", hostile)
	b.keys(kb.Escape)
	b.visit("Entities")
	b.press(".entities a", "<img src=x")
	staysText("h1", "<img src=x")
	b.visit("Ask")
	b.write("[name=query]", hostile+"\r")
	staysText("pre", "onerror")

	b.until("document.title === 'Ask · Weft'")
	b.open(s.URL + "/console/#/day?date=2020-01-01")
	b.see(".empty", "Nothing was recorded")
}

func TestABusyDayIsASmallPage(t *testing.T) {
	const total, sensors = 100_000, 20
	b, s := openBrowser(t), start(t)
	events := make([]event.Event, total)
	for i := range events {
		at := noon.Add(-12*time.Hour + 24*time.Hour/total*time.Duration(i))
		events[i] = event.New(fmt.Sprint("home/meter-", i%sensors), fmt.Sprint(i), at, &event.SensorState{Entity: "sensor.heat", State: fmt.Sprint(i % 30), Kind: "temperature"})
	}
	s.Publish("home", events...)
	s.Digest("home")

	b.open(link(s))
	b.see(".tools", "100,000 events from 20 devices")
	elements := b.text("document.querySelectorAll('*').length")
	largest := b.text("Math.max(...performance.getEntriesByType('resource').map(entry => entry.decodedBodySize))")
	if b.text(elements+" < 1000 && "+largest+" < 50000") != "true" {
		t.Errorf("the page has %s elements, and its largest reply %s bytes", elements, largest)
	}
}

func TestAPlaceWithNoNameGoesByItsTown(t *testing.T) {
	b, s := openBrowser(t), start(t)
	var fixes []event.Event
	for day := range 3 {
		for i := range 12 {
			at := noon.AddDate(0, 0, day).Add(time.Duration(i) * 5 * time.Minute)
			fixes = append(fixes, by("mei", event.New("phone/mei", fmt.Sprint(day, "-", i), at, &event.LocationFix{Lat: 30.26, Lon: 120.16})))
		}
	}
	s.Publish("home", fixes...)
	b.open(link(s))

	b.see(".bar", "In Hangzhou")
	b.press(".line", "stayed in Hangzhou")
	b.see("#panel dd", "In Hangzhou, Zhejiang, China")
	b.keys(kb.Escape)
	b.visit("Entities")
	b.press(".entities a", "A place in Hangzhou")
	b.see("p", "Place in Hangzhou, Zhejiang, China")
}

func TestAnInferredTripSaysSoAndOffersNoActions(t *testing.T) {
	b, s := openBrowser(t), start(t)
	var fixes []event.Event
	for stay, lat := range []float64{30.26, 30.32} {
		for i := range 12 {
			at := noon.Add(time.Duration(stay*100+i*5) * time.Minute)
			fixes = append(fixes, by("mei", event.New("phone/mei", fmt.Sprint(stay, "-", i), at, &event.LocationFix{Lat: lat, Lon: 120.16})))
		}
	}
	s.Publish("home", fixes...)
	b.open(link(s))

	b.see(".bar[data-inferred]", "Trip")
	b.press(".line", "inferred")
	b.see("#panel dd", "only a guess")
	b.see("#panel dd", "in a straight line")
	b.see("#panel p", "nothing here to correct or forget")
	b.lose("#panel button", "Forget")
}
