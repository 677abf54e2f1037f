package eventlog

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/weftlog/weft/services/internal/failpoint"
)

const (
	bundleTopic = "bundle"
	// maxBundleKeys keeps a bundle near a megabyte.
	maxBundleKeys = 10_000
)

// keyID is random, so it says nothing of whose events a key seals. The zero id is the
// partition's root key, which seals forgets and keys the hashes of identities.
type keyID [8]byte

// MarshalText implements encoding.TextMarshaler.
func (id keyID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *keyID) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(id)) {
		return errMalformed
	}
	_, err := hex.Decode(id[:], text)
	return err
}

// scope is what one key seals.
type scope struct {
	household string
	day       int32
}

type key struct {
	id keyID
	scope
	secret secret
}

// bundle is one message of the key stream: keys that were made together, wrapped together.
// A message per key would cost an fsync each, and a year's backfill makes hundreds at once.
type bundle struct {
	seq    uint64
	master keyID
	keys   []*key
}

// keyring is a partition's key stream, and what is known of it.
type keyring struct {
	stream    *stream
	partition uint16
	master    *master
	// copyPath is the file of the key copy (see keycopy.go), or empty if none is kept.
	copyPath string

	// writing orders this process's reads and writes of the stream, and guards seen.
	writing sync.Mutex
	seen    uint64

	mu      sync.RWMutex
	byID    map[keyID]*key
	byScope map[scope][]*key
}

func (r *keyring) wrap(keys []*key, seq uint64) ([]byte, error) {
	masters, err := r.master.load()
	if err != nil {
		return nil, err
	}
	var plain []byte
	for _, k := range keys {
		plain = append(append(plain, k.id[:]...), k.secret[:]...)
		plain = appendBytes(binary.AppendUvarint(plain, uint64(uint32(k.day))), k.household)
	}
	id := masterID(masters[0])
	return slices.Concat([]byte{firstVersion}, id[:], masters[0].seal(plain, binding(r.partition, id, seq))), nil
}

func (r *keyring) unwrap(m message, masters []secret) (bundle, error) {
	b := bundle{seq: m.seq}
	c := cursor{rest: m.data}
	if version := c.number(); version > firstVersion {
		return b, fmt.Errorf("key format %d: %w", version, ErrUpgradeRequired)
	}
	c.fill(b.master[:])
	i := slices.IndexFunc(masters, func(s secret) bool { return masterID(s) == b.master })
	if i < 0 {
		return b, fmt.Errorf("%w: %s does not hold key %x", ErrMasterKey, r.master.path, b.master)
	}
	c.rest, c.err = masters[i].unseal(c.rest, binding(r.partition, b.master, m.seq))
	for c.more() {
		k := new(key)
		c.fill(k.id[:])
		c.fill(k.secret[:])
		k.day, k.household = int32(c.number()), string(c.bytes())
		b.keys = append(b.keys, k)
	}
	if c.err != nil {
		return b, fmt.Errorf("%w: message %d of %s: %w", ErrDamaged, m.seq, r.stream.name, c.err)
	}
	return b, nil
}

// bundles calls fn for those after a sequence, and returns the stream's head. A sweep may move
// keys to the end meanwhile, so it reads until the head stands still.
func (r *keyring) bundles(ctx context.Context, after uint64, fn func(bundle)) (uint64, error) {
	for {
		head, err := r.stream.head(ctx)
		if err != nil || head <= after {
			return after, err
		}
		masters, err := r.master.load()
		if err != nil {
			return after, err
		}
		err = r.stream.scan(ctx, bundleTopic, after, head, func(m message) error {
			b, err := r.unwrap(m, masters)
			if errors.Is(err, ErrDamaged) {
				// It counts as empty and stale. A reader that needs one of its keys will say so.
				b, err = bundle{seq: m.seq}, nil
			}
			if err == nil {
				fn(b)
			}
			return err
		})
		if err != nil {
			return after, err
		}
		after = head
	}
}

// refresh learns the keys that other processes have made.
func (r *keyring) refresh(ctx context.Context) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	return r.refreshLocked(ctx)
}

func (r *keyring) refreshLocked(ctx context.Context) (err error) {
	r.seen, err = r.bundles(ctx, r.seen, func(b bundle) { r.learn(b.keys) })
	return err
}

func (r *keyring) learn(keys []*key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, k := range keys {
		if r.byID[k.id] == nil {
			r.byID[k.id] = k
			r.byScope[k.scope] = append(r.byScope[k.scope], k)
		}
	}
}

func (r *keyring) drop(ids []keyID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range ids {
		if k := r.byID[id]; k != nil {
			delete(r.byID, id)
			r.byScope[k.scope] = slices.DeleteFunc(slices.Clone(r.byScope[k.scope]), func(o *key) bool { return o == k })
		}
	}
}

func (r *keyring) get(id keyID) *key {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byID[id]
}

