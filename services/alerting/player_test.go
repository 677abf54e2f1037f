package alerting

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/alert"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/testkit/alerttest"
	"github.com/weftlog/weft/services/internal/testkit/livetest"
	"github.com/weftlog/weft/services/internal/topics"
)

// player watches a household as the service does, by a simulated clock: it reads only when a read is due.
type player struct {
	*livetest.Player
	stores   alerttest.Household
	watched  *household
	messages []message
	reads    int
}

func newPlayer(t *testing.T) *player {
	p := &player{Player: livetest.New(t), watched: newHousehold("home")}
	p.OnStep = func(e *model.Evidence, _ []memory.Change) {
		p.stores.Add(e)
		p.watched.observe(&topics.Update{Evidence: []*model.Evidence{e}}, p.Now)
	}
	p.OnSecond = p.readIfDue
	return p
}

func (p *player) frame() *present.Frame {
	return p.stores.Frame(p.Now, slices.Collect(maps.Values(p.Scenes)), p.Engine.Gazetteers()[""])
}

func (p *player) readIfDue() {
	if !p.watched.isDue(p.Now) {
		return
	}
	p.reads++
	t := p.watched.begin(p.Now)
	found := result{outlooks: map[string]*alert.Outlook{"": p.stores.Outlook(p.frame())}}
	p.messages = append(p.messages, p.watched.take(found, p.Now)...)
	p.watched.end(t, false, p.Now)
}

// spell is one alert, from its raising to its clearing.
type spell struct {
	raised  message
	forms   []message
	cleared time.Time
}

// spells takes an alert that is cleared on one subject, while it stays on another, to go on.
func (p *player) spells() (all []*spell) {
	open, subjects := map[string]*spell{}, map[string]int{}
	for _, m := range p.messages {
		id := m.alert.ID
		switch m.action {
		case raised:
			subjects[id] += len(m.subjects)
			if s := open[id]; s == nil || !s.cleared.IsZero() && !s.cleared.Equal(m.at) {
				open[id] = &spell{raised: m}
				all = append(all, open[id])
			}
			open[id].cleared = time.Time{}
		case cleared:
			subjects[id] -= len(m.subjects)
			if subjects[id] == 0 {
				open[id].cleared = m.at
			}
			continue
		}
		open[id].forms = append(open[id].forms, m)
	}
	return all
}
