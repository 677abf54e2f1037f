package main

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/topics"
)

// sceneBoard prints each of the demo's scenes once. The day is in the past, so Weft announces its
// scenes as closed and then revises them; the board waits until one has been left alone.
type sceneBoard struct {
	cmd *cobra.Command

	mu      sync.Mutex
	waiting map[string]heard
	printed map[string]bool
}

type heard struct {
	scene event.Scene
	at    time.Time
}

func newSceneBoard(cmd *cobra.Command) *sceneBoard {
	return &sceneBoard{cmd: cmd, waiting: map[string]heard{}, printed: map[string]bool{}}
}

func (b *sceneBoard) take(c client.Change) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.Scene == nil {
		delete(b.waiting, c.ID)
	} else if !b.printed[c.ID] {
		b.waiting[c.ID] = heard{*c.Scene, time.Now()}
	}
	return nil
}

// print shows the scenes that ended well before the simulated time, and have no update held back.
func (b *sceneBoard) print(simulated time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, h := range slices.SortedFunc(maps.Values(b.waiting), func(x, y heard) int { return x.scene.Start.Compare(y.scene.Start) }) {
		if time.Since(h.at) > topics.Coalesce*5/4 && simulated.Sub(h.scene.End) > time.Hour {
			b.show(h.scene)
		}
	}
}

func (b *sceneBoard) finish(scenes []event.Scene) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, scene := range scenes {
		if !b.printed[scene.ID] {
			b.show(scene)
		}
	}
}

func (b *sceneBoard) show(scene event.Scene) {
	delete(b.waiting, scene.ID)
	b.printed[scene.ID] = true
	say(b.cmd, "%s  %6s  %-15s  %s", scene.Start.Format("Mon 15:04"), length(scene.End.Sub(scene.Start)), scene.SayKind(), plain(scene.Summary))
	for _, link := range scene.Links {
		say(b.cmd, "%36s└ %s", "", plain(link.Reason))
	}
}