// of returns every key of a scope. There may be several: retired ones, and those of racing writers.
func (r *keyring) of(s scope) []*key {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byScope[s]
}

// root returns the root key, making it for a partition that has no keys yet.
func (r *keyring) root(ctx context.Context, create bool) (*key, error) {
	r.writing.Lock()
	defer r.writing.Unlock()
	for {
		if err := r.refreshLocked(ctx); err != nil {
			return nil, err
		}
		if k := r.get(keyID{}); k != nil {
			return k, nil
		}
		if !create || r.seen > 0 {
			return nil, fmt.Errorf("%w: %s has lost its root key", ErrMissingKey, r.stream.name)
		}
		if err := r.master.createIfAbsent(); err != nil {
			return nil, err
		}
		if err := r.storeLocked(ctx, []*key{{secret: newSecret()}}); err != nil && !errors.Is(err, ErrConflict) {
			return nil, err
		}
	}
}

func (r *keyring) storeLocked(ctx context.Context, keys []*key) error {
	data, err := r.wrap(keys, r.seen+1)
	if err != nil {
		return err
	}
	if err := r.stream.append(ctx, bundleTopic, r.seen+1, data); err != nil {
		return err
	}
	r.seen++
	r.learn(keys)
	return r.extendCopy(keys)
}

// sealing returns a key for each scope, none of them retired. New ones are durable on return.
func (r *keyring) sealing(ctx context.Context, scopes []scope, known *forgets) ([]*key, error) {
	keys := make([]*key, len(scopes))
	var fresh []*key
	for i, s := range scopes {
		all := r.of(s)
		if live := slices.IndexFunc(all, func(k *key) bool { return !known.retires(k.id) }); live >= 0 {
			keys[i] = all[live]
			continue
		}
		keys[i] = &key{keyID(random(len(keyID{}))), s, newSecret()}
		fresh = append(fresh, keys[i])
	}
	if len(fresh) == 0 {
		return keys, nil
	}

	r.writing.Lock()
	defer r.writing.Unlock()
	for chunk := range slices.Chunk(fresh, maxBundleKeys) {
		err := r.storeLocked(ctx, chunk)
		for errors.Is(err, ErrConflict) {
			if err = r.refreshLocked(ctx); err == nil {
				err = r.storeLocked(ctx, chunk)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("store new keys: %w", err)
		}
	}
	return keys, nil
}

// sweepKeys erases every bundle that holds a key named by a committed forget, or that an old
// master key wraps. The other keys in those bundles move to new ones first.
func (p *partition) sweepKeys(ctx context.Context) error {
	for {
		stale, err := p.moveLiveKeys(ctx)
		if errors.Is(err, ErrConflict) {
			continue
		}
		if err != nil {
			return err
		}
		if len(stale) == 0 {
			return nil
		}
		failpoint.Reach(failpoint.KeyCopyRewritten)
		for _, seq := range stale {
			if err := p.keys.stream.erase(ctx, seq); err != nil {
				return err
			}
		}
		failpoint.Reach(failpoint.OldKeysErased)
		return nil
	}
}

func (p *partition) moveLiveKeys(ctx context.Context) (stale []uint64, err error) {
	r := p.keys
	r.writing.Lock()
	defer r.writing.Unlock()

	// The keys are read before the forgets, and the move is conditional on them. Otherwise it
	// could bring back a key that another process has just destroyed.
	if err := r.refreshLocked(ctx); err != nil {
		return nil, err
	}
	known, err := p.refreshForgets(ctx)
	if err != nil {
		return nil, err
	}
	masters, err := r.master.load()
	if err != nil {
		return nil, err
	}

	current := masterID(masters[0])
	dead := func(k *key) bool { return known.committed[k.id] != nil }
	live := map[keyID]*key{}
	_, err = r.bundles(ctx, 0, func(b bundle) {
		if b.master == current && !slices.ContainsFunc(b.keys, dead) {
			return
		}
		stale = append(stale, b.seq)
		for _, k := range slices.DeleteFunc(b.keys, dead) {
			live[k.id] = k
		}
	})
	if err != nil || len(stale) == 0 {
		return nil, err
	}

	// Even an empty bundle is stored, so that the stream's last message is never an erased one.
	for keys := slices.Collect(maps.Values(live)); ; keys = keys[maxBundleKeys:] {
		if err := r.storeLocked(ctx, keys[:min(len(keys), maxBundleKeys)]); err != nil {
			return nil, err
		}
		if len(keys) <= maxBundleKeys {
			break
		}
	}
	failpoint.Reach(failpoint.LiveKeysMoved)
	// The key copy and the copies of damaged files are cleaned before the stale bundles are erased. After
	// a crash, only a stale bundle shows that the sweep must be repeated.
	return stale, errors.Join(r.rewriteCopyLocked(known), p.discard(r.stream))
}
