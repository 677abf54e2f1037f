package querylang_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/querylang"
	"github.com/weftlog/weft/services/internal/testkit"
)

func TestFieldsAreThoseOfAQuery(t *testing.T) {
	types := map[reflect.Type]querylang.Type{
		reflect.TypeFor[string](): querylang.String, reflect.TypeFor[bool](): querylang.Boolean, reflect.TypeFor[int](): querylang.Integer,
		reflect.TypeFor[*float64](): querylang.Number, reflect.TypeFor[[]string](): querylang.Array, reflect.TypeFor[*event.Query](): querylang.Object,
	}
	declared := reflect.VisibleFields(reflect.TypeFor[event.Query]())
	for _, d := range declared {
		key, _, _ := strings.Cut(d.Tag.Get("json"), ",")
		if f, known := querylang.FieldOf(key); !known || f.Type != types[d.Type] {
			t.Errorf("Fields must have %s, of type %s", key, types[d.Type])
		}
	}
	if len(querylang.Fields) != len(declared) {
		t.Errorf("there are %d Fields, but a query has %d", len(querylang.Fields), len(declared))
	}
}

func TestDecode(t *testing.T) {
	for raw, want := range map[string]string{
		`{"of": "calls",`:                         "the query is not JSON: unexpected end of JSON input, at byte 15",
		`["calls"]`:                               "the query must be a JSON object",
		`{"Of": "calls"}`:                         `"Of": is not a field`,
		`{"op": ["sum",` + "\n" + `"mean"]}`:      `op: must be a string (count, sum, mean, least, most, first, last, list, any), not ["sum", "mean"]`,
		`{"limit": 2.5}`:                          "limit: must be a whole number",
		`{"above": 1e999}`:                        "above: must be a number",
		`{"after": "2026-07-10"}`:                 "after: must be a query",
		`{"after": {"before": {"sure": "yes"}}}`:  "after.before.sure: must be true or false",
		`{"after": {"viewer": "mei"}}`:            `after."viewer": is not a field`,
		`{"` + strings.Repeat("x", 999) + `": 1}`: `"` + strings.Repeat("x", 60) + `": is not a field`,
	} {
		if err := querylang.Decode([]byte(raw), new(event.Query), "viewer"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %s", raw, err, want)
		}
	}

	var q event.Query
	testkit.Check(t, querylang.Decode([]byte(`{"of": "calls", "above": 0, "below": null, "after": null, "viewer": "mei"}`), &q, "viewer"))
	if want := (event.Query{Of: "calls", Above: new(0.0)}); !reflect.DeepEqual(q, want) {
		t.Errorf("got %+v", q)
	}
}

func TestTheGuidesExamplesFitTheSchemas(t *testing.T) {
	loose, strict := testkit.Must(querylang.Schema().Resolve(nil)), querylang.StrictSchema()
	examples := slices.DeleteFunc(strings.Split(querylang.Guide, "\n"), func(line string) bool { return !strings.Contains(line, "? {") })
	if len(examples) == 0 {
		t.Fatal("there are no examples")
	}
	for _, example := range examples {
		var q map[string]any
		_, raw, _ := strings.Cut(example, "? ")
		testkit.Check(t, json.Unmarshal([]byte(raw), &q))
		testkit.Check(t, loose.Validate(q))
		addNulls(q, strict)
		testkit.Check(t, testkit.Must(querylang.StrictSchema().Resolve(nil)).Validate(q))
		testkit.Check(t, querylang.Decode(testkit.Must(json.Marshal(q)), new(event.Query)))
	}
}

// addNulls writes a query as a strict server would.
func addNulls(q map[string]any, schema *jsonschema.Schema) {
	for _, key := range schema.Required {
		if nested, ok := q[key].(map[string]any); ok {
			addNulls(nested, schema.Properties[key].AnyOf[1])
		} else if q[key] == nil {
			q[key] = nil
		}
	}
}

func TestSayState(t *testing.T) {
	for want, s := range map[string]event.State{
		"8.100001 celsius":        {Value: 8.100000716745853, Unit: "celsius"},
		"123456789 Wh":            {Value: 123456789.4, Unit: "Wh"},
		"0.00000012":              {Value: 1.2e-7},
		"unavailable":             {Unit: "kPa"},
		"false":                   {Value: false},
		"Home (1.00000, 2.00000)": {Entity: event.CarLocation, Value: map[string]any{"name": "Home", "lat": 1.0, "lon": 2.0}},
	} {
		if got := querylang.SayState(s); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
