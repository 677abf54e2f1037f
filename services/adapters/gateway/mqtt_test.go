package gateway

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"syscall"
	"testing"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

// mosquitto is a real broker, with a password, that keeps its messages across a restart.
type mosquitto struct {
	t           *testing.T
	config, url string
	process     *exec.Cmd
	client      mqtt.Client
}

func newMosquitto(t *testing.T) *mosquitto {
	dir := t.TempDir()
	passwords := filepath.Join(dir, "passwords")
	check(t, exec.Command(peer.Program(t, "mosquitto_passwd"), "-b", "-c", passwords, "weft", "secret").Run())
	address := netip.MustParseAddrPort(testkit.FreeAddress(t))
	self, err := user.Current()
	check(t, err)

	b := &mosquitto{t: t, config: filepath.Join(dir, "mosquitto.conf"), url: "mqtt://" + address.String()}
	check(t, os.WriteFile(b.config, fmt.Appendf(nil, "listener %d 127.0.0.1\nuser %s\npassword_file %s\npersistence true\npersistence_location %s/\n",
		address.Port(), self.Username, passwords, dir), 0o600))
	t.Cleanup(b.stop)
	b.start()
	return b
}

func (b *mosquitto) start() {
	log := new(journal)
	b.process = exec.Command(peer.Program(b.t, "mosquitto"), "-c", b.config)
	b.process.Stderr = log
	check(b.t, b.process.Start())
	log.await(b.t, 1, " running")
	b.client = mqtt.NewClient(mqtt.NewClientOptions().AddBroker(b.url).SetUsername("weft").SetPassword("secret").SetAutoReconnect(false))
	b.await(b.client.Connect())
}

func (b *mosquitto) stop() {
	if b.process != nil && b.process.Process != nil {
		_ = b.process.Process.Signal(syscall.SIGTERM)
		_ = b.process.Wait()
	}
}

func (b *mosquitto) retain(topic, payload string) {
	b.await(b.client.Publish(topic, 1, true, payload))
}

func (b *mosquitto) await(token mqtt.Token) {
	b.t.Helper()
	testkit.Receive(b.t, token.Done())
	check(b.t, token.Error())
}

func TestMQTTSourcesThroughRestarts(t *testing.T) {
	b := newMosquitto(t)
	b.retain("teslamate/cars/1/speed", "11")
	b.retain("zigbee2mqtt/hall", `{"temperature":11}`)
	b.retain("owntracks/mei/pixel", ownTracksFix(1000000000))
	b.retain("owntracks/jun/pixel", ownTracksFix(1000000001))

	sources := []Source{{Kind: "teslamate"}, {Kind: "zigbee2mqtt"}, {Kind: "frigate"},
		{Kind: "owntracks", Topic: "owntracks/mei/pixel", Person: "mei"}, {Kind: "frigate", Name: "locked-out"}}
	for i := range sources {
		sources[i].URL = b.url
		sources[i].Username = "weft"
		sources[i].Password = "secret"
	}
	sources[4].Password = "wrong"
	r := newRig(t, sources...)
	live := func(round int, value string) {
		r.log.await(t, 4*round, "msg=connected")
		b.retain("teslamate/cars/1/speed", value)
		b.retain("zigbee2mqtt/hall", `{"temperature":`+value+`}`)
		r.events.await(t, 1, `"value":`+value)
		r.events.await(t, 1, `"state":"`+value)
	}
	live(1, "22")
	r.log.await(t, 1, "not Authorized")

	b.stop()
	b.start()
	live(2, "33")

	// While the gateway is away, the broker keeps only what carries its own time.
	check(t, r.Close())
	b.retain("teslamate/cars/1/speed", "44")
	b.retain("owntracks/mei/pixel", ownTracksFix(1000000002))
	b.retain("owntracks/mei/pixel", ownTracksFix(1000000003))
	b.await(b.client.Publish("frigate/events", 1, false, frigateEvent("new", "")))
	r.start(t)
	live(3, "55")
	for _, want := range []string{"mei 01:46:40 phone/mei-pixel", "mei 01:46:42", "mei 01:46:43", "home/hall"} {
		r.events.await(t, 1, want)
	}
	r.events.expect(t, 3, "Vehicle.Speed")
	r.events.expect(t, 3, "hall.temperature")
	r.events.expect(t, 3, "phone/")
}
