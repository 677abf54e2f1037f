package api

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/feed"
	"github.com/weftlog/weft/services/internal/problem"
)

const (
	streamPath = household + "stream"
	// accessToken is the parameter that RFC 6750 gives a client that cannot set a header.
	accessToken = "access_token"

	// The most streams that may be open in one process, and of one token that is not an owner's.
	maxStreams, maxStreamsOfToken = 1024, 32
)

func (a *API) getStream(r *request) (any, error) {
	s := feed.Subscription{Household: r.household, Viewer: r.viewer(), Person: r.handle("person"), Topics: r.list("topics")}
	after := feed.Cursor(cmp.Or(r.Header.Get("Last-Event-ID"), r.query.Get("after")))
	if err := cmp.Or(r.err, s.Validate(), after.Validate()); err != nil {
		return nil, err
	}
	release, err := a.streams.admit(r.principal)
	if err != nil {
		return nil, err
	}
	defer release()
	ctx, end := context.WithCancel(r.ctx)
	defer end()
	defer context.AfterFunc(a.Stopping, end)()

	// Before the reply begins, so that the stream has whatever its client does next.
	if after == feed.Next {
		after, err = a.Feed.Now(ctx, s)
		if err != nil {
			return nil, err
		}
	}
	events := beginEventStream(r.writer)
	if r.Method == http.MethodHead {
		return nil, nil
	}
	var heart sync.WaitGroup
	heart.Go(func() {
		events.beat(ctx)
		end()
	})
	_ = a.Feed.Follow(ctx, s, after, feed.Subscriber{Deliver: events.send}) // However it ends, the client reconnects.
	end()
	heart.Wait()
	return nil, nil
}

// withTokenFromURL serves a browser's EventSource. URLs end up in logs, so an owner's token is refused there.
func (a *API) withTokenFromURL(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		secret := r.URL.Query().Get(accessToken)
		if secret == "" {
			next.ServeHTTP(w, r)
			return
		}
		if r.Header.Get("Authorization") != "" {
			problem.Write(w, http.StatusBadRequest, "give the token either in Authorization or in "+accessToken+", not in both")
			return
		}
		if p := a.Tokens.Authenticate(secret); p != nil && p.Role == access.Owner {
			problem.Write(w, http.StatusForbidden, accessToken+" takes only an assistant's token; send an owner's in Authorization")
			return
		}
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+secret)
		next.ServeHTTP(w, r)
	})
}

// openStreams counts them. Its zero value has none.
type openStreams struct {
	mu      sync.Mutex
	all     int
	byToken map[*access.Principal]int
}

func (o *openStreams) admit(p *access.Principal) (release func(), err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.all >= maxStreams:
		return nil, problem.Refuse(http.StatusTooManyRequests, "this server has %d streams open, which is its limit", maxStreams)
	case o.byToken[p] >= maxStreamsOfToken && p.Role != access.Owner:
		return nil, problem.Refuse(http.StatusTooManyRequests, "this token has %d streams open, which is its limit; close one", maxStreamsOfToken)
	case o.byToken == nil:
		o.byToken = map[*access.Principal]int{}
	}
	o.all++
	o.byToken[p]++
	return func() { o.release(p) }, nil
}

func (o *openStreams) release(p *access.Principal) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.all--
	o.byToken[p]--
	if o.byToken[p] == 0 {
		delete(o.byToken, p)
	}
}
