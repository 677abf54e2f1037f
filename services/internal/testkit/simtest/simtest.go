// Package simtest has in-memory forms of the log, the store and the bucket of leases, for tests that
// run on the simulated clock of testing/synctest.
//
// None of them fails or takes time by itself. A test adds that by giving each simulated process a
// Link, through which all its calls go.
package simtest

import (
	"context"
	"sync"
)

// Target is what a call is made to.
type Target int

// The targets.
const (
	ToLog Target = iota
	ToStore
	ToBucket
)

// Call describes one request.
type Call struct {
	Target Target
	Method string
	Writes bool
}

// Link carries a call. It may take time, and run do once or not at all. If it returns nil, it has
// run do. A nil Link runs it at once.
type Link func(ctx context.Context, call Call, do func()) error

// carry runs do under a lock, which makes each call atomic.
func (l Link) carry(ctx context.Context, call Call, mu *sync.Mutex, do func()) error {
	locked := func() {
		mu.Lock()
		defer mu.Unlock()
		do()
	}
	if l == nil {
		locked()
		return nil
	}
	return l(ctx, call, locked)
}
