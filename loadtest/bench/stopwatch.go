package main

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
)

// coalesce is the least time that Weft leaves between two updates of one scene.
const coalesce = time.Second

// stopwatch notes when scene messages arrive, and later finds the publishes that caused them.
type stopwatch struct {
	mu       sync.Mutex
	arrivals []arrival
	last     map[scene]announcement
}

type scene struct{ household, id string }

type announcement struct {
	id     string
	sentAt time.Time
}

type arrival struct {
	cause cause
	at    time.Time
	// heldUntil is the end of the time in which Weft coalesces the scene's next update.
	heldUntil time.Time
}

// cause is a household's part of one log record, which is what a message's position names.
type cause struct {
	household string
	record    uint64
}

func newStopwatch() *stopwatch { return &stopwatch{last: map[scene]announcement{}} }

func (w *stopwatch) receive(m *nats.Msg) { w.note(m.Subject, m.Data, time.Now()) }

func (w *stopwatch) note(subject string, message []byte, at time.Time) {
	fields := gjson.GetManyBytes(message, "id", "type", "subject", "time", "position")
	position, err := event.ParsePosition(fields[4].Str)
	if err != nil {
		return
	}
	key := scene{strings.Split(subject, ".")[2], fields[2].Str}

	w.mu.Lock()
	defer w.mu.Unlock()
	before, known := w.last[key]
	if before.id == fields[0].Str {
		return // The same message, for another participant.
	}
	w.last[key] = announcement{fields[0].Str, fields[3].Time()}
	a := arrival{cause: cause{key.household, position.Seq()}, at: at}
	if known && fields[1].Str == "scene.updated" {
		a.heldUntil = before.sentAt.Add(coalesce)
	}
	w.arrivals = append(w.arrivals, a)
}

// delays are sorted.
type delays []time.Duration

// delays measures each message from when the earliest publish of its cause was due. A message is
// set apart as coalesced if that was before its scene's hold had ended, which does not depend on
// how long the message itself took.
func (w *stopwatch) delays(due map[cause]time.Time) (prompt, coalesced delays) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, a := range w.arrivals {
		switch due, measured := due[a.cause]; {
		case !measured:
		case due.Before(a.heldUntil):
			coalesced = append(coalesced, a.at.Sub(due))
		default:
			prompt = append(prompt, a.at.Sub(due))
		}
	}
	slices.Sort(prompt)
	slices.Sort(coalesced)
	return prompt, coalesced
}

func (d delays) millis(quantile float64) float64 {
	if len(d) == 0 {
		return 0
	}
	return d[min(int(quantile*float64(len(d))), len(d)-1)].Seconds() * 1000
}
