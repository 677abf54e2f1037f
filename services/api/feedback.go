package api

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/infer"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

// maxUsed is how many memories one report of use may name.
const maxUsed = 100

func (a *API) getFeedback(r *request) (any, error) {
	return livingList(a, r, (*lifecycle.Memory).Corrections)
}

func (a *API) postFeedback(r *request) (any, error) {
	var body client.Feedback
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	f := event.Feedback{
		Action: cmp.Or(body.Action, event.Correct), Text: body.Text, Scope: body.Scope, When: body.When, Query: body.Query,
		Entity: body.Entity, Property: body.Property, Value: body.Value, Was: body.Was,
		Kind: body.Kind, Activity: body.Activity, People: body.People,
	}
	if f.Entity != "" || f.Property != "" {
		f.Target = string(memory.Fact)
	}
	if f.Target != "" && (f.Action == event.Retract || f.Action == event.Pin) && body.Memory == "" {
		if err := a.expectFact(r, &f); err != nil {
			return nil, err
		}
	}
	var about cited
	if body.Memory != "" {
		if f.Target != "" || f.Was != nil {
			return nil, badRequest("memory: give either it, or entity and property")
		}
		var err error
		about, err = a.resolve(r, body.Memory)
		if err == nil {
			err = aim(&f, about)
		}
		if err != nil {
			return nil, err
		}
	}

	// The rules know only some ways of saying "just this once", so a model may narrow their reading.
	unscoped := f.Scope == "" && f.When == "" && f.Target == ""
	if f = lifecycle.Scoped(f); unscoped && f.Scope == event.LongTerm && f.Text != "" && a.Model != nil {
		if scope, when, err := infer.Scope(r.ctx, a.Model, f.Text); err != nil {
			a.Logger.Warn("the scope of feedback was read without the language model", "error", err)
		} else {
			f.Scope, f.When = scope, when
		}
	}
	if f.Scope == event.ThisTask {
		return client.Written{Scope: f.Scope}, r.err
	}
	e, named := r.draft(body.Writing, &f), map[event.Ref]memory.Key{}
	about.name(named, e)
	written, err := a.recordAbout(r, named, []event.Event{e})
	written.Scope, written.When = f.Scope, f.When
	return written, err
}

// expectFact refuses feedback that would silently do nothing, because a name in it is mistyped.
func (a *API) expectFact(r *request, f *event.Feedback) error {
	found, _, err := living(a, r, func(m *lifecycle.Memory) bool {
		return slices.ContainsFunc(m.FactsOf(f.Entity), func(fact *event.Fact) bool {
			return fact.Property == f.Property && (f.Was == nil || strings.EqualFold(fmt.Sprint(fact.Value), fmt.Sprint(f.Was)))
		})
	})
	if err == nil && !found {
		err = refuse(http.StatusNotFound, "the entity with the id %q has no such fact of %q", f.Entity, f.Property)
	}
	return err
}

// aim points feedback at a memory.
func aim(f *event.Feedback, c cited) error {
	f.Target, f.Anchors = c.target, c.anchors
	switch v := c.output.(type) {
	case *event.Fact:
		f.Entity, f.Property, f.Was = v.Entity, v.Property, v.Value
	case *model.Scene:
		if f.Kind != "" && f.Kind != v.Kind && (memory.Written(f.Kind) || memory.Written(v.Kind)) {
			return badRequest("kind: a scene cannot be changed into or from a conversation or a moment")
		}
	case *model.Episode:
		if f.Action == event.Retract {
			return badRequest("action: an episode is made of its scenes, so retract those: %s", strings.Join(v.Scenes, ", "))
		}
	}
	return nil
}

// postUse records an event for each memory, so that forgetting one leaves the others' uses.
func (a *API) postUse(r *request) (any, error) {
	var body client.Use
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	citations := slices.Compact(slices.Sorted(slices.Values(body.Memories)))
	if len(citations) == 0 || len(citations) > maxUsed {
		return nil, badRequest("memories: give from 1 to %d citations", maxUsed)
	}

	var events []event.Event
	named := map[event.Ref]memory.Key{}
	for i, citation := range citations {
		var about cited
		use, writing := &event.MemoryUsed{Conversation: body.Conversation}, body.Writing
		switch words := strings.Fields(strings.Trim(citation, "[] ")); {
		case len(words) > 0 && words[0] == string(memory.Day):
			continue // A day's summary never fades.
		case len(words) > 1 && words[0] == "skill":
			s, err := a.skill(r, words[1])
			if err != nil {
				return nil, err
			}
			use.Skill = s.Name
		default:
			var err error
			about, err = a.resolve(r, citation)
			if err != nil {
				return nil, err
			}
			use.Anchors = about.anchors[:min(len(about.anchors), 1)]
		}
		if writing.ID != "" {
			writing.ID = fmt.Sprint(writing.ID, "-", i)
		}
		e := r.draft(writing, use)
		e.Item = "" // Every item stays in memory for ever, and uses are many.
		about.name(named, e)
		events = append(events, e)
	}
	if len(events) == 0 {
		return client.Written{}, r.err
	}
	return a.recordAbout(r, named, events)
}
