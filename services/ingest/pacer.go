package ingest

import (
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/weftlog/weft/services/internal/problem"
)

const (
	// DefaultBackfillRate takes about half a core, from ingest to ClickHouse.
	DefaultBackfillRate = 15_000
	// A request of backfillEvents or more is backfill, and a smaller one is live.
	backfillEvents = 100
	// liveFor is how long a live request counts as a sign of more.
	liveFor = time.Second
	// maxHold is the longest that a request waits for its turn. A JetStream client waits 5 s.
	maxHold = 4 * time.Second
)

var errPaced = fmt.Errorf("%w: this household's backfill must leave room for others' live events; send these again shortly", problem.ErrOverloaded)

// pacer spreads out a household's backfill while another household is live. Unpaced, it would
// fill its partition's queues and take the processor, and live scenes would wait behind it.
type pacer struct {
	perEvent time.Duration
	behind   func(household string) bool

	mu sync.Mutex
	// live is the latest live requests of the last two households that sent any, newest first.
	live [2]struct {
		household string
		at        time.Time
	}
	next map[string]time.Time // When each household that is being paced may send again.
}

func newPacer(rate int, behind func(household string) bool) *pacer {
	return &pacer{perEvent: time.Second / time.Duration(rate), behind: behind, next: map[string]time.Time{}}
}

// book notes a request, and says whether it is to be paced. If so its turn is when it may go on,
// or zero if that is too far off.
func (p *pacer) book(household string, events int, now time.Time) (turn time.Time, paced bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if events < backfillEvents {
		if p.live[0].household != household {
			p.live[1] = p.live[0]
		}
		p.live[0].household, p.live[0].at = household, now
		return turn, false
	}
	other := p.live[0]
	if other.household == household {
		other = p.live[1]
	}
	if now.Sub(other.at) > liveFor {
		return turn, false
	}
	maps.DeleteFunc(p.next, func(_ string, next time.Time) bool { return next.Before(now) })
	if wait := max(p.next[household].Sub(now), 0); wait <= maxHold {
		turn = now.Add(wait)
		p.next[household] = turn.Add(time.Duration(events) * p.perEvent)
	}
	return turn, true
}

// await waits for a request's turn, and for its household to catch up. It reports false if that
// takes more than maxHold.
func (p *pacer) await(household string, turn time.Time) bool {
	const poll = 50 * time.Millisecond
	deadline := time.Now().Add(maxHold)
	time.Sleep(time.Until(turn))
	for p.behind != nil && p.behind(household) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(poll)
	}
	return !turn.IsZero()
}
