package wefttest

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/internal/testkit"
)

// AllowLoopback is the flag with which a server can reach a Receiver.
const AllowLoopback = "--webhook-allow=127.0.0.1"

// The answers of a Receiver that are no status.
const (
	Dead  = -1 // It drops the connection.
	Dying = -2 // It applies the message, and then drops the connection.
)

// Receiver is a webhook's other end. It verifies each message with the official library, and drops
// repeats by their webhook-id, as the specification advises.
type Receiver struct {
	Replica
	URL, Secret string

	mu      sync.Mutex
	answer  int
	posts   []Post
	applied map[string]bool
}

// Post is one request to a Receiver.
type Post struct {
	gjson.Result
	ID     string
	Answer int
}

// Webhook starts a receiver, and registers it with any further flags of weft webhook add.
func (s *Server) Webhook(household, name string, flags ...string) *Receiver {
	s.t.Helper()
	r := &Receiver{answer: http.StatusOK, applied: map[string]bool{}}
	var verifier *standardwebhooks.Webhook
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return // The sender was killed, or held the body back.
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if err := verifier.Verify(body, request.Header); err != nil {
			s.t.Errorf("the webhook %s: %v", name, err)
		}
		r.serveLocked(w, Post{gjson.ParseBytes(body), request.Header.Get("Webhook-Id"), r.answer})
	}))
	s.t.Cleanup(func() {
		// A server that is still running must not post to whoever gets the port next.
		select {
		case <-s.exited:
		default:
			_ = s.Household(household).RemoveWebhook(context.Background(), name) // The test may have removed it.
		}
		server.Close()
	})
	// A message can come before the secret does.
	r.mu.Lock()
	defer r.mu.Unlock()
	r.URL = server.URL + "/path-token-of-" + name
	r.Secret = strings.TrimSpace(s.Run(append([]string{"webhook", "add", name, r.URL, "--household", household}, flags...)...))
	verifier = testkit.Must(standardwebhooks.NewWebhook(r.Secret))
	return r
}

func (r *Receiver) serveLocked(w http.ResponseWriter, p Post) {
	r.posts = append(r.posts, p)
	if (p.Answer == http.StatusOK || p.Answer == Dying) && !r.applied[p.ID] {
		r.applied[p.ID] = true
		if p.Get("type").Str != "webhook.test" {
			r.Apply([]byte(p.Raw))
		}
	}
	if p.Answer == Dead || p.Answer == Dying {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(p.Answer)
}

// Answer sets the status of all later replies.
func (r *Receiver) Answer(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = status
}

// Posts lists the requests so far whose bodies hold a text.
func (r *Receiver) Posts(holding string) []Post {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.posts), func(p Post) bool { return !strings.Contains(strings.ToLower(p.Raw), holding) })
}

// Await returns the first request that holds a text in lower case, and got an answer.
func (s *Server) Await(r *Receiver, holding string, answer int) (found Post) {
	s.t.Helper()
	testkit.Until(s.t, "a webhook gets "+holding, func() bool {
		posts := r.Posts(holding)
		i := slices.IndexFunc(posts, func(p Post) bool { return p.Answer == answer })
		if i >= 0 {
			found = posts[i]
		}
		return i >= 0
	})
	return found
}
