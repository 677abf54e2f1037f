package simtest

import (
	"cmp"
	"context"
	"sync"

	"github.com/nats-io/nats.go/jetstream"
)

// Bucket is a key-value bucket with compare-and-set. It implements lease.Bucket.
type Bucket struct {
	link    Link
	mu      *sync.Mutex
	entries map[string]bucketEntry
}

// bucketEntry has only the methods that a lease.Group calls.
type bucketEntry struct {
	jetstream.KeyValueEntry
	value    []byte
	revision uint64
}

func (e bucketEntry) Value() []byte    { return e.value }
func (e bucketEntry) Revision() uint64 { return e.revision }

// NewBucket makes an empty bucket.
func NewBucket() *Bucket { return &Bucket{mu: new(sync.Mutex), entries: map[string]bucketEntry{}} }

// Through returns the same bucket, reached through a link.
func (b *Bucket) Through(link Link) *Bucket { return &Bucket{link, b.mu, b.entries} }

// Get returns a key's latest value.
func (b *Bucket) Get(ctx context.Context, key string) (jetstream.KeyValueEntry, error) {
	var entry bucketEntry
	err := b.link.carry(ctx, Call{Target: ToBucket, Method: "Get"}, b.mu, func() { entry = b.entries[key] })
	if err == nil && entry.revision == 0 {
		return nil, jetstream.ErrKeyNotFound
	}
	return entry, err
}

// Update sets a key, if it is still at a revision.
func (b *Bucket) Update(ctx context.Context, key string, value []byte, revision uint64) (uint64, error) {
	var conflict error
	err := b.link.carry(ctx, Call{Target: ToBucket, Method: "Update", Writes: true}, b.mu, func() {
		if b.entries[key].revision != revision {
			conflict = &jetstream.APIError{ErrorCode: jetstream.JSErrCodeStreamWrongLastSequence}
			return
		}
		b.entries[key] = bucketEntry{value: value, revision: revision + 1}
	})
	return revision + 1, cmp.Or(err, conflict)
}
