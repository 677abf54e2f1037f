package answer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// Asking is who asks a query, and how.
type Asking struct {
	// Viewer is whose memory it is, and who "me" and "you" are. It may be empty.
	Viewer string
	// At is the moment of asking, unless the query has its own.
	At time.Time
	// Unit is the one to use in the text, such as mi or h. It may be empty.
	Unit    string
	Archive reading.Archive
	// Series, if the caller has already read the one that the query is about up to At, saves reading it again.
	Series *reading.Series
}

// computation is the state of one query.
type computation struct {
	*Memory
	Asking
	query *event.Query

	at      time.Time
	window  *window
	persons []string
	// with has the keys of the company, and is nil if any will do. So are place and origin.
	with          set
	place, origin *site
	// companions is whom the query's with was taken to mean.
	companions []string
	// measure is the query's, or the only one that its subject has.
	measure string
	// after and before are the rows that the nested queries picked. lost says that one picked none.
	after, before *row
	lost          bool
	// whereabouts holds each person's visits, once they have been needed.
	whereabouts map[string][]*visit

	table *table
	// only is the one row of the one date that is asked about, even if it is out of bounds.
	only *row
}

// Run computes a query. Its error is a *Mistake, or the archive's.
func (m *Memory) Run(q event.Query, a Asking) (event.QueryResult, error) {
	if err := Check(&q); err != nil {
		return event.QueryResult{}, err
	}
	if q.At != "" {
		at, err := time.Parse(time.RFC3339Nano, q.At)
		if err != nil {
			return event.QueryResult{}, mistake("at", "%s is not a time such as 2026-07-10T17:21:04+08:00", quoted(q.At))
		}
		a.At = at
	}
	if a.At.Year() < event.MinYear || a.At.Year() > event.MaxYear {
		return event.QueryResult{}, mistake("at", "is not from the year %d to %d", event.MinYear, event.MaxYear)
	}
	q.At = a.At.Format(time.RFC3339Nano)
	c, err := m.compute(&q, a)
	if err != nil {
		return event.QueryResult{}, err
	}
	return c.result(), nil
}

// compute finds a query's rows.
func (m *Memory) compute(q *event.Query, a Asking) (*computation, error) {
	c := &computation{Memory: m, Asking: a, query: q, at: a.At, measure: q.Measure, whereabouts: map[string][]*visit{}}
	if err := c.resolve(); err != nil {
		return nil, err
	}
	if err := c.followNested(); err != nil {
		return nil, err
	}

	var err error
	switch q.Of {
	case "scenes":
		c.table, err = c.sceneTable()
	case "metrics":
		c.table, err = c.metricTable()
	case "states":
		c.table, err = c.stateTable()
	default:
		c.table = c.eventTable()
	}
	if err != nil {
		return nil, err
	}
	if rows := c.table.rows; len(rows) == 1 && rows[0].measured && c.window.first == c.window.last && q.Place == "" {
		c.only = rows[0]
	}
	c.table.rows = slices.DeleteFunc(c.table.rows, func(r *row) bool { return c.lost || !c.inOrder(r) || !c.inBounds(r) })
	c.table.sort()
	return c, nil
}

// resolve finds what the query's names mean.
func (c *computation) resolve() (err error) {
	q := c.query
	if c.window, err = newWindow(q); err != nil {
		return err
	}
	field, names := "among", q.Among
	if q.Person != "" {
		field, names = "person", []string{q.Person}
	}
	for _, name := range names {
		handle, err := c.member(field, name)
		if err != nil {
			return err
		}
		c.persons = addNew(c.persons, handle)
	}
	c.at = c.Local(c.at, c.owner())
	if q.With != "" {
		if c.with, err = c.company(q.With); err != nil {
			return err
		}
	}
	if c.place, err = c.site("place", q.Place); err != nil {
		return err
	}
	c.origin, err = c.site("origin", q.Origin)
	return err
}

