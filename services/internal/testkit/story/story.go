// Package story turns a few lines of text into what a household's devices would send, for tests.
//
// A line is a verb, a source with an optional @person, a time or a range, and then its own words:
//
//	still phone/mei@mei 08:00-09:00 at=0,0 every=30s noise=10 accuracy=15
//	go    car/ev        09:00-09:20 via=0,0;4000,0;4000,3000 every=5s speed skew=20s
//	send  home/hub      08:58       sensor.state {"entity": "door", "state": "on"}
//	send  home/hub      08:00-08:10 every=20s sensor.state {"entity": "pir", "state": "on"}
//	use   home/hub      08:58       front door
//	home
//
// Positions are metres east and north of home. A time is HH:MM[:SS] on Day, with a + before it for
// each later day. In data, "T18:00" is such a time, and "at": [x, y] is a position.
package story

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Day is the midnight that stories start from, a Tuesday.
var Day = time.Date(2026, 7, 7, 0, 0, 0, 0, time.FixedZone("", 8*3600))

const (
	homeLat, homeLon = 31.2, 121.4
	metresPerDegree  = 111195
)

var metresPerDegreeEast = metresPerDegree * math.Cos(homeLat*math.Pi/180)

// Metres says where a place is, in a story's own terms, to the nearest hundred.
func Metres(p event.Place) string {
	hundreds := func(m float64) int { return 100 * int(math.Round(m/100)) }
	return fmt.Sprintf("%d,%d", hundreds((p.Lon-homeLon)*metresPerDegreeEast), hundreds((p.Lat-homeLat)*metresPerDegree))
}

// Time reads a story's time.
func Time(t testing.TB, s string) time.Time {
	t.Helper()
	clock := strings.TrimLeft(s, "+")
	var h, m, sec int
	if n, _ := fmt.Sscanf(clock, "%d:%d:%d", &h, &m, &sec); n < 2 {
		t.Fatalf("%q is not a time", s)
	}
	return Day.Add(time.Duration(((len(s)-len(clock))*24+h)*3600+m*60+sec) * time.Second)
}

// teller holds a story's events, and the line that is being read.
type teller struct {
	testing.TB
	events []event.Event
	random *rand.Rand

	source, person string
	from, to       time.Time
	options        map[string]string
}

// Tell returns the evidence of a story, in the order of its lines. Every event is valid.
func Tell(t testing.TB, story string) (evidence []*model.Evidence) {
	t.Helper()
	for i, e := range Events(t, story) {
		evidence = append(evidence, model.NewEvidence(e, event.Position(i+1), Day))
	}
	return evidence
}

// Events is Tell for a test that publishes or stores them.
func Events(t testing.TB, story string) []event.Event {
	t.Helper()
	tl := &teller{TB: t, random: rand.New(rand.NewPCG(1, 2))}
	for line := range strings.Lines(story) {
		head, data, hasData := strings.Cut(strings.TrimSpace(line), " {")
		switch words := strings.Fields(head); {
		case len(words) == 0 || words[0][0] == '#':
		case words[0] == "home":
			tl.source, tl.person = "home/hub", ""
			tl.emit(Day, &event.LocationZone{Place: "Home", Lat: homeLat, Lon: homeLon, RadiusM: 80})
		case len(words) < 4 || hasData != (words[0] == "send"):
			t.Fatalf("cannot read %q", line)
		default:
			tl.tell(words, "{"+data)
		}
	}
	return tl.events
}

