package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// Settings describes the time zone and the homes of a viewer's memory.
func (s Snapshot) Settings(ctx context.Context, viewer string) (client.Settings, error) {
	view, err := s.sparseView(ctx, viewer)
	if err != nil {
		return client.Settings{}, err
	}
	g := view.Graph()
	reply := client.Settings{Timezone: view.Setting.Zone.String(), Homes: homesOf(view.Setting, g), Position: s.Position}

	switch {
	case slices.ContainsFunc(view.Evidence, func(e *model.Evidence) bool { return memory.StatedZone(e) != nil }):
		reply.TimezoneFrom = "stated"
	case view.Setting.HasZone():
		reply.TimezoneFrom = "home"
	default:
		reply.TimezoneFrom = "default"
		reply.LikelyTimezone = likelyZone(reply.Homes, g)
	}
	return reply, nil
}

// homesOf lists the stated homes, oldest first. Among them are those that nights spent elsewhere give: a home
// before the first that was set, or a move that nobody stated.
func homesOf(setting *settings.Household, g *graph.Graph) []client.Home {
	stated := statedHomes(setting)
	inferred := slices.DeleteFunc(inferredHomes(g), func(h client.Home) bool {
		return slices.ContainsFunc(stated, func(s client.Home) bool { return geo.Within(s.Lat, s.Lon, h.Lat, h.Lon, s.RadiusM+h.RadiusM) })
	})
	began := func(h client.Home) time.Time {
		if !h.Inferred && h.From.IsZero() {
			return time.Unix(0, setting.Homes[0].Since)
		}
		return h.From
	}
	homes := append(stated, inferred...)
	slices.SortStableFunc(homes, func(a, b client.Home) int { return began(a).Compare(began(b)) })
	return homes
}

// likelyZone is that of the latest home, or else of the most visited place.
func likelyZone(homes []client.Home, g *graph.Graph) string {
	var place event.Place
	if n := len(homes); n > 0 {
		place = event.Place{Lat: homes[n-1].Lat, Lon: homes[n-1].Lon}
	} else if places := listPlaces(g, ""); len(places) > 0 {
		place = event.Place{Lat: places[0].Lat, Lon: places[0].Lon}
	}
	if zone := settings.ZoneAt(place); zone != nil {
		return zone.String()
	}
	return ""
}

// statedHomes gives each move on the clock of the home that it led to.
func statedHomes(setting *settings.Household) []client.Home {
	homes := []client.Home{}
	for i, stated := range setting.Homes {
		home := client.Home{Lat: stated.Lat, Lon: stated.Lon, RadiusM: stated.RadiusM, Locality: towns.At(stated.Lat, stated.Lon)}
		if i > 0 {
			zone := cmp.Or(settings.ZoneAt(event.Place{Lat: home.Lat, Lon: home.Lon}), setting.Zone)
			home.From = model.Local(time.Unix(0, stated.From).UTC(), zone)
			homes[i-1].To = home.From
		}
		homes = append(homes, home)
	}
	return homes
}

// inferredHomes reads the graph's facts of home, and lists once what several people share.
func inferredHomes(g *graph.Graph) []client.Home {
	homes := []client.Home{}
	for _, fact := range g.Facts {
		place := g.Entity(fact.Object)
		if fact.Property != "home" || place == nil || place.RadiusM == 0 {
			continue
		}
		i := slices.IndexFunc(homes, func(h client.Home) bool { return h.Lat == place.Lat && h.Lon == place.Lon && h.To.Equal(fact.ValidTo) })
		if i < 0 {
			i = len(homes)
			homes = append(homes, client.Home{
				Lat: place.Lat, Lon: place.Lon, RadiusM: place.RadiusM, Locality: place.Locality,
				From: fact.ValidFrom, To: fact.ValidTo, Inferred: true,
			})
		}
		homes[i].People = slices.Compact(slices.Sorted(slices.Values(append(homes[i].People, fact.People...))))
	}
	return homes
}
