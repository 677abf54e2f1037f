package eventlog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/services/internal/pause"
)

const (
	// requestTimeout bounds one exchange with NATS. A cluster drops requests while it elects a
	// leader, so there it pays to ask again sooner.
	requestTimeout, clusterTimeout = 20 * time.Second, 4 * time.Second
	// A reader holds at most one fetch: this many messages, or this many bytes and one message.
	fetchMessages = 512
	fetchBytes    = 4 << 20
	// replicaLag is the pause before asking again when a replica answered that is behind.
	replicaLag = 20 * time.Millisecond
)

// stream reads a JetStream stream by sequence. It uses no consumers: they keep state that must
// be rebuilt after a restart, and a reader already knows where it stands.
type stream struct {
	js       jetstream.JetStream
	handle   jetstream.Stream
	name     string
	prefix   string
	patience time.Duration
}

type message struct {
	seq  uint64
	data []byte
}

// openStream creates the stream if need be. Nothing in it expires, and only an erasable one
// allows deletes.
func openStream(ctx context.Context, js jetstream.JetStream, name, prefix string, replicas int, erasable bool) (*stream, error) {
	if replicas > 1 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*clusterTimeout)
		defer cancel()
	}
	handle, err := js.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		handle, err = js.CreateStream(ctx, jetstream.StreamConfig{
			Name: name, Subjects: []string{prefix + "*"},
			Storage: jetstream.FileStorage, Replicas: replicas, Discard: jetstream.DiscardNew,
			DenyDelete: !erasable, DenyPurge: true, AllowDirect: true,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("open stream %s: %w", name, err)
	}
	if handle.CachedInfo().Config.Replicas > 1 {
		return &stream{js, handle, name, prefix, clusterTimeout}, nil
	}
	return &stream{js, handle, name, prefix, requestTimeout}, nil
}

// append stores data as message seq, or returns ErrConflict if that is not the next one.
func (s *stream) append(ctx context.Context, topic string, seq uint64, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	ack, err := s.js.Publish(ctx, s.prefix+topic, data, jetstream.WithExpectLastSequence(seq-1))
	if IsWrongSequence(err) {
		return ErrConflict
	}
	if err != nil {
		return fmt.Errorf("append to %s: %w", s.name, err)
	}
	if ack.Sequence != seq { // A server that has just cut a damaged file off.
		return fmt.Errorf("%w: %s stored message %d as %d", ErrDamaged, s.name, seq, ack.Sequence)
	}
	return nil
}

// IsWrongSequence reports whether JetStream refused a conditional write because another came first.
func IsWrongSequence(err error) bool {
	const wrongLastSequenceInCluster = 10164
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || api.ErrorCode == wrongLastSequenceInCluster)
}

// head is the last sequence that the stream's leader has stored.
func (s *stream) head(ctx context.Context) (uint64, error) {
	state, err := s.state(ctx)
	return state.LastSeq, err
}

func (s *stream) state(ctx context.Context) (jetstream.StreamState, error) {
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	for {
		var info struct {
			State   jetstream.StreamState `json:"state"`
			Cluster jetstream.ClusterInfo `json:"cluster"`
		}
		if err := s.askLeader(ctx, "INFO", "", &info); err != nil || !s.replicated() || stillLeads(info.Cluster) {
			return info.State, err
		}
		time.Sleep(5 * replicaLag)
	}
}

// stillLeads tells a leader's answer from those that may be behind: a follower's during an
// election, and that of a leader which has resumed after a pause and is yet to learn of its successor.
func stillLeads(cluster jetstream.ClusterInfo) bool {
	const beforeAnyElection = 3500 * time.Millisecond // NATS waits at least 4 s.
	heard := 0
	for _, replica := range cluster.Replicas {
		if replica.Active < beforeAnyElection && (replica.Active > 0 || replica.Current) {
			heard++
		}
	}
	return cluster.Leader != "" && 2*heard >= len(cluster.Replicas)
}

func (s *stream) replicated() bool { return s.handle.CachedInfo().Config.Replicas > 1 }

