package ingest

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/services/internal/disk"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/problem"
)

// failures classifies the failures of the log and of what it runs on. The first match counts.
var failures = []struct {
	class  *problem.Failure
	causes []error
}{
	{
		&problem.Failure{Status: http.StatusInsufficientStorage, Statement: "the disk is full; try again once the operator has freed some space"},
		[]error{disk.ErrFull},
	},
	{
		problem.Unavailable("the log is damaged, and trying again cannot help until it is repaired; weft verify says where"),
		[]error{eventlog.ErrDamaged, eventlog.ErrMissingKey},
	},
	{
		problem.Unavailable("this process cannot read the log: it lacks the master key, or is too old; trying again cannot help until that is fixed"),
		[]error{eventlog.ErrMasterKey, eventlog.ErrUpgradeRequired},
	},
	{
		problem.Unavailable("the events could not be stored, because the log is unavailable; send them again"),
		[]error{ErrUnavailable},
	},
	{
		problem.Unavailable("NATS does not answer; try again"),
		[]error{
			nats.ErrTimeout, nats.ErrNoResponders, nats.ErrConnectionClosed, nats.ErrConnectionReconnecting,
			nats.ErrDisconnected, nats.ErrReconnectBufExceeded, jetstream.ErrNoStreamResponse,
		},
	},
	{
		problem.Unavailable("NATS or a service behind it did not answer in time; try again"),
		[]error{context.DeadlineExceeded},
	},
}

// Classify gives a failure of the log its class, unless it has one.
func Classify(err error) error {
	if _, classified := errors.AsType[*problem.Failure](err); classified {
		return err
	}
	for _, failure := range failures {
		if slices.ContainsFunc(failure.causes, func(cause error) bool { return errors.Is(err, cause) }) {
			return failure.class.Wrap(err)
		}
	}
	return err
}

func (s *Service) conceal(err error) *problem.Concealed {
	return problem.Conceal(s.cfg.Logger, Classify(err), "service", "ingest")
}
