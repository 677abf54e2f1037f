package main

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/loadtest/internal/workload"
	"github.com/weftlog/weft/pkg/event"
)

const (
	// How many publishes await their acknowledgement in a closed loop.
	singlesInFlight, batchesInFlight = 4096, 32

	overloadPause = 50 * time.Millisecond
	silenceLimit  = 2 * time.Minute
)

// sender makes JetStream publishes, to Weft and to the baselines alike. A publish that is refused
// for overload is sent again.
type sender struct {
	conn      *nats.Conn
	publishes []workload.Publish
	inbox     string

	acks   chan struct{} // A token for each acknowledgement.
	failed chan error
	// positions are those in Weft's acknowledgements, by publish.
	positions []atomic.Uint64
	overloads atomic.Int64
}

func newSender(url, token string, publishes []workload.Publish) (*sender, error) {
	conn, err := nats.Connect(url, nats.Token(token), nats.NoReconnect())
	if err != nil {
		return nil, err
	}
	s := &sender{
		conn: conn, publishes: publishes, inbox: nats.NewInbox() + ".",
		acks: make(chan struct{}, len(publishes)), failed: make(chan error, 1), positions: make([]atomic.Uint64, len(publishes)),
	}
	if _, err := conn.Subscribe(s.inbox+"*", s.receive); err != nil {
		conn.Close()
		return nil, err
	}
	return s, nil
}

func (s *sender) send(i int) {
	p := s.publishes[i]
	if err := s.conn.PublishRequest("weft.ingest."+p.Household, s.inbox+strconv.Itoa(i), p.Body); err != nil {
		s.fail(err)
	}
}

func (s *sender) receive(m *nats.Msg) {
	i, _ := strconv.Atoi(m.Subject[len(s.inbox):])
	switch code := gjson.GetBytes(m.Data, "error.code").Int(); {
	case code == 429 || code == 503:
		s.overloads.Add(1)
		time.AfterFunc(overloadPause, func() { s.send(i) })
	case code != 0 || len(m.Data) == 0:
		s.fail(fmt.Errorf("a publish was refused: %s %v", m.Data, m.Header))
	default:
		if position, err := event.ParsePosition(gjson.GetBytes(m.Data, "position").Str); err == nil {
			s.positions[i].Store(uint64(position))
		}
		s.acks <- struct{}{}
	}
}

func (s *sender) fail(err error) {
	select {
	case s.failed <- err:
	default:
	}
}

// await takes n acknowledgements.
func (s *sender) await(ctx context.Context, n int) error {
	for range n {
		if len(s.acks) > 0 {
			<-s.acks
			continue
		}
		select {
		case <-s.acks:
		case err := <-s.failed:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(silenceLimit):
			return fmt.Errorf("no acknowledgement for %s", silenceLimit)
		}
	}
	return nil
}

// closedLoop sends as fast as publishes are acknowledged, and returns once all are.
func (s *sender) closedLoop(ctx context.Context, inFlight int) error {
	for i := range s.publishes {
		if i >= inFlight {
			if err := s.await(ctx, 1); err != nil {
				return err
			}
		}
		s.send(i)
	}
	return s.await(ctx, min(inFlight, len(s.publishes)))
}

// schedule says when each publish of an open loop is due.
type schedule struct {
	start time.Time
	gap   time.Duration
}

func (s schedule) due(i int) time.Time { return s.start.Add(time.Duration(i) * s.gap) }

// openLoop sends on schedule, whatever the server does, until stop is closed or nothing is left.
// It returns how many it sent, once they are acknowledged.
func (s *sender) openLoop(ctx context.Context, when schedule, stop <-chan struct{}) (sent int, err error) {
	for ; sent < len(s.publishes) && ctx.Err() == nil; sent++ {
		select {
		case <-stop:
			return sent, s.await(ctx, sent)
		default:
		}
		time.Sleep(time.Until(when.due(sent)))
		s.send(sent)
	}
	return sent, s.await(ctx, sent)
}

// sendAll connects, runs a closed loop, and returns the greatest position that was acknowledged.
func sendAll(ctx context.Context, url, token string, publishes []workload.Publish, inFlight int) (event.Position, error) {
	s, err := newSender(url, token, publishes)
	if err != nil {
		return 0, err
	}
	defer s.conn.Close()
	err = s.closedLoop(ctx, inFlight)
	var last uint64
	for i := range s.positions {
		last = max(last, s.positions[i].Load())
	}
	return event.Position(last), err
}
