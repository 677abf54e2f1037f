package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/home/homeassistant"
	"github.com/weftlog/weft/services/adapters/scan"
)

const (
	// maxGap is how much history is fetched after a disconnect: what the recorder keeps by default.
	maxGap = 10 * 24 * time.Hour
	// gapOverlap allows for clocks that differ. What is fetched twice has the same id.
	gapOverlap = time.Minute
	// One request for history covers this long, for this many entities.
	historySpan     = 3 * time.Hour
	historyEntities = 100
	// maintenanceInterval paces what is not urgent. It is longer than the 5 s that the recorder may take
	// to commit, so that history is complete up to the subscription when it is first asked for.
	maintenanceInterval = 7 * time.Second
)

// errCommand marks a command that Home Assistant refused, on a connection that still works.
var errCommand = errors.New("refused")

// hubSession is one connection to Home Assistant.
type hubSession struct {
	*source
	conn   socket
	frames chan gjson.Result
	lastID int64
	// waiting holds the events that arrived during a call.
	waiting []gjson.Result

	home  homeassistant.Home
	stale bool // A registry has changed since home learnt it.
	state hubState
}

type hubState struct {
	Until    time.Time // Every change up to here is in the spool.
	Timezone string    // As last published.
}

func connectHomeAssistant(ctx context.Context, s *source) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	const api = "/api/websocket"
	conn, err := s.dial(ctx, strings.TrimSuffix(strings.TrimSuffix(s.URL, "/"), api)+api)
	if err != nil {
		return err
	}
	h := &hubSession{source: s, conn: conn, frames: make(chan gjson.Result),
		home: homeassistant.Home{Include: s.Include, Exclude: s.Exclude, Handles: s.People}}
	s.loadState(&h.state)
	go func() { fail(h.readFrames(ctx)) }()

	if err := h.authenticate(ctx); err != nil {
		return err
	}
	for _, kind := range []string{"state_changed", "area_registry_updated", "device_registry_updated", "entity_registry_updated"} {
		if _, err := h.call(ctx, map[string]any{"type": "subscribe_events", "event_type": kind}); err != nil {
			return err
		}
	}
	if err := h.snapshot(ctx); err != nil {
		return err
	}
	s.log.Info("connected", "entities", len(h.home.Entities()))
	return h.follow(ctx)
}

func (h *hubSession) readFrames(ctx context.Context) error {
	for {
		raw, err := h.conn.read(ctx)
		if err != nil {
			return err
		}
		frame, err := scan.ParseJSON(raw)
		if err != nil {
			return fmt.Errorf("a message is %w", err)
		}
		select {
		case h.frames <- frame:
		case <-ctx.Done():
		}
	}
}

// await returns the first frame that is wanted, and keeps the events before it.
func (h *hubSession) await(ctx context.Context, wanted func(gjson.Result) bool) (gjson.Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 4*replyTimeout, errors.New("no answer from Home Assistant"))
	defer cancel()
	for {
		select {
		case frame := <-h.frames:
			if wanted(frame) {
				return frame, nil
			}
			h.waiting = append(h.waiting, frame)
		case <-ctx.Done():
			return gjson.Result{}, context.Cause(ctx)
		}
	}
}

func (h *hubSession) authenticate(ctx context.Context) error {
	first := func(gjson.Result) bool { return true }
	if _, err := h.await(ctx, first); err != nil {
		return err
	}
	if err := h.conn.write(ctx, map[string]any{"type": "auth", "access_token": h.Token}); err != nil {
		return err
	}
	reply, err := h.await(ctx, first)
	if err == nil && reply.Get("type").Str != "auth_ok" {
		err = fmt.Errorf("the token was refused: %s", reply.Get("message"))
	}
	return err
}

func (h *hubSession) call(ctx context.Context, command map[string]any) (gjson.Result, error) {
	h.lastID++
	command["id"] = h.lastID
	if err := h.conn.write(ctx, command); err != nil {
		return gjson.Result{}, err
	}
	reply, err := h.await(ctx, func(f gjson.Result) bool { return f.Get("type").Str == "result" && f.Get("id").Int() == h.lastID })
	if err == nil && !reply.Get("success").Bool() {
		err = fmt.Errorf("%s was %w: %s", command["type"], errCommand, reply.Get("error.message"))
	}
	return reply.Get("result"), err
}

// optional is call for what the gateway can do without.
func (h *hubSession) optional(ctx context.Context, command string) (gjson.Result, error) {
	result, err := h.call(ctx, map[string]any{"type": command})
	if errors.Is(err, errCommand) {
		h.log.Warn("going on without part of Home Assistant", "error", err)
		err = nil
	}
	return result, err
}

