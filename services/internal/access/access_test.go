package access_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/problem"
)

func TestTokensAreChecked(t *testing.T) {
	s := embedded(t)
	s.create(t, car)
	for want, token := range map[string]access.Token{
		"exists":                car,
		"another name":          {Name: "owner", Role: access.Owner},
		"name must":             {Name: "a.>", Role: access.Owner},
		"role must":             {Name: "x", Role: "admin"},
		"household must":        {Name: "x", Role: access.Assistant, Household: "*"},
		"person must":           {Name: "x", Role: access.Assistant, Household: "a", Person: ">"},
		"needs sources":         {Name: "x", Role: access.Gateway, Household: "a"},
		"must be FAMILY/DEVICE": {Name: "x", Role: access.Gateway, Household: "a", Sources: []string{"*"}},
		"start with assistant/": {Name: "x", Role: access.Assistant, Household: "a", Sources: []string{"phone/mei"}},
		"every household":       {Name: "x", Role: access.Analyst, Household: "a"},
	} {
		if _, _, err := s.tokens.Create(t.Context(), token); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if err := s.tokens.Revoke(t.Context(), "x"); !errors.Is(err, access.ErrNotFound) {
		t.Error(err)
	}
}

func TestWhatEachTokenMayPublish(t *testing.T) {
	s := embedded(t)
	phone := access.Token{Name: "phone", Role: access.Gateway, Household: "a", Person: "mei", Sources: []string{"phone/mei"}}
	senders := map[string]access.Sender{}
	for _, token := range []access.Token{car, phone, mei, hub} {
		senders[token.Name] = s.tokens.Authenticate(s.create(t, token)).Sender()
	}
	for _, c := range []struct {
		token   string
		event   event.Event
		refused string
	}{
		{"car", event.Event{Source: "car/ev", Person: "wei"}, ""},
		{"car", event.Event{Source: "phone/mei"}, "source"},
		{"car", event.Event{Source: "car/ev", Type: "memory.feedback"}, "type"},
		{"phone", event.Event{Source: "phone/mei", Person: "mei", Visibility: event.Private}, ""},
		{"phone", event.Event{Source: "phone/mei2"}, "source"},
		{"phone", event.Event{Source: "phone/mei", Person: "wei"}, "person"},
		{"mei", event.Event{Source: "assistant/mei", Type: "memory.feedback", Person: "mei", Visibility: event.Private}, ""},
		{"mei", event.Event{Source: "assistant/mei", Person: "wei"}, ""},
		{"mei", event.Event{Source: "assistant/mei", Person: "wei", Visibility: event.Private}, "person"},
		{"mei", event.Event{Source: "assistant/hub"}, "source"},
		{"mei", event.Event{Source: "assistant/mei", Type: event.TypeStrategyChosen}, "type"},
		{"hub", event.Event{Source: "assistant/hub", Person: "mei", Visibility: event.Private}, "person"},
	} {
		refused := ""
		if field, ok := errors.AsType[*event.FieldError](senders[c.token].Check(&c.event)); ok {
			refused = field.Field
		}
		if refused != c.refused {
			t.Errorf("%s publishing %+v: refused for %q, want %q", c.token, c.event, refused, c.refused)
		}
	}
}

func TestRatesArePerToken(t *testing.T) {
	s := embedded(t)
	slow := car
	slow.Name, slow.EventsPerSecond, slow.RequestsPerSecond = "slow", 1, 1
	limited, other := s.tokens.Authenticate(s.create(t, slow)), s.tokens.Authenticate(s.create(t, car))

	check(t, limited.Sender().Admit(event.MaxBatchEvents))
	if err := limited.Sender().Admit(event.MaxBatchEvents); !errors.Is(err, problem.ErrOverloaded) {
		t.Errorf("a second batch: %v", err)
	}
	var err error
	for n := 0; n < 1000 && err == nil; n++ {
		err = limited.Admit()
	}
	if !errors.Is(err, problem.ErrOverloaded) {
		t.Errorf("requests: %v", err)
	}
	check(t, errors.Join(other.Admit(), other.Sender().Admit(event.MaxBatchEvents)))
}
