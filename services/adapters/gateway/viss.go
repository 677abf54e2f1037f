package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/car/viss"
)

const defaultVISSInterval = 2 * time.Second

// connectVISS subscribes to each path apart, since a car refuses those that it does not have.
func connectVISS(ctx context.Context, s *source) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conn, err := s.dial(ctx, s.URL, "VISSv3", "VISSv2")
	if err != nil {
		return err
	}
	filterKey := "type"
	if conn.Subprotocol() == "VISSv3" {
		filterKey = "variant"
	}
	period := strconv.FormatInt(cmp.Or(s.Interval, defaultVISSInterval).Milliseconds(), 10)
	paths := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(viss.Paths), maps.Keys(s.Signals)))))
	for _, path := range paths {
		request := map[string]any{"action": "subscribe", "path": path, "requestId": path,
			"filter": map[string]any{filterKey: "timebased", "parameter": map[string]string{"period": period}}}
		if s.Token != "" {
			request["authorization"] = s.Token
		}
		if err := conn.write(ctx, request); err != nil {
			return err
		}
	}
	s.log.Info("connected", "protocol", conn.Subprotocol())

	for left := len(paths); left > 0; {
		frame, err := conn.read(ctx)
		if err != nil {
			return err
		}
		message := gjson.ParseBytes(frame)
		switch refusal := message.Get("error"); {
		case !refusal.Exists():
			err = s.receive(ctx, adapters.Message{Payload: frame})
		case message.Get("action").Str == "subscription":
			// The subscription may have ended, as when the token expires. A new connection renews them all.
			err = fmt.Errorf("a subscription failed: %s", refusal.Get("reason"))
		default:
			left--
			s.log.Warn("the car refused a signal", "path", message.Get("requestId").Str, "reason", refusal.Get("reason").Str)
		}
		if err != nil {
			return err
		}
	}
	return errors.New("the car refused every signal")
}
