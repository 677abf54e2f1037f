package feed

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/weftlog/weft/pkg/event"
)

func randomPlace(rng *rand.Rand, alerts int) place {
	position := func() event.Position { return event.Position(rng.Uint64()) }
	p := place{progress{rng.Uint32(), position(), position(), position(), rng.Int64(), rng.Int64(), rng.Uint32()}, []form{}, []uint16{}, []heldAlert{}}
	for range rng.IntN(2 * maxRecent) {
		p = p.withRecent(formOf(rng.Uint64(), rng.Uint64())).withOpen(rng.IntN(5), rng.IntN(2) == 0)
	}
	for range alerts {
		p = p.withAlert(heldAlert{fmt.Sprintf("left_behind-%020x", rng.Uint64()), rng.Uint32()})
	}
	return p
}

func TestACursorSaysItsPlaceAndNoPartOfOneDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 100 {
		p := randomPlace(rng, i%4)
		cursor := p.cursor()
		if parsed, err := cursor.parse(); err != nil || !reflect.DeepEqual(parsed, p) {
			t.Fatalf("%+v became %+v: %v", p, parsed, err)
		}
		for end := 1; end < len(cursor); end++ {
			if cursor[:end].Validate() == nil {
				t.Fatalf("%d bytes of %s were taken for a cursor", end, cursor)
			}
		}
	}
}

func TestACursorFitsAHeader(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	if cursor := randomPlace(rng, maxCursorAlerts).cursor(); cursor == Lost || len(cursor) > 6000 {
		t.Errorf("the longest cursor is %.20s, of %d bytes", cursor, len(cursor))
	}
	if cursor := randomPlace(rng, maxCursorAlerts+1).cursor(); cursor != Lost {
		t.Errorf("too many alerts gave a cursor of %d bytes", len(cursor))
	}
}

func TestOnlyAnUpdateLeavesNoDoubtThatAnAlertIsHeld(t *testing.T) {
	held := hold(event.Alert{ID: "late-1", Summary: "Mei will be late."})
	for eventType, want := range map[string]heldAlert{
		"alert.updated": held.withFormLost(), "alert.raised": {held.id, doubted}, "alert.cleared": {held.id, doubted}, "fact.updated": held,
	} {
		m := Message{Type: eventType, JSON: []byte(`{"data":{"id":"late-1"}}`)}
		p, err := place{}.withAlert(held).cursor().Doubting(m.Doubt()).parse()
		if err != nil || !reflect.DeepEqual(p.alerts, []heldAlert{want}) {
			t.Errorf("after %s it holds %v: %v", eventType, p.alerts, err)
		}
	}
}
