package eventlog

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

func TestOnlyALeaderWithAQuorumIsBelieved(t *testing.T) {
	fresh, silent, unseen := &jetstream.PeerInfo{Active: time.Second}, &jetstream.PeerInfo{Active: 13 * time.Second}, &jetstream.PeerInfo{}
	for name, c := range map[string]struct {
		leader   string
		replicas []*jetstream.PeerInfo
		want     bool
	}{
		"one follower is down": {"a", []*jetstream.PeerInfo{fresh, silent}, true},
		"woken from a pause":   {"a", []*jetstream.PeerInfo{silent, silent}, false},
		"just restarted":       {"a", []*jetstream.PeerInfo{unseen, unseen}, false},
		"during an election":   {"", []*jetstream.PeerInfo{fresh, fresh}, false},
		"two of five":          {"a", []*jetstream.PeerInfo{fresh, silent, silent, silent}, false},
	} {
		if got := stillLeads(jetstream.ClusterInfo{Leader: c.leader, Replicas: c.replicas}); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
