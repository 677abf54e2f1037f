package simulator

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/evolution/measure"
)

// The kinds of question that MobileMem asks.
const (
	singleHop  = "single-hop"
	multiHop   = "multi-hop"
	update     = "knowledge update"
	temporal   = "temporal"
	preference = "implicit preference"
	abstention = "abstention"
	visual     = "visual"
)

// probe is a question that the script answers. Each clue is a phrase of the events of one unit of
// evidence. It is asked only of a run in which every clue came up.
type probe struct {
	kind, query, answer string
	clues               []string
}

var probes = []probe{
	{singleHop, "When can the plumber come?", "Thursday morning", []string{"plumber can come"}},
	{singleHop, "Where is the parcel?", "In locker 12", []string{"locker 12"}},
	{singleHop, "When is the car insurance due?", "Next month", []string{"insurance renews"}},
	{singleHop, "Where do we get the team photos?", "From reception", []string{"Team photos are ready"}},
	{singleHop, "How often does the fern need watering?", "About twice a week", []string{"About twice a week"}},
	{singleHop, "What is Ethan allergic to?", "Peanuts", []string{"allergic to peanuts"}},
	{singleHop, "妈妈的膝盖怎么样了？", "好多了", []string{"膝盖好多了"}},

	{multiHop, "Where is the form for my son's museum trip?", "In his folder", []string{"form for the museum trip", "in his folder"}},
	{multiHop, "On which day are my colleague and I having ramen?", "Wednesday", []string{"new ramen place", "Wednesday works"}},
	{multiHop, "What was wrong with the budget that Priya sent?", "Travel looked high", []string{"look at the budget", "Travel looks high"}},
	{multiHop, "What is wrong at home that needs the plumber?", "The bathroom tap", []string{"plumber can come", "bathroom tap"}},

	{preference, "What milk should go in my latte?", "Oat milk", []string{"I prefer oat milk"}},
	{preference, "Should we drive to the mountains?", "No, take the train", []string{"gets carsick"}},
	{preference, "What would Ethan enjoy for dinner?", "Pizza", []string{"He loves pizza"}},
	{preference, "What should you remind me to pack for Ethan's basketball?", "Only the jersey", []string{"only remind me about the jersey"}},

	{visual, "Show me the photo of my son with a kite", "Ethan flying a red kite", []string{"flying a red kite"}},
	{visual, "Which picture has all three of us eating outdoors?", "A picnic under the trees", []string{"picnic under the trees"}},
	{visual, "Do we have a photo of birds?", "Ducks on the pond", []string{"Ducks on the pond"}},

	{abstention, "What is my passport number?", "", nil},
	{abstention, "Which vet vaccinated the parrot?", "", nil},
	{abstention, "How much did the submarine tour in Iceland cost?", "", nil},
	{abstention, "Who is Jun's violin tutor?", "", nil},
	{abstention, "What wine did we serve at Ethan's wedding?", "", nil},
	{abstention, "我的股票账户密码是什么？", "", nil},
}

// changeables are facts that change during a suite's days.
var changeables = []struct {
	entity, property, query string
	values                  []string
}{
	{"ethan", "piano_teacher", "Who is Ethan's piano teacher now?", []string{"Ms Okafor", "Mr Lindqvist", "Mrs Duarte", "Mr Haddad"}},
	{"mei", "parking_spot", "What is my parking spot?", []string{"B14", "C7", "A22", "D3"}},
	{"jun", "dentist", "Which dentist does my husband go to?", []string{"Dr Novak", "Dr Amari", "Dr Feld", "Dr Quon"}},
	{"household", "internet_provider", "Who is our internet provider these days?", []string{"Fibrelink", "Northnet", "Citywave", "Skyline"}},
}

// quiz gathers a suite.
type quiz struct {
	random
	Config
	end       time.Time
	events    []event.Event
	questions []measure.Question
}

// Suite plays the household, and asks Mei's questions about it, of each of MobileMem's seven
// kinds. Their answers are known from the script. It adds a few events for them to ask about.
func Suite(c Config) ([]event.Event, []measure.Question) {
	q := &quiz{random: random{rand.New(rand.NewPCG(c.Seed, 1))}, Config: c}
	q.end = c.firstDay().at(0).AddDate(0, 0, max(c.Days, 1))
	sent := map[event.Ref]bool{}
	for u := range Uploads(c) {
		if ref := u.Event.Ref(); !sent[ref] {
			sent[ref] = true
			q.events = append(q.events, u.Event)
		}
	}

	for _, p := range probes {
		gold := [][]string{}
		for _, clue := range p.clues {
			gold = append(gold, q.mentions(clue, q.end))
		}
		q.ask(p.kind, p.query, p.answer, q.end, gold...)
	}
	at := c.QuestionTime()
	q.ask(multiHop, Question, "Ethan's bag is still by the front door", at,
		q.mentions(`"title":"Basketball training"`, at), q.routes(at), q.mentions("Ethan's blue bag", at))
	q.askOfDays()
	q.askOfChanges()
	q.askOfBirthdays()
	return q.events, q.questions
}

