package cursors

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
)

const bucketName = "WEFT_CURSORS"

// bucket is the Store that the processes of a cluster share.
type bucket struct{ kv jetstream.KeyValue }

// OpenBucket creates the bucket on first use.
func OpenBucket(ctx context.Context, js jetstream.JetStream, replicas int) (Store, error) {
	kv, err := js.KeyValue(ctx, bucketName)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		kv, err = js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucketName, Replicas: replicas})
	}
	if err != nil {
		return nil, fmt.Errorf("open the cursors: %w", err)
	}
	return bucket{kv}, nil
}

func (b bucket) Get(ctx context.Context, key string) ([]byte, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	entry, err := b.kv.Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return entry.Value(), nil
}

func (b bucket) Put(ctx context.Context, key string, value []byte) error {
	if err := checkKey(key); err != nil {
		return err
	}
	_, err := b.kv.Put(ctx, key, value)
	return err
}

func (b bucket) Delete(ctx context.Context, key string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	return b.kv.Delete(ctx, key)
}

func (b bucket) Keys(ctx context.Context, owner string) (keys []string, err error) {
	lister, err := b.kv.ListKeysFiltered(ctx, owner+".>")
	if err != nil {
		return nil, err
	}
	for key := range lister.Keys() {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return slices.Compact(keys), ctx.Err()
}
