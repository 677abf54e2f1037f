package eventlog

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/disk"
)

// The ledger folder keeps a copy of every forget outside NATS, because it is needed just when
// the log has been lost: a restore must not bring back what was forgotten after the backup.

// LedgerMarkFile is in every ledger folder, even that of a log that has forgotten nothing.
const LedgerMarkFile = "ledger.json"

// ledgerMark says whose ledger a folder is.
type ledgerMark struct {
	Log   string `json:"log"`
	Epoch uint16 `json:"epoch"`
}

// readLedgerMark returns the zero mark for a folder that has none.
func readLedgerMark(dir string) (mark ledgerMark, err error) {
	text, err := os.ReadFile(filepath.Join(dir, LedgerMarkFile))
	if dir == "" || errors.Is(err, fs.ErrNotExist) {
		return mark, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &mark)
	}
	if err != nil {
		return mark, fmt.Errorf("read the ledger in %s: %w", dir, err)
	}
	return mark, nil
}

func (m ledgerMark) check(genesis []byte, dir string) error {
	if m.Log != "" && m.Log != hex.EncodeToString(genesis) {
		return fmt.Errorf("the ledger in %s is that of another log", dir)
	}
	return nil
}

func (l *Log) markLedger(genesis []byte) error {
	dir := l.cfg.LedgerDir
	kept, err := readLedgerMark(dir)
	if err == nil {
		err = kept.check(genesis, dir)
	}
	mark := ledgerMark{hex.EncodeToString(genesis), max(l.epoch, kept.Epoch)}
	if err != nil || dir == "" || mark == kept {
		return err
	}
	return disk.WriteFile(filepath.Join(dir, LedgerMarkFile), must(json.Marshal(mark)))
}

// keepLedger copies an intent's hashes to the ledger folder, sealed under the root key.
func (p *partition) keepLedger(intent *Forget) error {
	if p.ledgerDir == "" {
		return nil
	}
	plain := (&Forget{ID: intent.ID, Household: intent.Household, Ledger: intent.Ledger}).encode()
	name := fmt.Sprintf("%d-%s", p.number, intent.ID)
	return disk.WriteFile(filepath.Join(p.ledgerDir, name), p.root.secret.seal(plain, binding(p.number, p.root.id, 0)))
}

// Unapplied lists the forgets in the ledger folder that the log does not hold, because it was
// restored from before them. Each has only its ID, Household and Ledger.
func (l *Log) Unapplied() ([]*Forget, error) {
	if l.cfg.LedgerDir == "" {
		return nil, nil
	}
	files, err := os.ReadDir(l.cfg.LedgerDir)
	if err != nil {
		return nil, err
	}
	var missing []*Forget
	for _, file := range files {
		var n uint16
		var id event.Position
		if _, err := fmt.Sscanf(file.Name(), "%d-p%x", &n, (*uint64)(&id)); err != nil || int(n) >= len(l.partitions) {
			continue
		}
		p := l.partitions[n]
		if p.forgets.Load().ids[id] {
			continue
		}
		forget, err := p.readLedger(filepath.Join(l.cfg.LedgerDir, file.Name()))
		if err != nil {
			return nil, fmt.Errorf("ledger file %s: %w", file.Name(), err)
		}
		missing = append(missing, forget)
	}
	return missing, nil
}

func (p *partition) readLedger(path string) (*Forget, error) {
	sealed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	plain, err := p.root.secret.unseal(sealed, binding(p.number, p.root.id, 0))
	if err != nil {
		return nil, err
	}
	return decodeForget(plain)
}
