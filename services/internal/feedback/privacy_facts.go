package feedback

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// bothGraphs returns the view's graph and the household's.
func (v viewCheck) bothGraphs() (own, shared *graph.Graph, err error) {
	graphs, err := v.graphs()
	if graphs[v.viewer] == nil { // Its private evidence says nothing to the graph.
		return graphs[""], graphs[""], err
	}
	return graphs[v.viewer], graphs[""], err
}

func (v viewCheck) isPrivateFact(e *model.Evidence, f *event.Feedback) (bool, error) {
	own, shared, err := v.bothGraphs()
	if err != nil || own == shared {
		return false, err
	}
	if isPrivateEntity(f, own, shared) || quotesPrivateValue(f, own, shared) {
		return true, nil
	}
	// "I" is the viewer, whatever person the event names.
	written := *e
	written.Person = v.viewer
	return slices.ContainsFunc(own.Targets(&written, f), func(fact *event.Fact) bool {
		return !reflect.DeepEqual(factWithID(shared, fact.ID), fact)
	}), nil
}

// factOnlyInThisView reports whether feedback names, by its fields, what this view has and the household's does not.
func (v viewCheck) factOnlyInThisView(e *model.Evidence, f *event.Feedback) (bool, error) {
	if f.Property == "" {
		return false, nil
	}
	own, shared, err := v.bothGraphs()
	if err != nil {
		return false, err
	}
	targets := own.Targets(e, f)
	anyShared := slices.ContainsFunc(targets, func(fact *event.Fact) bool { return factWithID(shared, fact.ID) != nil })
	repeated := own.Basis(f) != nil && shared.Basis(f) == nil
	return repeated || len(targets) > 0 && !anyShared || isPrivateEntity(f, own, shared), nil
}

func factWithID(g *graph.Graph, id string) *event.Fact {
	i := slices.IndexFunc(g.Facts, func(fact *event.Fact) bool { return fact.ID == id })
	if i < 0 {
		return nil
	}
	return g.Facts[i]
}

// isPrivateEntity reports whether only private evidence says that the entity exists, or goes by that
// name. That a member has an entity is no secret, even if all their events are.
func isPrivateEntity(f *event.Feedback, own, shared *graph.Graph) bool {
	e := own.Resolve(f.Entity)
	if f.Entity == "" || e == nil || shared.Resolve(f.Entity) != nil {
		return false
	}
	return !own.IsMember(e) || !strings.EqualFold(f.Entity, e.ID)
}

// quotesPrivateValue reports whether feedback has, in its words, a value that only private facts have.
func quotesPrivateValue(f *event.Feedback, own, shared *graph.Graph) bool {
	known := map[string]bool{}
	for _, fact := range shared.Facts {
		known[searchForm(fmt.Sprint(fact.Value))] = true
	}
	was, _ := f.Was.(string)
	said := searchForm(strings.Join([]string{f.Text, f.When, f.Query, was}, " "))
	return slices.ContainsFunc(own.Facts, func(fact *event.Fact) bool {
		value, _ := fact.Value.(string)
		words := searchForm(value)
		return !known[words] && len(text.Terms(value)) > 0 && strings.Contains(said, words)
	})
}

// searchForm folds a text to its words with a space on either side of each, so that one text can be
// found in another whatever their case and punctuation. A Chinese character counts as a word.
func searchForm(s string) string {
	var spaced strings.Builder
	for _, r := range text.Fold(s) {
		switch {
		case text.IsHan(r):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return " " + strings.Join(strings.Fields(spaced.String()), " ") + " "
}
