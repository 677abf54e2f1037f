package delivery

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func TestWebhooks(t *testing.T) {
	t.Parallel()
	s := wefttest.Start(t, noVectors, wefttest.AllowLoopback)
	var side sync.WaitGroup
	for name, test := range map[string]func(*testing.T, *wefttest.Server){
		"a failure is shown, and holds up no other": showsAFailure,
		"a smoke alarm":                postsAnAlarm,
		"410":                          disablesOnGone,
		"a private view":               postsAPrivateView,
		"a forget interrupts a retry":  dropsAForgottenRetry,
		"forgetting a whole household": forgetsAHouseholdsWebhooks,
		"mistakes and limits":          refusesBadWebhooks,
	} {
		side.Go(func() { t.Run(name, func(t *testing.T) { test(t, s.For(t)) }) })
	}
	side.Wait()
	// These restart the server.
	survivesKills(t, s)
	isInNoBackup(t, s)
}

func awaitState(t *testing.T, s *wefttest.Server, household, name, state string) (found client.Webhook) {
	t.Helper()
	testkit.Eventually(t, func() error {
		all, err := s.Household(household).Webhooks(t.Context())
		for _, found = range all {
			if found.Name == name && found.State == state {
				return nil
			}
		}
		return errors.Join(err, fmt.Errorf("%s is not %s: %+v", name, state, all))
	})
	return found
}

func showsAFailure(t *testing.T, s *wefttest.Server) {
	s.Publish("fails", fact("likes", "before"))
	down, up := s.Webhook("fails", "down", "--topics", "facts"), s.Webhook("fails", "up", "--topics", "facts")
	s.Run("webhook", "test", "down", "--household", "fails")
	down.Answer(http.StatusServiceUnavailable)
	if _, err := s.Try("webhook", "test", "down", "--household", "fails"); err == nil || !strings.Contains(err.Error(), "answered 503") {
		t.Errorf("a test of a failing receiver: %v", err)
	}
	s.Publish("fails", fact("likes", "jazz"), sensor("temperature", "20"))
	first := s.Await(down, "jazz", http.StatusServiceUnavailable)
	s.Publish("fails", fact("likes", "figs"))
	s.Await(up, "figs", http.StatusOK)

	failure := awaitState(t, s, "fails", "down", client.WebhookFailing).Failure
	if failure.Attempts == 0 || failure.Since.IsZero() || !failure.NextTry.After(failure.Since) {
		t.Errorf("the failure is %+v", failure)
	}
	_, _, metrics := call(t, http.MethodGet, s.URL+"/metrics", "")
	listed := s.Run("webhook", "list", "--household", "fails")
	if !strings.Contains(listed, "down: the receiver answered 503") || strings.Contains(metrics, `weft_webhooks{state="failing"} 0`) {
		t.Errorf("the metrics show no failure, or the list:\n%s", listed)
	}
	shown := listed + metrics + s.Log() + s.Run("webhook", "list", "--household", "fails", "--json")
	encoded := strings.TrimPrefix(down.Secret, "whsec_")
	for _, secret := range []string{"path-token", encoded, string(testkit.Must(base64.StdEncoding.DecodeString(encoded)))} {
		files := testkit.FilesWhere(t, s.Dir, func(data []byte) bool { return bytes.Contains(data, []byte(secret)) })
		if strings.Contains(shown, secret) || files != nil {
			t.Errorf("%q is shown, or is in %v", secret, files)
		}
	}

	down.Answer(http.StatusOK)
	s.Await(down, "figs", http.StatusOK)
	awaitState(t, s, "fails", "down", client.WebhookOK)
	facts := down.Posts(`"fact.`)
	retries := facts[:len(facts)-1]
	if slices.ContainsFunc(retries, func(p wefttest.Post) bool { return p.ID != first.ID || p.Raw != first.Raw }) {
		t.Errorf("before the second message came %v", retries)
	}
	if all := up.Posts(""); len(all) != 2 {
		t.Errorf("two new facts gave %v", all)
	}
}

