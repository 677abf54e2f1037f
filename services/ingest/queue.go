package ingest

import (
	"sync"
	"sync/atomic"

	"github.com/weftlog/weft/services/internal/eventlog"
)

// groupBytes is the size past which a commit takes no more requests. It keeps a large import
// from delaying a live event for long.
const groupBytes = 4 << 20

// queue holds the requests that wait for one partition's next commit.
type queue struct {
	// bytes counts requests from their admission until their answer.
	bytes atomic.Int64

	mu      sync.Mutex
	changed sync.Cond
	waiting []*request
	closed  bool
}

func newQueue() *queue {
	q := new(queue)
	q.changed.L = &q.mu
	return q
}

// reserve always admits a request to an empty queue, or a large one could never get in.
func (q *queue) reserve(bytes, limit int) bool {
	if total := q.bytes.Add(int64(bytes)); total > int64(max(limit, bytes)) {
		q.release(bytes)
		return false
	}
	return true
}

func (q *queue) release(bytes int) { q.bytes.Add(int64(-bytes)) }

func (q *queue) push(r *request) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return false
	}
	q.waiting = append(q.waiting, r)
	q.changed.Signal()
	return true
}

// take waits for a request, and returns all that are waiting and fit in one record. It returns
// none once the queue is closed and empty.
func (q *queue) take() []*request {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) == 0 && !q.closed {
		q.changed.Wait()
	}
	n, bytes, events := 0, 0, 0
	for _, r := range q.waiting {
		bytes += r.bytes
		events += len(r.events)
		if n > 0 && (bytes > groupBytes || events > eventlog.MaxEntries) {
			break
		}
		n++
	}
	group := q.waiting[:n:n]
	q.waiting = append([]*request(nil), q.waiting[n:]...)
	return group
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.changed.Signal()
}
