package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/weftlog/weft/services/adapters"
)

// subscription says how a kind of source uses MQTT.
type subscription struct {
	prefix string // The default of Source.Topic.
	filter string // Below the prefix.
	// dated messages carry their own time, so the broker may keep them while the gateway is
	// away. Any others would be taken to have happened when it came back.
	dated bool
}

// refusedQoS is the broker's answer to a subscription that it does not allow.
const refusedQoS = 0x80

func (sub subscription) connect(ctx context.Context, s *source) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	prefix := strings.TrimSuffix(cmp.Or(s.Topic, sub.prefix), "/")
	filter := joinTopic(prefix, sub.filter)
	options, err := s.mqttOptions()
	if err != nil {
		return err
	}
	options.SetCleanSession(!sub.dated).
		SetConnectionLostHandler(func(_ mqtt.Client, err error) { fail(err) }).
		// A kept session delivers before the subscription is made again, so this is the default handler.
		SetDefaultPublishHandler(func(_ mqtt.Client, m mqtt.Message) {
			topic, ours := strings.CutPrefix(m.Topic()+"/", prefix+"/")
			topic = strings.TrimSuffix(topic, "/")
			if len(m.Payload()) > MaxMessageBytes {
				s.log.Warn("dropped a message over the limit", "topic", m.Topic(), "limit", MaxMessageBytes)
			} else if ours {
				if err := s.receive(ctx, adapters.Message{Topic: topic, Payload: m.Payload(), Retained: m.Retained()}); err != nil {
					fail(err)
					return
				}
			}
			m.Ack()
		})

	c := mqtt.NewClient(options)
	defer c.Disconnect(250)
	if err := await(ctx, c.Connect()); err != nil {
		return err
	}
	token := c.Subscribe(filter, 1, nil)
	if err := await(ctx, token); err != nil {
		return err
	}
	if token.(*mqtt.SubscribeToken).Result()[filter] == refusedQoS {
		return fmt.Errorf("the broker does not allow a subscription to %s", filter)
	}
	s.log.Info("connected", "topic", filter)
	<-ctx.Done()
	return context.Cause(ctx)
}

func (s *source) mqttOptions() (*mqtt.ClientOptions, error) {
	// The broker finds a session by its client's id, and two gateways must not share one.
	var state struct{ ClientID string }
	s.loadState(&state)
	if state.ClientID == "" {
		state.ClientID = "weft" + rand.Text()[:16] // Brokers need only accept 23 characters.
		if err := s.saveState(state); err != nil {
			return nil, err
		}
	}
	broker, _ := url.Parse(s.URL) // Validate has parsed it.
	if port := map[string]string{"mqtt": "1883", "mqtts": "8883"}[broker.Scheme]; port != "" && broker.Port() == "" {
		broker.Host = net.JoinHostPort(broker.Hostname(), port)
	}
	const mqtt311 = 4
	return mqtt.NewClientOptions().AddBroker(broker.String()).SetClientID(state.ClientID).SetProtocolVersion(mqtt311).
		SetUsername(s.Username).SetPassword(s.Password).SetTLSConfig(s.tls).SetConnectTimeout(replyTimeout).
		SetAutoReconnect(false).SetAutoAckDisabled(true), nil
}

func await(ctx context.Context, token mqtt.Token) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*replyTimeout, errors.New("the broker does not answer"))
	defer cancel()
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func joinTopic(prefix, rest string) string {
	return strings.TrimSuffix(strings.TrimSuffix(prefix, "/")+"/"+rest, "/")
}
