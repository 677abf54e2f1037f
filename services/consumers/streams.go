package consumers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/services/internal/access"
)

const (
	// ackWait is how long a client has to acknowledge a message, before it is delivered again.
	ackWait = 15 * time.Second
	// serialKey, in a stream's metadata, says which of the tokens that have had its name it belongs to.
	serialKey     = "weft_token"
	topicSubjects = "weft.>"
	// forgetHeader, on each message, is the household's last forget when it was written.
	forgetHeader = "Weft-Last-Forget"
)

// streams declares the streams and their consumers.
type streams struct {
	js       jetstream.JetStream
	replicas int
}

// Declare makes the consumers of existing tokens on a server that has just started, before it admits their clients.
func Declare(ctx context.Context, clients *nats.Conn, tokens *access.Tokens) error {
	js, err := jetstream.New(clients)
	if err != nil {
		return err
	}
	for _, p := range tokens.Assistants() {
		if _, _, err := (streams{js, 1}).declare(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// declare makes whichever of a token's stream and consumer is missing.
func (s streams) declare(ctx context.Context, p *access.Principal) (jetstream.Stream, jetstream.Consumer, error) {
	stream, err := s.open(ctx, p)
	// Another process, or Run, may have been quicker.
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		stream, err = s.open(ctx, p)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("declare the stream %s: %w", p.Stream(), err)
	}
	consumer, err := stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: p.Consumer(), AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait, MaxAckPending: maxQueued,
	})
	if err != nil {
		return nil, nil, fmt.Errorf("declare the consumer of %s: %w", p.Stream(), err)
	}
	return stream, consumer, nil
}

func (s streams) open(ctx context.Context, p *access.Principal) (jetstream.Stream, error) {
	stream, err := s.js.Stream(ctx, p.Stream())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return s.create(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	switch serial := serialOf(stream.CachedInfo()); {
	case serial == p.Serial:
		return stream, nil
	case serial > p.Serial:
		return nil, access.ErrRevoked
	}
	if err := s.delete(ctx, p.Stream()); err != nil {
		return nil, err
	}
	return s.create(ctx, p)
}

func serialOf(info *jetstream.StreamInfo) uint64 {
	serial, _ := strconv.ParseUint(info.Config.Metadata[serialKey], 10, 64) // Without one, it is no token's.
	return serial
}

func (s streams) create(ctx context.Context, p *access.Principal) (jetstream.Stream, error) {
	// A client can aim a reply at any subject that it can name, so this one is random.
	subjects := "feed." + rand.Text() + "." + topicSubjects
	return s.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: p.Stream(), Subjects: []string{subjects}, Replicas: s.replicas,
		Storage: jetstream.MemoryStorage, Retention: jetstream.WorkQueuePolicy,
		SubjectTransform: &jetstream.SubjectTransformConfig{Source: subjects, Destination: topicSubjects},
		Metadata:         map[string]string{serialKey: strconv.FormatUint(p.Serial, 10)},
	})
}

// renumber empties a stream, and moves its sequence past any that it has had, in this life or an earlier one. So a late
// acknowledgement matches no new message, and a process that has lost its turn does not take the gap for its client's work.
func renumber(ctx context.Context, stream jetstream.Stream) error {
	const gap = 1000
	next := max(uint64(time.Now().UnixMicro()), stream.CachedInfo().State.LastSeq+gap)
	return stream.Purge(ctx, jetstream.WithPurgeSequence(next))
}

// inletOf is what to put before a subject, so that the stream keeps the message under that subject.
func inletOf(info *jetstream.StreamInfo) string {
	return strings.TrimSuffix(info.Config.Subjects[0], topicSubjects)
}

func (s streams) delete(ctx context.Context, name string) error {
	err := s.js.DeleteStream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	return err
}
