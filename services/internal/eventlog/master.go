package eventlog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/weftlog/weft/services/internal/disk"
)

// ErrMasterKey means that the master key file is absent, malformed or another log's.
var ErrMasterKey = errors.New("the master key does not open this log")

// master is the file of master keys, one to a line. The first wraps; any others are left from
// a rotation that is under way. It is read at each use, so that every process sees a rotation.
type master struct{ path string }

// masterID tells which master key wrapped a bundle.
func masterID(s secret) keyID {
	sum := sha256.Sum256(s[:])
	return keyID(sum[:])
}

func (m *master) load() ([]secret, error) {
	text, err := os.ReadFile(m.path)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMasterKey, err)
	}
	var secrets []secret
	for line := range strings.FieldsSeq(string(text)) {
		b, err := hex.DecodeString(line)
		if err != nil || len(b) != len(secret{}) {
			return nil, fmt.Errorf("%w: each line of %s must be 64 hexadecimal digits", ErrMasterKey, m.path)
		}
		secrets = append(secrets, secret(b))
	}
	if len(secrets) == 0 {
		return nil, fmt.Errorf("%w: %s is empty", ErrMasterKey, m.path)
	}
	return secrets, nil
}

func (m *master) save(secrets ...secret) error {
	var text []byte
	for _, s := range secrets {
		text = append(hex.AppendEncode(text, s[:]), '\n')
	}
	return disk.WriteFile(m.path, text)
}

func (m *master) createIfAbsent() error {
	if _, err := os.Stat(m.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return m.save(newSecret())
}

func newSecret() secret { return secret(random(len(secret{}))) }

// RotateMasterKey wraps every key under a new master key, and drops the old one from its file.
// Copies of wrapped keys that linger, in Raft logs or backups, are then useless without the old
// file. If it is interrupted, the file holds both keys and all still works: run it again.
func (l *Log) RotateMasterKey(ctx context.Context) error {
	old, err := l.master.load()
	if err != nil {
		return err
	}
	fresh := newSecret()
	if err := l.master.save(append([]secret{fresh}, old...)...); err != nil {
		return err
	}
	for _, p := range l.partitions {
		if err := p.sweepKeys(ctx); err != nil {
			return fmt.Errorf("rewrap the keys of partition %d: %w", p.number, err)
		}
	}
	return l.master.save(fresh)
}