func postsAnAlarm(t *testing.T, s *wefttest.Server) {
	r := s.Webhook("alarm", "pager", "--topics", "alerts")
	s.Publish("alarm", fact("likes", "tea"), sensor("smoke", "on"))
	s.Await(r, "alert.raised", http.StatusOK)
	s.Publish("alarm", sensor("smoke", "off"))
	s.Await(r, "alert.cleared", http.StatusOK)
	if all := r.Posts(""); len(all) != 2 || all[0].Get("data.kind").Str != "hazard" {
		t.Errorf("one alarm gave %v", all)
	}
}

func disablesOnGone(t *testing.T, s *wefttest.Server) {
	r := s.Webhook("gone", "hook", "--topics", "facts")
	r.Answer(http.StatusGone)
	s.Publish("gone", fact("likes", "tea"))
	awaitState(t, s, "gone", "hook", client.WebhookDisabled)
	r.Answer(http.StatusOK)
	s.Publish("gone", fact("likes", "figs"))
	s.Run("webhook", "retry", "hook", "--household", "gone")
	testkit.Eventually(t, func() error { return s.Differences(&r.Replica, "gone", url.Values{}, "facts") })

	s.Run("webhook", "remove", "hook", "--household", "gone")
	successor := s.Webhook("gone", "hook", "--topics", "facts")
	s.Publish("gone", fact("likes", "plums"))
	s.Await(successor, "plums", http.StatusOK)
	if len(r.Posts("plums")) > 0 || successor.Secret == r.Secret {
		t.Error("a removed webhook is still posted to, or its secret lives on")
	}
}

func postsAPrivateView(t *testing.T, s *wefttest.Server) {
	s.Publish("views", fact("likes", "tea"))
	receivers := map[string]*wefttest.Receiver{}
	for _, viewer := range []string{"mei", "jun", ""} {
		receivers[viewer] = s.Webhook("views", "for"+viewer, "--viewer", viewer, "--topics", "facts", "--from-start")
		s.Await(receivers[viewer], "tea", http.StatusOK)
	}
	// A first private event resets the view, and the receiver must not take what follows for repeats.
	s.Publish("views", wefttest.Private([]event.Event{fact("diagnosis", "zqsecret")})...)
	s.Publish("views", fact("likes", "figs"))
	for viewer, r := range receivers {
		testkit.Eventually(t, func() error { return s.Differences(&r.Replica, "views", url.Values{"viewer": {viewer}}, "facts") })
		if saw := len(r.Posts("zqsecret")) > 0; saw != (viewer == "mei") {
			t.Errorf("%q saw it: %v", viewer, saw)
		}
	}

	receipt := s.Run("forget", "--household", "views", "--person", "mei", "--yes", "--json")
	if !strings.Contains(receipt, `"webhooks":{"kept":["formei"]}`) {
		t.Errorf("the receipt is %s", receipt)
	}
	s.Publish("views", event.New("phone/jun", "1", time.Now(), &event.FactStated{Entity: "jun", Property: "likes", Value: "rain"}))
	testkit.Eventually(t, func() error {
		return s.Differences(&receivers["mei"].Replica, "views", url.Values{"viewer": {"mei"}}, "facts")
	})
}

func dropsAForgottenRetry(t *testing.T, s *wefttest.Server) {
	r := s.Webhook("retry", "hook", "--topics", "facts")
	r.Answer(http.StatusServiceUnavailable)
	s.Publish("retry", fact("doctor", "zqmarker"))
	s.Await(r, "zqmarker", http.StatusServiceUnavailable)
	s.Publish("retry", fact("likes", "figs"))
	s.Run("forget", "--household", "retry", "--event", "phone/mei:doctor-zqmarker", "--yes")
	before := len(r.Posts("zqmarker"))
	r.Answer(http.StatusOK)
	s.Await(r, "figs", http.StatusOK)
	if after := r.Posts("zqmarker")[before:]; len(after) > 0 {
		t.Errorf("after the forget came %v", after)
	}
}