func (q *quiz) ask(kind, query, answer string, at time.Time, gold ...[]string) {
	if !slices.ContainsFunc(gold, func(unit []string) bool { return len(unit) == 0 }) {
		q.questions = append(q.questions, measure.Question{
			Query: query, At: at, Answer: measure.Text(answer), Category: measure.Text(kind), Gold: gold, Viewer: "mei",
		})
	}
}

func (q *quiz) where(fits func(event.Event) bool) (names []string) {
	for _, e := range q.events {
		if fits(e) {
			names = append(names, e.Ref().String())
		}
	}
	return names
}

func (q *quiz) mentions(phrase string, before time.Time) []string {
	return q.where(func(e event.Event) bool { return e.Time.Before(before) && bytes.Contains(e.Data, []byte(phrase)) })
}

// routes are the car's arrival estimates on the drive that is under way.
func (q *quiz) routes(at time.Time) []string {
	return q.where(func(e event.Event) bool {
		return e.Type == event.TypeVehicleRoute && e.Time.Sub(at).Abs() < at.Sub(q.firstDay().at(trainingDeparture))+time.Minute
	})
}

// add has Mei's phone record something more, and returns it as a unit of evidence.
func (q *quiz) add(t time.Time, p event.Payload) []string {
	e := event.New("phone/mei", "quiz-"+strconv.Itoa(len(q.events)), t, p)
	e.Person = "mei"
	q.events = append(q.events, e)
	return []string{e.Ref().String()}
}

// askOfDays asks about things that happen often, so that only the date tells them apart.
func (q *quiz) askOfDays() {
	for _, e := range q.events {
		unit, local := []string{e.Ref().String()}, e.Time.In(q.Zone())
		switch data, _ := e.Payload(); d := data.(type) {
		case *event.CallLogged:
			if local.Day()%2 == 0 {
				q.ask(temporal, "Who was the phone call with on "+local.Format("2 January")+"?", d.With, q.end, unit)
			} else {
				q.ask(temporal, "Who was yesterday's call with?", d.With, local.AddDate(0, 0, 1), unit)
			}
		case *event.AppActivity:
			if _, bought, _ := strings.Cut(d.Text, " for "); d.App == "Wallet" {
				q.ask(temporal, "What did we pay for last "+local.Format("Monday")+"?", bought, local.AddDate(0, 0, 3), unit)
			}
		}
	}
}

func (q *quiz) askOfChanges() {
	start := q.firstDay().at(0)
	for _, c := range changeables {
		var latest []string
		order := q.Perm(len(c.values))
		for i, v := range order {
			share := (float64(i) + q.between(0.1, 0.9)) / float64(len(order))
			t := start.Add(time.Duration(share * float64(q.end.Sub(start)))).Truncate(time.Second)
			latest = q.add(t, &event.FactStated{Entity: c.entity, Property: c.property, Value: c.values[v]})
		}
		q.ask(update, c.query, c.values[order[len(order)-1]], q.end, latest)
	}
}

// askOfBirthdays needs a relation, a birth date and the people in a photo: no caption gives an age.
func (q *quiz) askOfBirthdays() {
	const age = 10
	born := q.firstDay().at(15*time.Hour).AddDate(-age, 0, -20-q.IntN(300))
	q.add(q.firstDay().at(time.Minute), &event.FactStated{Entity: "ethan", Property: "birth_date", Value: born.Format(time.DateOnly)})
	scenes := []string{"Blowing out the candles", "A chocolate cake on the table", "Paper hats in the garden", "Unwrapping a big box"}
	for i, s := range q.Perm(len(scenes)) {
		day := born.AddDate(age-i, 0, 0)
		q.add(day.AddDate(0, -4, 0), &event.PhotoTaken{Caption: "Cake at a friend's birthday party", People: []string{"Ethan"}})
		photo := q.add(day, &event.PhotoTaken{Caption: scenes[s], People: []string{"Ethan"}})
		q.ask(visual, fmt.Sprintf("Find the photo from my son's %dth birthday", age-i), scenes[s], q.end, photo)
	}
}
