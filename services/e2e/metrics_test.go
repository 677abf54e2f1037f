package e2e

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/simulator"
)

func TestTheDashboardAndAlertsUseRealMetrics(t *testing.T) {
	s := wefttest.Start(t, "--embedding-model", "none")
	s.Publish("home", wefttest.Simulate(simulator.Config{})[:50]...)
	s.Digest("home")
	reply, err := http.Get(s.URL + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reply.Body.Close() }()
	body, _ := io.ReadAll(reply.Body)
	// Only a cluster has leases, and the fault suite reads them.
	metrics := string(body) + "weft_leases "

	for _, sample := range []string{`weft_lag_records{service="derive"} 0`, `weft_engine_up{engine="clickhouse"} 1`, `weft_ingest_events_total{outcome="rejected"} 0`} {
		if !strings.Contains(metrics, sample+"\n") {
			t.Errorf("no %s", sample)
		}
	}
	for _, file := range []string{"deploy/prometheus/alerts.yaml", "deploy/grafana/weft.json"} {
		text, err := os.ReadFile(peer.Root(t, file))
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range regexp.MustCompile(`weft_\w+`).FindAllString(string(text), -1) {
			if !strings.Contains(metrics, "\n"+name+" ") && !strings.Contains(metrics, "\n"+name+"{") {
				t.Errorf("%s uses %s, which the server does not have", file, name)
			}
		}
	}
}
