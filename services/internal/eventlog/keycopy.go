package eventlog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/weftlog/weft/services/internal/disk"
)

// One bundle holds the keys of many records, so the embedded broker's single copy is not enough.
// The key copy is a second one: a file for each partition, of bundles that are bound to sequence zero.

const keyCopyDir = "keys"

func (p *partition) keyCopyPath() string {
	return filepath.Join(p.files.Dir, keyCopyDir, strconv.Itoa(int(p.number)))
}

func (r *keyring) encodeCopy(keys []*key) ([]byte, error) {
	var data []byte
	for chunk := range slices.Chunk(keys, maxBundleKeys) {
		wrapped, err := r.wrap(chunk, 0)
		if err != nil {
			return nil, err
		}
		data = appendBytes(data, wrapped)
	}
	return data, nil
}

// extendCopy does not sync: the stream has the keys, and the next start makes up what the copy lacks.
func (r *keyring) extendCopy(keys []*key) error {
	if r.copyPath == "" {
		return nil
	}
	data, err := r.encodeCopy(keys)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(r.copyPath, os.O_WRONLY|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// rewriteCopyLocked leaves the copy with just the keys that no forget has destroyed.
func (r *keyring) rewriteCopyLocked(known *forgets) error {
	if r.copyPath == "" {
		return nil
	}
	data, err := r.encodeCopy(slices.DeleteFunc(r.all(), func(k *key) bool { return known.committed[k.id] != nil }))
	if err == nil {
		err = disk.WriteFile(r.copyPath, data)
	}
	if err == nil {
		err = disk.RemoveLeftovers(r.copyPath)
	}
	if err != nil {
		return fmt.Errorf("write the copy of the keys: %w", err)
	}
	return nil
}

func (r *keyring) all() []*key {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Collect(maps.Values(r.byID))
}

// readCopy returns the keys of the copy that can be read, and whether that is all of it.
func (r *keyring) readCopy(path string) (keys map[keyID]*key, sound bool) {
	data, err := os.ReadFile(path)
	masters, _ := r.master.load() // Without them, no bundle opens.
	keys = map[keyID]*key{}
	sound = err == nil
	for c := (cursor{rest: data}); c.more(); {
		b, err := r.unwrap(message{data: c.bytes()}, masters)
		if err != nil {
			sound = false
			continue
		}
		for _, k := range b.keys {
			keys[k.id] = k
		}
	}
	return keys, sound
}

// adopt stores keys that the stream has lost.
func (r *keyring) adopt(ctx context.Context, keys []*key) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	for chunk := range slices.Chunk(keys, maxBundleKeys) {
		err := r.storeLocked(ctx, chunk)
		if err != nil {
			return fmt.Errorf("store lost keys again: %w", err)
		}
	}
	return nil
}

// restoreKeys puts back what the key stream has lost and the copy has. If the two differ at all,
// both may lack a key, so the partition is suspect.
func (l *Log) restoreKeys(ctx context.Context, p *partition) error {
	err := p.keys.refresh(ctx)
	if err != nil {
		return err
	}
	copied, sound := p.keys.readCopy(p.keyCopyPath())
	stored := p.keys.all()
	p.suspect = !sound || len(stored) != len(copied)
	for _, k := range stored {
		delete(copied, k.id)
	}
	if len(copied) == 0 {
		return nil
	}
	p.suspect = true
	l.cfg.Logger.Warn("the key stream had lost keys; they are restored from their copy", "partition", p.number, "keys", len(copied))
	return p.keys.adopt(ctx, slices.Collect(maps.Values(copied)))
}

// startKeyCopy has the copy follow the stream from now on.
func (p *partition) startKeyCopy(ctx context.Context) error {
	p.keys.copyPath = p.keyCopyPath()
	if !p.suspect {
		return nil
	}
	// A stale copy may have brought back keys that a forget destroyed.
	err := p.sweepKeys(ctx)
	if err != nil {
		return err
	}
	p.keys.writing.Lock()
	defer p.keys.writing.Unlock()
	return p.keys.rewriteCopyLocked(p.forgets.Load())
}

// replaceRoot gives a partition that has lost its root key the backup's, or else a new one. Forgets
// are sealed under it, so a partition that has any gets a new one only in a repair.
func (l *Log) replaceRoot(ctx context.Context, p *partition, lost error) (*key, error) {
	p.suspect = true
	root := l.cfg.Backup.root(p.number)
	if root != nil {
		l.cfg.Logger.Warn("the root key was lost; it is restored from the backup", "partition", p.number)
		return root, p.keys.adopt(ctx, []*key{root})
	}
	forgets, err := p.records.headOf(ctx, forgetTopic)
	if err != nil {
		return nil, err
	}
	files, _ := l.ledger.files() // An unreadable folder has none.
	copied := slices.ContainsFunc(files, func(f ledgerFile) bool { return f.partition == p.number })
	if !l.cfg.Repair && (forgets > 0 || copied) {
		return nil, lost
	}
	p.rootReplaced = true
	root = &key{secret: newSecret()}
	return root, p.keys.adopt(ctx, []*key{root})
}
