package webhook

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/weftlog/weft/services/internal/testkit"
)

// These tests reach only their own servers, on loopback.

var testKey = []byte("0123456789abcdef0123456789abcdef")

func serve(t *testing.T, handle http.HandlerFunc) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handle(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func post(t *testing.T, g guard, url string) attempt {
	return newSender(g).send(t.Context(), registration{URL: url, Key: testKey}, "msg_1", []byte(`{"a":"é"}`), t.Context().Err)
}

func TestTheOfficialLibraryVerifiesAMessage(t *testing.T) {
	url, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body := testkit.Must(io.ReadAll(r.Body))
		if err := testkit.Must(standardwebhooks.NewWebhookRaw(testKey)).Verify(body, r.Header); err != nil {
			t.Error(err)
		}
		user, password, _ := r.BasicAuth()
		if got := strings.Join([]string{r.Method, r.RequestURI, user, password, string(body)}, " "); got != `POST /in?k=v me p@ss {"a":"é"}` {
			t.Errorf("the request is %s", got)
		}
		w.WriteHeader(http.StatusNoContent)
	})
	if a := post(t, allowing("127.0.0.1"), strings.Replace(url, "//", "//me:p%40ss@", 1)+"/in?k=v"); a.outcome != accepted {
		t.Errorf("%+v", a)
	}
}

func TestAMessageIsDeliveredOverTLS(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if err := testkit.Must(standardwebhooks.NewWebhookRaw(testKey)).Verify(testkit.Must(io.ReadAll(r.Body)), r.Header); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	s := newSender(allowing("127.0.0.1"))
	s.byScheme["https"].(*http.Transport).TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	if a := s.send(t.Context(), registration{URL: server.URL, Key: testKey}, "msg_1", []byte(`{}`), t.Context().Err); a.outcome != accepted {
		t.Errorf("%+v", a)
	}
}

func TestTheGuardSeesTheAddressThatIsDialled(t *testing.T) {
	url, requests := serve(t, func(http.ResponseWriter, *http.Request) {})
	byName := strings.Replace(url, "127.0.0.1", "localhost", 1)
	for _, url := range []string{url, byName, strings.Replace(byName, "http", "https", 1)} {
		if a := post(t, allowing(), url); a.outcome != unavailable || !strings.Contains(a.reason, "is not a public address") {
			t.Errorf("%s: %+v", url, a)
		}
	}
	if requests.Load() != 0 {
		t.Error("a request got through")
	}
	if a := post(t, allowing("127.0.0.1"), byName); a.outcome != accepted {
		t.Errorf("once allowed: %+v", a)
	}
	// Go never proxies loopback, so no server of this test could show it.
	for scheme, transport := range newSender(allowing()).byScheme {
		if transport.(*http.Transport).Proxy != nil {
			t.Errorf("%s may go through a proxy", scheme)
		}
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	target, followed := serve(t, func(http.ResponseWriter, *http.Request) {})
	for _, status := range []int{301, 302, 303, 307, 308} {
		url, _ := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, target, status) })
		a := post(t, allowing("127.0.0.1"), url)
		if a.outcome != unavailable || !strings.Contains(a.reason, "redirects are not followed") || followed.Load() != 0 {
			t.Errorf("%d: %+v", status, a)
		}
	}
}

func TestAFailureQuotesNeitherTheURLNorTheReply(t *testing.T) {
	echo, _ := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.RequestURI, http.StatusBadRequest) })
	garbled, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(conn, r.RequestURI+"\r\n\r\n")
		_ = conn.Close()
	})
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	// The near end of a connection is a port that nothing listens on, and that no one else can take.
	held := testkit.Must(net.Dial("tcp", strings.TrimPrefix(echo, "http://")))
	defer func() { _ = held.Close() }()
	for url, want := range map[string]string{
		echo: "400 Bad Request", garbled: "without an HTTP reply", untrusted.URL: "certificate", "http://" + held.LocalAddr().String(): "connection refused",
		strings.Replace(echo, "http", "https", 1): "TLS handshake",
	} {
		if a := post(t, allowing("127.0.0.1"), url+"/hush?key=hush"); !strings.Contains(a.reason, want) || strings.Contains(a.reason, "hush") {
			t.Errorf("want %q: %+v", want, a)
		}
	}
}

func TestABodyIsHeldBackIfItIsNoLongerDueOnceConnected(t *testing.T) {
	bodies := make(chan string, 1)
	url, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	})
	forgotten := func() error { return errors.New("forgotten") }
	a := newSender(allowing("127.0.0.1")).send(t.Context(), registration{URL: url}, "msg_1", []byte("{}"), forgotten)
	if body := testkit.Receive(t, bodies); body != "" || a.outcome == accepted {
		t.Errorf("the receiver got %q: %+v", body, a)
	}
}

func TestASilentReceiverTimesOut(t *testing.T) {
	ctx, expire := context.WithCancel(t.Context())
	url, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		expire()
		<-r.Context().Done()
	})
	a := newSender(allowing("127.0.0.1")).send(ctx, registration{URL: url}, "msg_1", []byte("{}"), t.Context().Err)
	if a.outcome != refused || !strings.Contains(a.reason, "did not answer") {
		t.Errorf("%+v", a)
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 7, 10, 12, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "120": 2 * time.Minute, "99999999999999999999": time.Hour,
		"Fri, 10 Jul 2026 12:00:30 GMT": 30 * time.Second, "Fri, 10 Jul 2026 11:00:00 GMT": 0, "Sat, 10 Jul 2027 12:00:00 GMT": time.Hour,
	} {
		if got := retryAfter(value, now); got != want {
			t.Errorf("%q is %v", value, got)
		}
	}
}