// followNested narrows the window to after or before the rows that other queries pick.
func (c *computation) followNested() (err error) {
	if c.after, err = c.pickNested("after", c.query.After); err != nil {
		return err
	}
	if c.before, err = c.pickNested("before", c.query.Before); err != nil {
		return err
	}
	if c.after != nil {
		c.window.instants.from = max(c.window.instants.from, c.after.end.Unix())
	}
	if c.before != nil {
		c.window.instants.to = min(c.window.instants.to, c.before.start.Unix())
	}
	return nil
}

func (c *computation) pickNested(field string, nested *event.Query) (*row, error) {
	if nested == nil {
		return nil, nil
	}
	// It is about the same person, unless it says.
	q := *nested
	if q.Person == "" && len(q.Among) == 0 {
		q.Person = c.query.Person
	}
	inner, err := c.compute(&q, c.Asking)
	if err != nil {
		return nil, under(field, err)
	}
	picked := inner.aggregate(inner.table.rows).picked
	c.lost = c.lost || picked == nil
	return picked, nil
}

// inOrder leaves out the row that it should follow, and what had begun before that ended.
func (c *computation) inOrder(r *row) bool {
	after := c.after
	switch {
	case after == nil || c.table.daily:
		return true
	case r.kind == after.kind && r.ref == after.ref && r.start.Equal(after.start) && r.end.Equal(after.end):
		return false
	case r.scenes == nil:
		return !r.start.Before(after.end)
	}
	// Scenes of different devices meet only to the second.
	return r.start.Unix() >= after.end.Unix()
}

func (c *computation) inBounds(r *row) bool {
	above, below := c.query.Above, c.query.Below
	return (above == nil || r.measured && r.value > *above) && (below == nil || r.measured && r.value < *below)
}

// fromSource reports whether one of some devices is asked about.
func (c *computation) fromSource(sources ...string) bool {
	asked := c.query.Source
	return asked == "" || slices.ContainsFunc(sources, func(source string) bool {
		family, _, _ := strings.Cut(source, "/")
		return asked == source || asked == family
	})
}

func (c *computation) result() event.QueryResult {
	q, t := c.query, c.table
	result := event.QueryResult{Rows: []event.QueryRow{}}
	result.Query = *q
	result.Covered = c.cover()
	for _, r := range t.rows {
		result.Count += r.weight()
	}

	var outcome outcome
	known := !c.lost && (len(t.rows) > 0 || t.recorded && result.Covered.DaysSeen > 0)
	switch {
	case known && q.GroupBy == "":
		outcome = c.aggregate(t.rows)
	case known:
		outcome = c.aggregateGroups()
	}
	result.Value, result.Unit = outcome.value, outcome.unit
	result.Covered.Caveats = append(result.Covered.Caveats, c.caveats()...)
	for _, g := range shown(outcome.groups) {
		result.Groups = append(result.Groups, event.QueryGroup{Key: g.key, Value: g.value, Count: g.count})
	}
	cited := c.cited(outcome)
	for _, r := range cited {
		result.Rows = append(result.Rows, c.present(r))
	}
	result.Cut = len(cited) < result.Count || len(result.Groups) < len(outcome.groups)
	result.Text = c.say(outcome, &result)
	return result
}

// shown leaves out the empty groups first, if there are too many.
func shown(groups []*group) []*group {
	if len(groups) > maxLimit {
		groups = model.Filter(groups, func(g *group) bool { return len(g.rows) > 0 })
	}
	return groups[:min(len(groups), maxLimit)]
}

// cited chooses the rows to show.
func (c *computation) cited(o outcome) []*row {
	rows := c.table.rows
	if c.query.Op == "list" {
		return rows[:min(len(rows), cmp.Or(c.query.Limit, listLimit))]
	}
	if o.group != nil {
		rows = o.group.rows
	}
	var cited []*row
	if o.picked != nil {
		cited = append(cited, o.picked)
	}
	for _, r := range slices.Backward(rows) {
		if len(cited) == cmp.Or(c.query.Limit, citedLimit) {
			break
		}
		if o.picked == nil || r != o.picked {
			cited = append(cited, r)
		}
	}
	return cited
}
