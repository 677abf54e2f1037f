// Package cursors keeps small values that say how far something has got, such as a subscriber's place in a feed.
//
// A value must hold no content, since a forget does not reach it. Its owner must also outlast its loss: cursors
// are no part of the log, so a backup leaves them out, and nothing verifies or repairs them.
package cursors

import (
	"context"
	"fmt"
	"regexp"
)

// Store is safe for concurrent use. The last write of a key wins, so give each key one writer.
//
// A key is words of a-z, 0-9, _ and -, joined by dots, in up to 200 bytes. Its first word names its owner.
type Store interface {
	// Get returns nil if the key has no value.
	Get(ctx context.Context, key string) ([]byte, error)
	// Put returns once the value is on disk.
	Put(ctx context.Context, key string, value []byte) error
	// Delete succeeds if the key has no value.
	Delete(ctx context.Context, key string) error
	// Keys lists those that have a value and whose first word is owner, in order.
	Keys(ctx context.Context, owner string) ([]string, error)
}

const maxKeyBytes = 200

var keyPattern = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

func checkKey(key string) error {
	if len(key) > maxKeyBytes || !keyPattern.MatchString(key) {
		return fmt.Errorf("%.80q is not the key of a cursor", key)
	}
	return nil
}