// learn reads the rooms and people, and returns the current states.
func (h *hubSession) learn(ctx context.Context) (states gjson.Result, err error) {
	var lists [3]gjson.Result
	for i, registry := range []string{"area", "device", "entity"} {
		if lists[i], err = h.optional(ctx, "config/"+registry+"_registry/list"); err != nil {
			return states, err
		}
	}
	if states, err = h.call(ctx, map[string]any{"type": "get_states"}); err == nil {
		h.home.Learn(lists[0], lists[1], lists[2], states)
		h.stale = false
	}
	return states, err
}

// snapshot publishes the current states, each at the time when it began, and the home's zone.
func (h *hubSession) snapshot(ctx context.Context) error {
	config, err := h.optional(ctx, "get_config")
	if err != nil {
		return err
	}
	states, err := h.learn(ctx)
	if err != nil {
		return err
	}
	return h.spool(ctx, h.collect("get_states", func(out *adapters.Emitter) {
		// UTC is what an installation says before it has been set up.
		if zone := config.Get("time_zone").Str; zone != "" && zone != "UTC" && zone != h.state.Timezone {
			out.Add(out.Source("home", "home-assistant"), time.Now(), &event.FactStated{Entity: "household", Property: "timezone", Value: zone})
			h.state.Timezone = zone
		}
		for _, state := range states.Array() {
			h.home.Change(out, gjson.Result{}, state)
		}
	}).Events)
}

// follow maps live events at once, and fills the gap behind them.
func (h *hubSession) follow(ctx context.Context) (err error) {
	connected, saved := time.Now(), time.Now()
	if h.state.Until.IsZero() {
		h.state.Until = connected
	}
	// Home Assistant's clock may be ahead, and then the gap must still be filled.
	if h.state.Until.After(connected) {
		h.state.Until = connected.Add(-time.Second)
	}
	err = h.saveState(h.state)
	defer func() { err = errors.Join(err, h.saveState(h.state)) }()
	maintenance := time.NewTicker(maintenanceInterval)
	defer maintenance.Stop()

	for err == nil {
		if err := h.drain(ctx); err != nil {
			return err
		}
		select {
		case frame := <-h.frames:
			h.waiting = append(h.waiting, frame)
			// An event's time shows how far the stream has got. Until may move there only once the gap before this
			// connection is filled, or a restart would skip that gap.
			fired := frame.Get("event.time_fired").Time()
			if err = h.drain(ctx); err == nil && !h.state.Until.Before(connected) && fired.After(h.state.Until) {
				h.state.Until = fired
			}
		case <-maintenance.C:
			err = h.fillGap(ctx, connected)
			if err == nil && h.stale {
				_, err = h.learn(ctx)
			}
			if err == nil && time.Since(saved) > gapOverlap {
				err = h.saveState(h.state)
				saved = time.Now()
			}
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	return err
}

// drain maps the events that are waiting.
func (h *hubSession) drain(ctx context.Context) error {
	if len(h.waiting) == 0 {
		return nil
	}
	batch := h.collect("state_changed", func(out *adapters.Emitter) {
		for _, frame := range h.waiting {
			switch e := frame.Get("event"); e.Get("event_type").Str {
			case "":
			case "state_changed":
				h.home.Change(out, e.Get("data.old_state"), e.Get("data.new_state"))
			default:
				h.stale = true
			}
		}
	})
	h.waiting = nil
	return h.spool(ctx, batch.Events)
}

// fillGap fetches the history from where the last connection ended to where this one began.
func (h *hubSession) fillGap(ctx context.Context, connected time.Time) error {
	if oldest := connected.Add(-maxGap); h.state.Until.Before(oldest) {
		h.log.Warn("the gap is too long to fill whole", "since", h.state.Until, "limit", maxGap)
		h.state.Until = oldest
	}
	for h.state.Until.Before(connected) {
		start, end := h.state.Until.Add(-gapOverlap).Truncate(time.Second), h.state.Until.Add(historySpan)
		for entities := range slices.Chunk(h.home.Entities(), historyEntities) {
			reply, err := h.call(ctx, map[string]any{
				"type": "history/history_during_period", "entity_ids": entities, "significant_changes_only": false,
				"start_time": start.Format(time.RFC3339), "end_time": end.Format(time.RFC3339),
			})
			if errors.Is(err, errCommand) {
				h.log.Warn("cannot fill the gap", "since", h.state.Until, "error", err)
				h.state.Until = connected
				return nil
			}
			if err == nil {
				err = h.spool(ctx, h.collect("history", func(out *adapters.Emitter) { h.home.History(out, reply, start) }).Events)
			}
			if err == nil {
				err = h.drain(ctx)
			}
			if err != nil {
				return err
			}
		}
		h.state.Until = end
		if end.After(connected) {
			h.state.Until = connected
		}
	}
	return nil
}
