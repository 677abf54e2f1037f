package chdb

import (
	"context"
	"regexp"
	"sync"
)

// killQuery is how a JDBC tool's Cancel button asks. The front answers it itself: the engine's KILL could end anyone's query.
var killQuery = regexp.MustCompile(`^KILL QUERY WHERE query_id = '([^'\\]+)'(?: A?SYNC)?$`)

// queryID is the name that a client gave its query. It includes the login, so that nobody else can use it.
type queryID struct{ user, password, name string }

// cancellable holds the analysts' queries that are running or waiting.
type cancellable struct {
	queries sync.Map // From *cancellableQuery to nothing, since a client may use a name twice.
}

type cancellableQuery struct {
	id     queryID
	cancel context.CancelFunc
}

// begin returns a context that ends when the query is cancelled. Call done when the query has ended.
func (c *cancellable) begin(ctx context.Context, id queryID) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	query := &cancellableQuery{id, cancel}
	c.queries.Store(query, nil)
	return ctx, func() {
		c.queries.Delete(query)
		cancel()
	}
}

// obey reports whether req asks to cancel a query, and if so cancels it.
func (c *cancellable) obey(req *request) bool {
	match := killQuery.FindStringSubmatch(req.sql())
	if match == nil {
		return false
	}
	target := queryID{req.id.user, req.id.password, match[1]}
	for key := range c.queries.Range {
		if query := key.(*cancellableQuery); query.id == target {
			query.cancel()
		}
	}
	return true
}
