package gateway

import (
	"bufio"
	"bytes"
	"context"

	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/car/teslamate"
	"github.com/weftlog/weft/services/adapters/car/viss"
	"github.com/weftlog/weft/services/adapters/home/frigate"
	"github.com/weftlog/weft/services/adapters/home/zigbee2mqtt"
	"github.com/weftlog/weft/services/adapters/phone/overland"
	"github.com/weftlog/weft/services/adapters/phone/owntracks"
	"github.com/weftlog/weft/services/adapters/wearable/autoexport"
)

// kind says how one kind of source is configured, reached and read.
type kind struct {
	// The keys that it takes besides commonKeys, and the schemes of its URL, separated by spaces.
	required, optional, schemes string

	mapping func(Source) adapters.Mapping
	// connect runs one connection until it fails. It is nil for an app that posts.
	connect func(context.Context, *source) error
	// reply is what such an app takes for an acknowledgement.
	reply string
}

const commonKeys = "kind name person visibility device"

var kinds = map[string]kind{
	"teslamate": overMQTT(subscription{prefix: "teslamate/cars", filter: "#"},
		func(Source) adapters.Mapping { return new(teslamate.Mapping) }),
	"zigbee2mqtt": overMQTT(subscription{prefix: "zigbee2mqtt", filter: "#"},
		func(Source) adapters.Mapping { return new(zigbee2mqtt.Mapping) }),
	"frigate": overMQTT(subscription{prefix: "frigate", filter: "events", dated: true},
		func(Source) adapters.Mapping { return frigate.Mapping{} }),

	"owntracks": posted(`[]`, func(m adapters.Message, out *adapters.Emitter) error {
		owntracks.Message(out, m.Topic, m.Payload)
		return nil
	}),
	"overland": posted(`{"result":"ok"}`, func(m adapters.Message, out *adapters.Emitter) error {
		return overland.Batch(out, bufio.NewReader(bytes.NewReader(m.Payload)))
	}),
	"health-auto-export": posted(`{}`, func(m adapters.Message, out *adapters.Emitter) error {
		return autoexport.Document(out, m.Payload)
	}),

	"viss": {
		required: "url", optional: "token ca_file interval signals", schemes: "ws wss", connect: connectVISS,
		mapping: func(s Source) adapters.Mapping { return &viss.Mapping{Units: s.Signals} },
	},
	"home-assistant": {
		required: "url token", optional: "ca_file people include exclude", schemes: "http https ws wss", connect: connectHomeAssistant,
	},
	"calendar": {
		required: "url", optional: "username password ca_file interval", schemes: "https http webcal", connect: pollCalendar,
	},
}

func (s Source) kind() (kind, bool) {
	if s.Kind == "owntracks" && s.URL != "" {
		return ownTracksOverMQTT(), true
	}
	k, ok := kinds[s.Kind]
	return k, ok
}

// ownTracksOverMQTT needs a topic, so that one person is not given the whole family's positions.
// A retained message carries its own time, so it gives the same event as when it was first sent.
func ownTracksOverMQTT() kind {
	k := overMQTT(subscription{filter: "#", dated: true}, func(s Source) adapters.Mapping {
		return stateless(func(m adapters.Message, out *adapters.Emitter) error {
			owntracks.Message(out, joinTopic(s.Topic, m.Topic), m.Payload)
			return nil
		})
	})
	k.required += " topic"
	return k
}

func overMQTT(sub subscription, mapping func(Source) adapters.Mapping) kind {
	return kind{required: "url", optional: "topic username password ca_file", schemes: "mqtt mqtts ws wss", mapping: mapping, connect: sub.connect}
}

func posted(reply string, mapping stateless) kind {
	return kind{required: "token", reply: reply, mapping: func(Source) adapters.Mapping { return mapping }}
}

// stateless makes a Mapping of a function that also reads files.
type stateless func(adapters.Message, *adapters.Emitter) error

func (read stateless) Map(m adapters.Message, out *adapters.Emitter) {
	// An empty message clears a retained one.
	if len(m.Payload) == 0 {
		return
	}
	if err := read(m, out); err != nil {
		out.Damaged(0, err)
	}
}
