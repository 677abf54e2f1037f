package eventlog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/disk"
)

// ledgerMarkFile is in every ledger folder, even that of a log that has forgotten nothing.
const ledgerMarkFile = "ledger.json"

// ledgerFolder keeps a copy of every forget outside NATS, because it is needed just when the log
// has been lost: a restore must not bring back what was forgotten after the backup.
type ledgerFolder struct {
	dir string // Empty keeps nothing.

	mu          sync.Mutex
	mark        ledgerMark // Zero if it is absent or damaged.
	markDamaged bool
}

// ledgerMark says whose ledger a folder is, and what a complete one has.
type ledgerMark struct {
	Log   string `json:"log"`
	Epoch uint16 `json:"epoch"`
	// Forgets is the least number of files.
	Forgets int `json:"forgets"`
	// Since is the first epoch after a forget was lost from both the log and the ledger.
	Since uint16 `json:"since,omitempty"`
	// Sum tells a damaged mark from another log's. The first release wrote none.
	Sum string `json:"sum"`
}

func (m ledgerMark) sum() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %d %d", m.Log, m.Epoch, m.Forgets, m.Since))
	return hex.EncodeToString(sum[:8])
}

func (m ledgerMark) check(genesis []byte, dir string) error {
	if m.Log != "" && m.Log != hex.EncodeToString(genesis) {
		return fmt.Errorf("the ledger in %s is that of another log: move it aside, or name the right one", dir)
	}
	return nil
}

func openLedger(dir string) (*ledgerFolder, error) {
	ledger := &ledgerFolder{dir: dir}
	text, err := os.ReadFile(filepath.Join(dir, ledgerMarkFile))
	if dir == "" || errors.Is(err, fs.ErrNotExist) {
		return ledger, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the ledger: %w", err)
	}
	var mark ledgerMark
	err = json.Unmarshal(text, &mark)
	ledger.markDamaged = err != nil || mark.Sum != "" && mark.Sum != mark.sum()
	if !ledger.markDamaged {
		ledger.mark = mark
	}
	return ledger, nil
}

func (d *ledgerFolder) saveMarkLocked(mark ledgerMark) error {
	mark.Sum = mark.sum()
	d.mark, d.markDamaged = mark, false
	return disk.WriteFile(filepath.Join(d.dir, ledgerMarkFile), must(json.Marshal(mark)))
}

// ledgerFile names the copy of one forget.
type ledgerFile struct {
	partition uint16
	id        event.Position
}

func (f ledgerFile) String() string { return fmt.Sprintf("%d-%s", f.partition, f.id) }

func (d *ledgerFolder) files() ([]ledgerFile, error) {
	entries, err := os.ReadDir(d.dir)
	if d.dir == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []ledgerFile
	for _, entry := range entries {
		var file ledgerFile
		_, err := fmt.Sscanf(entry.Name(), "%d-p%x", &file.partition, (*uint64)(&file.id))
		if err == nil && file.String() == entry.Name() {
			files = append(files, file)
		}
	}
	return files, err
}

func (d *ledgerFolder) path(p *partition, id event.Position) string {
	return filepath.Join(d.dir, ledgerFile{p.number, id}.String())
}

// read returns a forget with only its ID, Household and Ledger.
func (d *ledgerFolder) read(p *partition, id event.Position) (*Forget, error) {
	sealed, err := os.ReadFile(d.path(p, id))
	if err != nil {
		return nil, err
	}
	plain, err := p.root.secret.unseal(sealed, binding(p.number, p.root.id, 0))
	if err != nil {
		return nil, err
	}
	forget, err := decodeForget(plain)
	if err == nil && forget.ID != id {
		return nil, errors.New("it is the copy of another forget")
	}
	return forget, err
}

func (d *ledgerFolder) write(p *partition, intent *Forget) error {
	plain := (&Forget{ID: intent.ID, Household: intent.Household, Ledger: intent.Ledger}).encode()
	return disk.WriteFile(d.path(p, intent.ID), p.root.secret.seal(plain, binding(p.number, p.root.id, 0)))
}

