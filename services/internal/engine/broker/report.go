package broker

import (
	"fmt"
	"log/slog"
	"strings"
)

// reporter is the server's logger. It is also the only way to learn that the server has failed.
type reporter struct {
	logger *slog.Logger
	fatal  chan error
	failed chan<- struct{}
	// corrupt is called with a block file that the server is about to read again and cut off.
	corrupt func(path string)
}

func (r *reporter) Noticef(string, ...any) {}
func (r *reporter) Debugf(string, ...any)  {}
func (r *reporter) Tracef(string, ...any)  {}

func (r *reporter) Warnf(format string, args ...any) {
	r.logger.Debug("NATS: " + fmt.Sprintf(format, args...))

	// The server holds the block's lock while it logs this.
	if strings.HasPrefix(format, "Filestore") && strings.Contains(format, "corrupt record state in %s") && len(args) > 0 {
		r.corrupt(fmt.Sprint(args[0]))
	}
}

func (r *reporter) Errorf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	r.logger.Warn("NATS: " + text)

	// A client's mistakes are logged too, and quote the client, but they start with its address.
	ours := strings.HasPrefix(text, "JetStream") || strings.HasPrefix(text, "Filestore")
	if ours && (strings.Contains(text, "ritical write error") || strings.Contains(text, "will be DISABLED")) {
		select {
		case r.failed <- struct{}{}:
		default:
		}
	}
}

func (r *reporter) Fatalf(format string, args ...any) {
	select {
	case r.fatal <- fmt.Errorf(format, args...):
	default:
	}
}
