package feedback

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/problem"
)

// maxListed is how many of the places that share a name a refusal lists.
const maxListed = 8

// NamePlace records a place's name, or takes it back.
func (a Author) NamePlace(ctx context.Context, body client.PlaceName) (client.Written, error) {
	name := text.Clip(body.Name, math.MaxInt32)
	switch {
	case body.Clear && body.Name != "", !body.Clear && name == "":
		return client.Written{}, problem.Invalid("name: give either a name, or clear")
	case utf8.RuneCountInString(name) > graph.MaxNameRunes:
		return client.Written{}, problem.Invalid("name: is over %d characters", graph.MaxNameRunes)
	case graph.MeansHome(name):
		return client.Written{}, problem.Invalid("name: an owner says where home is with weft household --home, or POST settings")
	}
	places, err := a.places(ctx)
	if err != nil {
		return client.Written{}, err
	}
	at, err := places.find("place", body.Place)
	if err != nil {
		return client.Written{}, err
	}
	if at.isZone() && at.place.StatedHome {
		return client.Written{}, problem.Conflict("place: that was set as the household's home, and keeps its name")
	}
	if at.isZone() {
		return client.Written{}, problem.Conflict("place: that is in the zone %q, which keeps its name; rename it on the device that has it", at.place.Name)
	}
	return a.write(ctx, body.Writing, &event.PlaceNamed{Lat: at.Lat, Lon: at.Lon, Place: name})
}

// MergePlaces records that one place is a part of another.
func (a Author) MergePlaces(ctx context.Context, body client.PlaceMerge) (client.Written, error) {
	places, err := a.places(ctx)
	if err != nil {
		return client.Written{}, err
	}
	part, err := places.find("place", body.Place)
	if err != nil {
		return client.Written{}, err
	}
	whole, err := places.find("into", body.Into)
	switch {
	case err != nil:
		return client.Written{}, err
	case whole.place == nil:
		return client.Written{}, problem.NotFound("into: there is no place at those coordinates; name it first")
	case part.place != nil && part.place.ID == whole.place.ID:
		return client.Written{}, problem.Conflict("those are one place already")
	case whole.place.StatedHome:
		return client.Written{}, problem.Conflict("into: a home is one circle; an owner can widen it with weft household --home PLACE --radius METRES")
	case part.isZone():
		return client.Written{}, problem.Conflict("place: that is in the zone %q; places can be merged into a zone, but it cannot be merged", part.place.Name)
	}
	return a.write(ctx, body.Writing, &event.PlaceNamed{Lat: part.Lat, Lon: part.Lon, Into: &whole.Point})
}

// places is the places that an author can see, and those that the household can.
type places struct{ own, shared *graph.Graph }

func (a Author) places(ctx context.Context) (places, error) {
	v := a.writer.Reviewer.begin(ctx, Request{Household: a.household, Viewer: a.viewer})
	own, shared, err := viewCheck{v, a.viewer}.bothGraphs()
	return places{own, shared}, cmp.Or(v.checkWhole(), err)
}

// located is a place, and the point by which an event refers to it.
type located struct {
	event.Point
	place *graph.Place // Nil if no place covers the point.
}

// isZone is false for a part that was merged into a zone.
func (l located) isZone() bool {
	return l.place != nil && l.place.NamedBy == graph.ByZone && l.Point == centreOf(l.place.Entity)
}

// find reads an id, a name or coordinates. The point is the centre of the place, so that naming it moves
// nothing. It is the household's centre if there is one, which gives no private stay away.
func (p places) find(field, asked string) (located, error) {
	at, err := pointOf(p.own, field, asked)
	if err != nil {
		return located{}, err
	}
	place, circle := p.own.PlaceAt(at)
	if place == nil {
		return located{Point: at}, nil
	}
	found := located{centreOf(circle), place}
	if _, shared := p.shared.PlaceAt(found.Point); shared != nil && !found.isZone() {
		if _, same := p.own.PlaceAt(centreOf(shared)); same == circle {
			found.Point = centreOf(shared)
		}
	}
	return found, nil
}

// pointOf reads coordinates, or finds the centre of the place with an id or a name.
func pointOf(g *graph.Graph, field, asked string) (event.Point, error) {
	asked = strings.TrimSpace(asked)
	if asked == "" {
		return event.Point{}, problem.Invalid("%s: give a place's id or name, or coordinates as LAT,LON", field)
	}
	if at, ok := parsePoint(asked); ok {
		if !(math.Abs(at.Lat) <= 90 && math.Abs(at.Lon) <= 180) || at == (event.Point{}) {
			return at, problem.Invalid("%s: a latitude is from -90 to 90 and a longitude from -180 to 180; 0,0 stands for no position", field)
		}
		return at, nil
	}

	found := g.FindPlaces(asked)
	asked = text.Clip(asked, graph.MaxNameRunes)
	switch {
	case len(found) == 0:
		return event.Point{}, problem.NotFound("%s: no place has the id or name %q; weft place lists them, and LAT,LON gives a new one", field, asked)
	case len(found) > 1:
		var ids []string
		for _, e := range found[:min(len(found), maxListed)] {
			ids = append(ids, e.ID)
		}
		return event.Point{}, problem.Conflict("%s: %d places are called %q, so give one's id, such as %s", field, len(found), asked, strings.Join(ids, ", "))
	case found[0].RadiusM == 0:
		return event.Point{}, problem.Conflict("%s: nothing says where %q is, so give its coordinates as LAT,LON", field, asked)
	}
	return centreOf(found[0]), nil
}

func parsePoint(s string) (event.Point, bool) {
	first, second, _ := strings.Cut(s, ",")
	lat, latErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
	lon, lonErr := strconv.ParseFloat(strings.TrimSpace(second), 64)
	return event.Point{Lat: lat, Lon: lon}, latErr == nil && lonErr == nil
}