func forgetsAHouseholdsWebhooks(t *testing.T, s *wefttest.Server) {
	s.Publish("leaver", fact("likes", "tea"))
	old := s.Webhook("leaver", "old")
	if preview := s.Run("forget", "--household", "leaver", "--all", "--dry-run", "--json"); !strings.Contains(preview, `"removed":["old"]`) {
		t.Errorf("the preview is %s", preview)
	}
	if receipt := s.Run("forget", "--household", "leaver", "--all", "--yes"); !strings.Contains(receipt, "Removed 1 webhook: old.") {
		t.Errorf("the receipt is %s", receipt)
	}
	next := s.Webhook("leaver", "next")
	s.Publish("leaver", fact("likes", "figs"))
	s.Await(next, "figs", http.StatusOK)
	if left := testkit.Must(s.Household("leaver").Webhooks(t.Context())); len(left) != 1 || len(old.Posts("figs")) > 0 {
		t.Errorf("the next household of that name has %v", left)
	}
}

func refusesBadWebhooks(t *testing.T, s *wefttest.Server) {
	h, own := s.Household("strict"), s.Webhook("strict", "taken").URL
	for want, request := range map[string]client.WebhookRequest{
		"name: must be a handle":    {Name: "A.b", URL: own},
		"that name exists":          {Name: "taken", URL: own},
		"url: is not of the form":   {Name: "a"},
		"::1 is not a public":       {Name: "a", URL: strings.Replace(own, "127.0.0.1", "[::1]", 1)},
		`topics: "scene" is not`:    {Name: "a", URL: own, Topics: []string{"scene"}},
		`viewer: "*" is not a hand`: {Name: "a", URL: own, Viewer: "*"},
	} {
		if _, err := h.AddWebhook(t.Context(), request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s: %v", want, err)
		}
	}
	for _, verb := range []string{"test", "retry", "remove"} {
		if _, err := s.Try("webhook", verb, "absent", "--household", "strict"); err == nil || !strings.Contains(err.Error(), "no webhook of that name") {
			t.Errorf("%s: %v", verb, err)
		}
	}
	// The household has no events, so these are sent nothing.
	var adding sync.WaitGroup
	for i := range 20 {
		adding.Go(func() {
			_, err := h.AddWebhook(t.Context(), client.WebhookRequest{Name: fmt.Sprint("n", i), URL: own, Topics: []string{"facts"}})
			if err != nil && !strings.Contains(err.Error(), "up to 16 webhooks") {
				t.Error(err)
			}
		})
	}
	adding.Wait()
	all := testkit.Must(h.Webhooks(t.Context()))
	if len(all) != 16 {
		t.Errorf("21 additions left %d", len(all))
	}
	for _, w := range all {
		check(t, h.RemoveWebhook(t.Context(), w.Name))
	}
}

// survivesKills has a receiver that drops repeats, and that dies after it has applied a message.
func survivesKills(t *testing.T, s *wefttest.Server) {
	r := s.Webhook("load", "mirror", "--topics", "scenes,episodes,facts,states")
	// The parts are interleaved, so that later ones merge and remove the scenes of earlier ones.
	chunks := slices.Collect(slices.Chunk(pastDay(2), 40))
	for part, fault := range []func(){
		func() { r.Answer(wefttest.Dying) },
		func() { r.Answer(wefttest.Dead) },
		func() { r.Answer(http.StatusOK) },
		func() { s.Run("rotate-key", "--yes") },
		func() { r.Answer(wefttest.Dying) },
		func() { s.Kill(); r.Answer(http.StatusOK); s.Restart() },
	} {
		heard := len(r.Posts(""))
		for n := part; n < len(chunks); n += 6 {
			s.Publish("load", chunks[n]...)
		}
		testkit.Until(t, "a delivery is under way", func() bool { return len(r.Posts("")) > heard })
		fault()
	}
	testkit.Eventually(t, func() error {
		return s.Differences(&r.Replica, "load", url.Values{}, "scenes", "episodes", "facts", "states")
	})
	awaitState(t, s, "load", "mirror", client.WebhookOK)
}

func isInNoBackup(t *testing.T, s *wefttest.Server) {
	backup := filepath.Join(t.TempDir(), "backup")
	s.Run("verify")
	s.Run("backup", backup)
	s.Stop()
	check(t, os.RemoveAll(filepath.Join(s.Dir, "log")))
	s.Run("restore", backup)
	s.Restart()
	if restored := testkit.Must(s.Household("load").Webhooks(t.Context())); len(restored) > 0 {
		t.Errorf("a restore brought back %v", restored)
	}
}
