package event

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

type object = map[string]any

// oddValues lie on both sides of the rules' edges.
var oddValues = []any{
	nil, true, false, "true", "yes", "", "x.", "x.mine", "mei", "Mei", "-a", "a\n", "名字", strings.Repeat("a", 65),
	strings.Repeat("é", MaxIDLength), strings.Repeat("a", MaxIDLength+1), "private", "household", "2", "-2", "1.0",
	"car/a", "boat/a", "car/", "car/a/b", "walk", "enter", "missed", "steps", "heart_rate", "sleep_stage", "bpm", "count",
	"2026-07-10T19:00:00Z", "2026-07-10t19:00:00.123456789012z", "2026-07-10T19:00:00", "2026-07-10 19:00:00Z",
	"2026-07-10T19:00:00,5Z", "2026-07-10T24:00:00Z", "2026-12-31T23:59:60Z", "2027-02-29T00:00:00Z",
	"2028-02-29T00:00:00-14:00", "2028-02-29T00:00:00+14:01", "2028-02-29T00:00:00+05:60", "1899-12-31T00:00:00Z",
	"2261-12-31T23:59:59Z", "2262-01-01T00:00:00Z", "2026-07-11", "2026-13-01", "1899-01-01", "Europe/Paris",
	"FREQ=DAILY", "FREQ=OFTEN", "application/json", "application/ld+json; charset=utf-8", "text/plain",
	0, 1, -1, 0.5, 1.5, 90, 90.01, -180, -180.5, 360, 361, -200, 1e7, 1e30,
	[]any{}, []any{"a"}, []any{1}, []any{nil}, []any{"2026-07-11"}, []any{object{"caption": 1}}, []any{object{}},
	object{}, object{"confidence": 2},
}

// beyondSchemas are the refusals that JSON Schema cannot express.
var beyondSchemas = []string{"is before", "IANA time zone"}

func TestValidatorAndSchemasAgree(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("../../schemas/events/event.json")
	if err != nil {
		t.Fatal(err)
	}
	samples, rng := examples(t), rand.New(rand.NewPCG(1, 2))
	verdicts := map[bool]int{}
	for _, name := range typeNames {
		for round := range 400 {
			raw := samples[name]
			for range min(round, 1+round%2) {
				raw = mutate(t, rng, raw)
			}
			doc, _ := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
			schemaErr := schema.Validate(doc)
			_, err := Parse(raw)
			verdicts[err == nil]++
			if err != nil && slices.ContainsFunc(beyondSchemas, func(s string) bool { return strings.Contains(err.Error(), s) }) {
				continue
			}
			if (err == nil) != (schemaErr == nil) || round == 0 && err != nil {
				t.Fatalf("%s\nvalidator: %v\nschema: %v", raw, err, schemaErr)
			}
		}
	}
	if verdicts[true] < 1000 || verdicts[false] < 1000 {
		t.Errorf("the mutations are one-sided: %v", verdicts)
	}
}

// mutate drops or replaces one attribute or one field of the data.
func mutate(t *testing.T, rng *rand.Rand, raw []byte) []byte {
	var doc object
	if err := json.Unmarshal(raw, &doc); err != nil {
		t.Fatal(err)
	}
	target, keys := doc, []string{"specversion", "id", "source", "type", "time", "person", "visibility",
		"item", "revision", "deleted", "data", "datacontenttype", "subject"}
	if data, ok := doc["data"].(object); ok && rng.IntN(3) > 0 {
		target, keys = data, append(slices.Sorted(maps.Keys(data)), "confidence", "extra")
	}
	switch key := keys[rng.IntN(len(keys))]; rng.IntN(12) {
	case 0, 1:
		delete(target, key)
	case 2:
		doc["item"], doc["deleted"] = "i", true
	default:
		target[key] = oddValues[rng.IntN(len(oddValues))]
	}
	raw, err := json.Marshal(doc)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}
