package chdb

import "testing"

func TestOnlyItsOwnerCancelsAQuery(t *testing.T) {
	var c cancellable
	ctx, done := c.begin(t.Context(), queryID{"analyst", "ann's token", "q1"})
	defer done()
	for _, attempt := range []struct {
		password, name string
		cancels        bool
	}{{"bob's token", "q1", false}, {"ann's token", "q2", false}, {"ann's token", "q1", true}} {
		req := &request{query: "KILL QUERY WHERE query_id = '" + attempt.name + "'", id: queryID{user: "analyst", password: attempt.password}}
		if !c.obey(req) || (ctx.Err() != nil) != attempt.cancels {
			t.Errorf("after %+v, the query's context has %v", attempt, ctx.Err())
		}
	}
}