// keep copies an intent's hashes to the folder, sealed under the root key, and counts it in the mark.
func (d *ledgerFolder) keep(p *partition, intent *Forget) error {
	if d.dir == "" {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	files, err := d.files()
	if err != nil {
		return err
	}
	mark := d.mark
	mark.Forgets = max(mark.Forgets, len(files)) // Other processes add files too.
	if !slices.Contains(files, ledgerFile{p.number, intent.ID}) {
		mark.Forgets++
	}
	err = d.write(p, intent)
	if err != nil {
		return err
	}
	return d.saveMarkLocked(mark)
}

// syncLedger writes again from the log whatever the folder has lost. The mark comes last, so that
// it never vouches for a folder that is incomplete.
func (l *Log) syncLedger(ctx context.Context) error {
	d := l.ledger
	if d.dir == "" {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	rewritten := 0
	for _, p := range l.partitions {
		n, err := l.syncLedgerOf(ctx, p)
		if err != nil {
			return fmt.Errorf("write the ledger again: %w", err)
		}
		rewritten += n
	}
	if d.markDamaged {
		rewritten++
	}
	if rewritten > 0 {
		l.cfg.Logger.Warn("the ledger had missing or damaged files; they are written again from the log", "folder", d.dir, "files", rewritten)
	}
	files, err := d.files()
	if err != nil {
		return err
	}
	mark := ledgerMark{Log: hex.EncodeToString(l.genesis), Epoch: max(l.epoch, d.mark.Epoch), Forgets: len(files), Since: d.mark.Since}
	for _, g := range l.AllGaps() {
		if g.Cause == CauseLedger {
			mark.Since = max(mark.Since, g.Epoch+1)
		}
	}
	if mark.sum() == d.mark.Sum {
		return nil
	}
	return d.saveMarkLocked(mark)
}

func (l *Log) syncLedgerOf(ctx context.Context, p *partition) (rewritten int, err error) {
	d, known := l.ledger, p.forgets.Load()
	files, err := d.files()
	if err != nil {
		return 0, err
	}
	sound := map[event.Position]bool{}
	for _, file := range files {
		if file.partition != p.number {
			continue
		}
		_, unreadable := d.read(p, file.id)
		sound[file.id] = unreadable == nil
		if unreadable == nil || known.intents[file.id] {
			continue
		}
		aside := filepath.Join(d.dir, "damaged-"+file.String())
		l.cfg.Logger.Warn("a file of the ledger is damaged, and the log no longer has its forget", "moved_to", aside, "error", unreadable)
		err := os.Rename(d.path(p, file.id), aside)
		if err != nil {
			return 0, err
		}
	}
	for id := range known.intents {
		if sound[id] {
			continue
		}
		intent, err := p.intentAt(ctx, id)
		if err == nil {
			err = d.write(p, intent)
		}
		if err != nil {
			return 0, err
		}
		if known.pending == nil || known.pending.ID != id { // The pending forget may not have written its file yet.
			rewritten++
		}
	}
	return rewritten, nil
}

func (p *partition) intentAt(ctx context.Context, id event.Position) (*Forget, error) {
	f, err := p.frameAt(ctx, id.Seq())
	if err != nil {
		return nil, err
	}
	return p.readForget(ctx, f)
}

// Unapplied lists the forgets in the ledger folder that are not in force in the log, because it
// was restored from before them or has lost their records. Each has only its ID, Household and Ledger.
func (l *Log) Unapplied() ([]*Forget, error) { return l.unapplied(context.Background()) }

func (l *Log) unapplied(ctx context.Context) ([]*Forget, error) {
	files, err := l.ledger.files()
	if err != nil {
		return nil, err
	}
	var missing []*Forget
	for _, p := range l.partitions {
		var absent []*Forget
		for _, file := range files {
			if file.partition != p.number || p.forgets.Load().inForce(file.id) {
				continue
			}
			forget, err := l.ledger.read(p, file.id)
			if err != nil {
				return nil, fmt.Errorf("ledger file %s: %w", file, err)
			}
			absent = append(absent, forget)
		}
		absent, err = p.dropRepeated(ctx, absent)
		if err != nil {
			return nil, err
		}
		missing = append(missing, absent...)
	}
	return missing, nil
}

// dropRepeated leaves out the forgets whose hashes are all in later ones, which applied them again.
func (p *partition) dropRepeated(ctx context.Context, absent []*Forget) ([]*Forget, error) {
	if len(absent) == 0 {
		return nil, nil
	}
	lacking, earliest := map[Identity]bool{}, event.Latest
	for _, forget := range absent {
		earliest = min(earliest, forget.ID)
		for _, id := range forget.Ledger {
			lacking[id] = true
		}
	}
	known := p.forgets.Load()
	for id := range known.intents {
		if id < earliest || !known.inForce(id) {
			continue
		}
		intent, err := p.intentAt(ctx, id)
		if err != nil {
			return nil, err
		}
		for _, id := range intent.Ledger {
			delete(lacking, id)
		}
	}
	return slices.DeleteFunc(absent, func(f *Forget) bool {
		return !slices.ContainsFunc(f.Ledger, func(id Identity) bool { return lacking[id] })
	}), nil
}

// ErrIncompleteLedger means that a restore could bring back events that were forgotten after the backup.
var ErrIncompleteLedger = errors.New("whatever was forgotten after the backup could come back")

// checkComplete makes sure that the folder has every forget that came after a backup.
func (d *ledgerFolder) checkComplete(b *Backup) error {
	incomplete := func(format string, args ...any) error {
		return fmt.Errorf("%s, so %w", fmt.Sprintf(format, args...), ErrIncompleteLedger)
	}
	files, err := d.files()
	switch {
	case err != nil:
		return err
	case d.mark.Log == "":
		return incomplete("there is no ledger in %s, or its %s is damaged", d.dir, ledgerMarkFile)
	case d.mark.Since > b.Epoch:
		return incomplete("the ledger in %s lacks a forget that was lost to damage", d.dir)
	}
	for _, file := range files {
		root := b.root(file.partition)
		if root == nil {
			return incomplete("the ledger in %s has the stray file %s", d.dir, file)
		}
		_, err := d.read(&partition{number: file.partition, root: root}, file.id)
		if err != nil && !slices.Contains(b.intents, file) {
			return incomplete("the file %s of the ledger in %s is damaged", file, d.dir)
		}
	}
	// A forget that the backup already has needs no file, provided that the mark's count includes it. If
	// the count is too low for that, the ledger is older than the backup.
	known := len(files)
	for _, intent := range b.committed {
		if !slices.Contains(files, intent) {
			known++
		}
	}
	switch {
	case known < d.mark.Forgets:
		return incomplete("the ledger in %s has %d of its %d files", d.dir, len(files), d.mark.Forgets)
	case known > max(d.mark.Forgets, len(files)):
		return incomplete("the ledger in %s is older than the backup", d.dir)
	}
	return nil
}