// confirm repeats a check that failed with a Permanent error, for as long as an election takes.
// Readers stop on such an error, and a replica that is merely behind can cause one too.
func (s *stream) confirm(ctx context.Context, check func() error) error {
	err := check()
	for end := time.Now().Add(s.patience); Permanent(err) && s.replicated() && time.Now().Before(end); err = check() {
		pause.For(ctx, 10*replicaLag)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return err
}

// headOf is the sequence of the last message on a topic, or zero.
func (s *stream) headOf(ctx context.Context, topic string) (uint64, error) {
	var got struct {
		Message struct {
			Seq uint64 `json:"seq"`
		} `json:"message"`
	}
	err := s.askLeader(ctx, "MSG.GET", fmt.Sprintf(`{"last_by_subj":%q}`, s.prefix+topic), &got)
	if api, ok := errors.AsType[*jetstream.APIError](err); ok && api.ErrorCode == jetstream.JSErrCodeMessageNotFound {
		return 0, nil
	}
	return got.Message.Seq, err
}

// askLeader bypasses the client's stream handle, which lets any replica answer a get, and whose
// Info is not safe for concurrent use.
func (s *stream) askLeader(ctx context.Context, verb, request string, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	msg, err := s.js.Conn().RequestWithContext(ctx, "$JS.API.STREAM."+verb+"."+s.name, []byte(request))
	if err != nil {
		return fmt.Errorf("ask about %s: %w", s.name, err)
	}
	var failure struct {
		Error *jetstream.APIError `json:"error"`
	}
	if json.Unmarshal(msg.Data, &failure) == nil && failure.Error != nil {
		return fmt.Errorf("ask about %s: %w", s.name, failure.Error)
	}
	return json.Unmarshal(msg.Data, reply)
}

// fetch returns up to limit messages of a topic ("*" for all), starting at sequence from, which
// the caller knows to have been reached. It returns none only if the stream has lost them.
func (s *stream) fetch(ctx context.Context, topic string, from uint64, limit int) ([]message, error) {
	const attempts = 50
	for range attempts {
		batch, err := s.fetchOnce(ctx, topic, from, limit)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", s.name, err)
		}
		if len(batch) > 0 || !s.replicated() {
			return batch, nil
		}
		time.Sleep(replicaLag)
	}
	return nil, fmt.Errorf("read %s: its replicas have not reached message %d", s.name, from)
}

func (s *stream) fetchOnce(ctx context.Context, topic string, from uint64, limit int) ([]message, error) {
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	nc := s.js.Conn()
	replies, err := nc.SubscribeSync(nc.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = replies.Unsubscribe() }()

	request := fmt.Appendf(nil, `{"seq":%d,"next_by_subj":%q,"batch":%d,"max_bytes":%d}`, from, s.prefix+topic, limit, fetchBytes)
	if err := nc.PublishRequest("$JS.API.DIRECT.GET."+s.name, replies.Subject, request); err != nil {
		return nil, err
	}
	var batch []message
	for {
		msg, err := replies.NextMsgWithContext(ctx)
		if err != nil {
			return nil, err
		}
		switch status := msg.Header.Get("Status"); status {
		case "":
		case "204", "404": // The end of the batch; nothing found.
			return batch, nil
		default:
			return nil, fmt.Errorf("NATS answered %s %s", status, msg.Header.Get("Description"))
		}
		seq, err := strconv.ParseUint(msg.Header.Get(nats.JSSequence), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("a reply has no sequence: %w", err)
		}
		batch = append(batch, message{seq, msg.Data})
	}
}

// scan calls fn for a topic's messages with after < sequence <= last. Gaps are fn's to notice.
func (s *stream) scan(ctx context.Context, topic string, after, last uint64, fn func(message) error) error {
	for after < last {
		batch, err := s.fetch(ctx, topic, after+1, int(min(last-after, fetchMessages)))
		if err != nil || len(batch) == 0 {
			return err
		}
		for _, m := range batch {
			if m.seq > last {
				return nil
			}
			if err := fn(m); err != nil {
				return err
			}
			after = m.seq
		}
	}
	return nil
}

// erase overwrites a message on disk. One that is already gone is not an error.
func (s *stream) erase(ctx context.Context, seq uint64) error {
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	err := s.handle.SecureDeleteMsg(ctx, seq)
	if err == nil {
		return nil
	}
	if next, again := s.fetch(ctx, "*", seq, 1); again == nil && len(next) > 0 && next[0].seq > seq {
		return nil
	}
	return fmt.Errorf("erase message %d of %s: %w", seq, s.name, err)
}
