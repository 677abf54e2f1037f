package memory

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// Renderer is what turns a stored output into its public form: the names that places have by now,
// and the time, which says what is still open.
type Renderer struct {
	Gazetteer *graph.Gazetteer
	Now       time.Time
}

// Render returns the output as one of pkg/event's types, by value. Members may be nil.
func (r Renderer) Render(output Output, position event.Position, members []event.Ref) any {
	switch v := output.(type) {
	case *model.Scene:
		scene := r.Scene(v)
		scene.Position, scene.Members = position, members
		return scene
	case *model.Episode:
		episode := r.Episode(v)
		episode.Position, episode.Members = position, members
		return episode
	case *event.Day:
		day := *v
		day.Position = position
		return day
	case *event.Entity:
		entity := *v
		entity.Position = position
		return entity
	case *event.Fact:
		fact := *v
		fact.Position = position
		return fact
	}
	panic(fmt.Sprintf("memory: %T is not an output", output))
}

// Scene returns a scene's public form.
func (r Renderer) Scene(stored *model.Scene) event.Scene {
	scene := stored.Scene
	r.fill(&scene.Stretch, stored.Closes)
	return scene
}

// Episode returns an episode's public form.
func (r Renderer) Episode(stored *model.Episode) event.Episode {
	episode := stored.Episode
	r.fill(&episode.Stretch, stored.Closes)
	episode.Title = withNames(episode.Title, &episode.Stretch)
	return episode
}

func (r Renderer) fill(s *event.Stretch, closes time.Time) {
	s.Open = r.Now.Before(closes)
	s.Place.Name, s.Origin.Name = NamesIn(s, r.Gazetteer)
	s.Summary = withNames(s.Summary, s)
}

// NamesIn returns what a stretch's place and origin were called at the time. If the origin hands its name on to the
// place, as in a move of house, it goes by the one that it has afterwards.
func NamesIn(s *event.Stretch, g *graph.Gazetteer) (place, origin string) {
	place = cmp.Or(g.NameAt(s.Place, model.PlaceTime(s)), s.Place.Name)
	origin = cmp.Or(g.NameAt(s.Origin, s.Start), s.Origin.Name)
	if place != "" && strings.EqualFold(place, origin) {
		origin = cmp.Or(g.NameAt(s.Origin, s.End), s.Origin.Name)
	}
	return place, origin
}

func withNames(text string, s *event.Stretch) string { return towns.Fill(text, s.Place, s.Origin) }