func (tl *teller) tell(words []string, data string) {
	tl.source, tl.person, _ = strings.Cut(words[1], "@")
	from, to, isRange := strings.Cut(words[2], "-")
	if !isRange {
		to = from
	}
	tl.from, tl.to, tl.options = Time(tl, from), Time(tl, to), map[string]string{"every": "30s", "skew": "0s", "noise": "5"}
	var rest []string
	for _, word := range words[3:] {
		key, value, isOption := strings.Cut(word, "=")
		tl.options[key] = value
		if !isOption {
			rest = append(rest, word)
		}
	}

	for at := tl.from; !at.After(tl.to); at = at.Add(tl.duration("every")) {
		switch words[0] {
		case "still":
			tl.fix(at, tl.options["at"]+";"+tl.options["at"])
		case "go":
			tl.fix(at, tl.options["via"])
		case "use":
			name := strings.Join(rest, " ")
			state := event.SensorState{Entity: strings.ReplaceAll(name, " ", "_"), Name: name, Room: tl.options["room"], State: "on"}
			tl.emit(at, &state)
			state.State = "off"
			tl.emit(at.Add(4*time.Second), &state)
		case "send":
			tl.add(event.Event{Type: rest[0], Time: at, Data: tl.expand(data)})
		default:
			tl.Fatalf("unknown verb %q", words[0])
		}
	}
}

func (tl *teller) duration(option string) time.Duration {
	d, err := time.ParseDuration(tl.options[option])
	if err != nil {
		tl.Fatal(err)
	}
	return d
}

func (tl *teller) scan(s, format string, into ...any) {
	if _, err := fmt.Sscanf(s, format, into...); err != nil {
		tl.Fatalf("%q: %v", s, err)
	}
}

// fix reports the position at a time, on a course that is followed at a steady speed.
func (tl *teller) fix(at time.Time, via string) {
	var course []complex128
	var length, noise float64
	for stop := range strings.SplitSeq(via, ";") {
		var x, y float64
		tl.scan(stop, "%f,%f", &x, &y)
		course = append(course, complex(x, y))
		if len(course) > 1 {
			length += size(course[len(course)-1] - course[len(course)-2])
		}
	}
	tl.scan(tl.options["noise"], "%f", &noise)

	mps := length / max(tl.to.Sub(tl.from).Seconds(), 1)
	here, left := course[0], mps*at.Sub(tl.from).Seconds()
	for _, next := range course[1:] {
		if leg := size(next - here); leg > 0 && left > 0 {
			here, left = here+(next-here)*complex(min(left/leg, 1), 0), left-leg
		}
	}
	fix := &event.LocationFix{}
	fix.Lat, fix.Lon = degrees(real(here)+tl.random.NormFloat64()*noise, imag(here)+tl.random.NormFloat64()*noise)
	if accuracy, ok := tl.options["accuracy"]; ok {
		fix.AccuracyM = new(float64)
		tl.scan(accuracy, "%f", fix.AccuracyM)
	}
	if _, ok := tl.options["speed"]; ok {
		fix.SpeedMPS = &mps
	}
	tl.emit(at.Add(tl.duration("skew")), fix)
}

func size(z complex128) float64 { return math.Hypot(real(z), imag(z)) }

func degrees(east, north float64) (lat, lon float64) {
	return homeLat + north/metresPerDegree, homeLon + east/metresPerDegreeEast
}

var (
	timeInData     = regexp.MustCompile(`"T\+*\d\d:\d\d(:\d\d)?"`)
	positionInData = regexp.MustCompile(`"at": \[[^]]*]`)
)

func (tl *teller) expand(data string) json.RawMessage {
	data = timeInData.ReplaceAllStringFunc(data, func(s string) string {
		return `"` + Time(tl, s[2:len(s)-1]).Format(time.RFC3339) + `"`
	})
	return json.RawMessage(positionInData.ReplaceAllStringFunc(data, func(s string) string {
		var x, y float64
		tl.scan(s, `"at": [%f, %f]`, &x, &y)
		lat, lon := degrees(x, y)
		return fmt.Sprintf(`"lat": %f, "lon": %f`, lat, lon)
	}))
}

func (tl *teller) emit(at time.Time, p event.Payload) { tl.add(event.New("", "", at, p)) }

func (tl *teller) add(e event.Event) {
	n := len(tl.events) + 1
	e.ID, e.Source, e.Person = fmt.Sprintf("%06d", n), tl.source, tl.person
	if err := e.Validate(); err != nil {
		tl.Fatalf("%s: %v", e.Data, err)
	}
	tl.events = append(tl.events, e)
}
