package store_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/model"
)

func TestViewsReadRegisteredFieldsAsTheRulesDo(t *testing.T) {
	v, start, rng := openViews(t), at("2026-07-10T08:00:00+02:00"), rand.New(rand.NewPCG(1, 1))
	register := func(minute int, r event.Registration) event.Event {
		r.Schema = json.RawMessage("{}")
		return event.New("assistant/weft", fmt.Sprint(minute), start.Add(time.Duration(minute)*time.Minute), &r)
	}
	fields := []event.RegisteredField{
		{Field: "a", As: event.AsValue, Unit: "g"}, {Field: "b.0", As: event.AsState}, {Field: "状 态*", As: event.AsState}, {Field: "note", As: event.AsText},
	}
	events := []event.Event{
		register(2, event.Registration{Type: "x.plain", Fields: fields}), register(1, event.Registration{Type: "x.plain"}),
		register(3, event.Registration{Type: "x.things", Entity: "b.name", PerPerson: true, Fields: fields}),
		register(4, event.Registration{Type: "x.removed", Fields: fields}), register(5, event.Registration{Type: "x.removed", Removed: true}),
	}
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	odd := func() string {
		return pick(`1`, `2.50`, `-1e3`, `"1"`, `"on"`, `"\u006fn"`, `"a/\"b\""`, `""`, `true`, `false`, `null`, `[1]`, `{}`, `{"a": 1}`)
	}
	for n := range 400 {
		b := pick(fmt.Sprintf(`{"0": %s, "name": %s}`, odd(), odd()), odd())
		data := pick(fmt.Sprintf(`{"a": %s, "b": %s, "状 态*": %s}`, odd(), b, odd()), `{"b": `+b+`}`, `[1]`)
		e := event.Event{
			Source: "home/hub", ID: fmt.Sprint(n), Type: pick("x.plain", "x.things", "x.removed", "x.unknown"), Time: start.Add(time.Duration(n) * time.Second),
			Person: pick("", "mei"), Data: json.RawMessage(data), Item: pick("", "", "", "edited"),
		}
		if e.Person != "" && n%5 == 0 {
			e.Visibility = event.Private
		}
		events = append(events, e)
	}
	events = append(events, event.Event{Source: "home/hub", ID: "note", Type: "x.plain", Time: start, Data: json.RawMessage(`{"note": ["Fed", 1, " ", "twice"]}`)})
	v.archive("next-door", events[5:])
	current := v.archive("home", events)

	var readings []string
	latest, types := map[string]string{}, custom.TypesOf(current)
	for _, e := range current {
		for _, one := range types.Readings(e) {
			r := one.Data.(*model.CustomReading)
			_, numeric := r.Value.(float64)
			latest[r.Entity] = strings.Replace(fmt.Sprint(e.ID, " ", r.Entity, " ", r.Value, " ", numeric, " ", r.Unit), "<nil>", "-", 1)
			readings = append(readings, latest[r.Entity])
		}
	}
	var states []string
	for _, state := range latest {
		states = append(states, state)
	}
	if len(states) < 15 {
		t.Errorf("only %d series", len(states))
	}
	const columns = "id, entity, ifNull(value, '-'), toBool(value_number IS NOT NULL), unit"
	v.expect("custom_fields", v.rows(columns, "weft.custom_fields WHERE read_as != 'text'"), readings)
	v.expect("latest_states", v.rows(columns, "weft.latest_states"), states)
	v.expect("text", v.rows("id, ifNull(value, '-')", "weft.custom_fields WHERE read_as = 'text'"), []string{"note Fed\ntwice"})
	v.expect("custom_types", v.rows("household, type, entity, per_person", "weft.custom_types"), []string{"home x.plain  false", "home x.things b.name true"})
}
