package access

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/weftlog/weft/services/internal/disk"
)

// revokeDoubtful revokes every token that was stored before a message that is now lost, since
// that message may have been its revocation.
func (t *Tokens) revokeDoubtful(ctx context.Context) error {
	text, _ := os.ReadFile(t.store.HeadFile) // Without a sound one, a lost end goes unnoticed.
	kept, _ := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64)
	t.syncing.Lock()
	lost := t.lost
	if kept > t.seen {
		lost = t.seen + 1
	}
	t.syncing.Unlock()

	var doubtful []string
	t.mu.RLock()
	for name, e := range t.byName {
		if e.valid() && e.seq < lost {
			doubtful = append(doubtful, name)
		}
	}
	t.mu.RUnlock()
	for _, name := range doubtful {
		err := t.Revoke(ctx, name)
		if err != nil {
			return fmt.Errorf("revoke a token after a loss: %w", err)
		}
		t.logger.Warn("a token is revoked, because a lost record may have revoked it; make it again with weft token create", "token", name)
	}
	return t.saveHead()
}

// saveHead notes outside NATS how far the stream has come.
func (t *Tokens) saveHead() error {
	if t.store.HeadFile == "" {
		return nil
	}
	t.syncing.Lock()
	defer t.syncing.Unlock()
	return disk.WriteFile(t.store.HeadFile, fmt.Appendf(nil, "%d\n", t.seen))
}
