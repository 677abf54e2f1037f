package tune

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// schemaPath is the field that holds the property schema.
const schemaPath = "graph.properties"

// movesOf lists the ways in which a field can be mutated.
func movesOf(f strategy.Field) []govern.Move {
	switch {
	case f.Type == "boolean" || len(f.Choices) > 1 || f.Path == schemaPath:
		return []govern.Move{{Path: f.Path}}
	case (f.Type == "number" || f.Type == "integer") && f.Min != nil && *f.Min < *f.Max:
		return []govern.Move{{Path: f.Path, Direction: 1}, {Path: f.Path, Direction: -1}}
	}
	return nil
}

// mutate returns a new value for a field, which may be the old one if the move has no room.
func (s *search) mutate(f strategy.Field, direction int) any {
	switch old, _ := s.current.Get(f.Path); v := old.(type) {
	case bool:
		return !v
	case string:
		return pick(s.Rand, slices.DeleteFunc(slices.Clone(f.Choices), func(choice string) bool { return choice == v }))
	case int:
		return int(min(max(math.Round(step(f, float64(v), direction, s.Rand)+float64(direction)/2), *f.Min), *f.Max))
	case float64:
		return step(f, v, direction, s.Rand)
	}
	return s.mutateSchema()
}

// step moves a number by a share of its range. Small and large steps are about as likely as each
// other, because it is not known how far off the value is.
func step(f strategy.Field, from float64, direction int, rng *rand.Rand) float64 {
	const shortest, longest, wide = 0.02, 0.5, 20
	low, high := *f.Min, *f.Max
	share := float64(direction) * shortest * math.Pow(longest/shortest, rng.Float64())
	to := from + share*(high-low)
	if low > 0 && high/low >= wide {
		to = from * math.Pow(high/low, share)
	}
	// Three digits are as many as any labels can tell apart, and a person can read them.
	to, _ = strconv.ParseFloat(strconv.FormatFloat(math.Round(to*1000)/1000, 'g', 3, 64), 64)
	return min(max(to, low), high)
}

// mutateSchema changes one property, mostly one that a miss depends on: it turns over whether values
// coexist, joins another property to its timeline, drops its declaration, or crosses over to that
// of an earlier strategy.
func (s *search) mutateSchema() map[string]strategy.Property {
	schema := maps.Clone(s.current.Graph.Properties)
	if schema == nil {
		schema = map[string]strategy.Property{}
	}
	known := slices.Sorted(maps.Keys(s.seen.Properties))
	names := slices.Concat(known, slices.Sorted(maps.Keys(schema)))
	if len(s.suspects) > 0 && s.Rand.IntN(4) > 0 {
		names = s.suspects
	}
	if len(names) == 0 {
		return schema
	}
	name := pick(s.Rand, names)
	property, declared := schema[name]
	if !declared {
		property = s.seen.Properties[name]
	}
	kin := slices.DeleteFunc(known, func(other string) bool { return other == name || !shareWord(name, other) })
	parents := slices.DeleteFunc(slices.Clone(s.Earlier), func(earlier strategy.Strategy) bool {
		_, has := earlier.Graph.Properties[name]
		return !has
	})

	switch way := s.Rand.IntN(4); {
	case way == 0 && declared:
		delete(schema, name)
		return schema
	case way == 1 && len(kin) > 0:
		other := pick(s.Rand, kin)
		property.Synonyms = slices.Concat(property.Synonyms, []string{other}, schema[other].Synonyms)
		delete(schema, other)
	case way == 2 && len(parents) > 0:
		property = pick(s.Rand, parents).Graph.Properties[name]
	default:
		property.Many = !property.Many
	}
	schema[name] = property
	return schema
}

func shareWord(a, b string) bool {
	words := strings.Split(b, "_")
	return slices.ContainsFunc(strings.Split(a, "_"), func(word string) bool { return slices.Contains(words, word) })
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }
