package feedback

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

// Correct records feedback on a memory, or a remark on how to behave.
func (a Author) Correct(ctx context.Context, body client.Feedback) (client.Written, error) {
	f := event.Feedback{
		Action: cmp.Or(body.Action, event.Correct), Text: body.Text, Scope: body.Scope, When: body.When, Query: body.Query,
		Entity: body.Entity, Property: body.Property, Value: body.Value, Was: body.Was,
		Kind: body.Kind, Activity: body.Activity, People: body.People,
	}
	if f.Entity != "" || f.Property != "" {
		f.Target = string(memory.Fact)
	}
	about, err := a.target(ctx, &f, body.Memory)
	if err != nil {
		return client.Written{}, err
	}
	f = a.scoped(ctx, f)
	if f.Scope == event.ThisTask {
		return client.Written{Scope: f.Scope}, nil
	}

	e, err := a.newEvent(body.Writing, &f)
	if err != nil {
		return client.Written{}, err
	}
	named := map[event.Ref]memory.Key{}
	about.name(named, e)
	written, err := a.publish(ctx, named, e)
	written.Scope = f.Scope
	written.When = f.When
	return written, err
}

// target points feedback at the memory that a citation names. Without a citation, it checks the
// fact that the feedback names by its fields.
func (a Author) target(ctx context.Context, f *event.Feedback, citation string) (cited, error) {
	if citation == "" {
		if f.Target != "" && (f.Action == event.Retract || f.Action == event.Pin) {
			return cited{}, a.expectFact(ctx, f)
		}
		return cited{}, nil
	}
	if f.Target != "" || f.Was != nil {
		return cited{}, problem.Invalid("memory: give either it, or entity and property")
	}
	c, err := a.resolve(ctx, citation)
	if err != nil {
		return c, err
	}

	f.Target = c.target
	f.Anchors = c.anchors
	switch v := c.output.(type) {
	case *event.Fact:
		f.Entity, f.Property, f.Was = v.Entity, v.Property, v.Value
	case *model.Scene:
		if f.Kind != "" && f.Kind != v.Kind && (memory.Written(f.Kind) || memory.Written(v.Kind)) {
			return c, problem.Invalid("kind: a scene cannot be changed into or from a conversation or a moment")
		}
	case *model.Episode:
		if f.Action == event.Retract {
			return c, problem.Invalid("action: an episode is made of its scenes, so retract those: %s", strings.Join(v.Scenes, ", "))
		}
	}
	return c, nil
}

// expectFact refuses feedback that would silently do nothing, because a name in it is mistyped.
func (a Author) expectFact(ctx context.Context, f *event.Feedback) error {
	found, err := lookUp(ctx, a, func(m *lifecycle.Memory) bool {
		return slices.ContainsFunc(m.FactsOf(f.Entity), func(fact *event.Fact) bool {
			return fact.Property == f.Property && (f.Was == nil || strings.EqualFold(fmt.Sprint(fact.Value), fmt.Sprint(f.Was)))
		})
	})
	if err == nil && !found {
		err = problem.NotFound("the entity with the id %q has no such fact of %q", f.Entity, f.Property)
	}
	return err
}

// scoped fills in for how long feedback holds. The rules know only some ways of saying "just this
// once", so a model may narrow their reading.
func (a Author) scoped(ctx context.Context, f event.Feedback) event.Feedback {
	stated := f.Scope != "" || f.When != "" || f.Target != ""
	f = lifecycle.Scoped(f)
	if stated || f.Scope != event.LongTerm || f.Text == "" || a.writer.Model == nil {
		return f
	}
	scope, when, err := a.writer.Model.Scope(ctx, f.Text)
	if err != nil {
		a.writer.Logger.Warn("the scope of feedback was read without the language model", "error", err)
		return f
	}
	f.Scope, f.When = scope, when
	return f
}

// Undo takes back a lifecycle event, by a revision that deletes its item.
func (a Author) Undo(ctx context.Context, ref event.Ref) (client.Written, error) {
	old, err := lookUp(ctx, a, func(m *lifecycle.Memory) *model.Evidence { return m.Event(ref) })
	switch {
	case err != nil:
		return client.Written{}, err
	case old == nil:
		return client.Written{}, problem.NotFound("there is no event %q to undo, or it has been undone", ref.String())
	case !slices.Contains(lifecycle.Types, old.Type):
		return client.Written{}, problem.Invalid("only what was said about memory can be undone; retract or forget a %s", old.Type)
	case old.Item == "":
		return client.Written{}, problem.Conflict("that event was published without an item, so it can only be forgotten")
	}
	undoing := event.Event{
		Source: old.Source, ID: rand.Text(), Type: old.Type, Time: time.Now().UTC(), Person: old.Person,
		Item: old.Item, Revision: old.Revision + 1, Deleted: true,
	}
	if old.Private {
		undoing.Visibility = event.Private
	}
	return a.publish(ctx, nil, undoing)
}
