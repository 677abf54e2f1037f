package access

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/engine/broker"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/problem"
)

// Action is something that a token may be allowed to do.
type Action string

// The actions. Anything that has none of its own is Operate.
const (
	Enter   Action = "connect" // Any valid token may.
	Publish Action = "publish events"
	Read    Action = "read memory"
	Query   Action = "run SQL"
	Operate Action = "operate Weft"
)

var allowed = map[Role][]Action{
	Owner:     {Publish, Read, Query, Operate},
	Gateway:   {Publish},
	Assistant: {Publish, Read},
	Analyst:   {Query},
}

// assistantTypes are the types under memory. that an assistant may publish. The others change
// how memory is derived or kept, which is for the owner.
var assistantTypes = []string{
	event.TypeFeedback, event.TypeMemoryUsed, event.TypeSectionWritten, event.TypeSkillWritten, event.TypeTrajectory,
	event.TypePlaceNamed,
}

// ErrRevoked is the cause of a context that ends because its token was revoked.
var ErrRevoked = errors.New("the token has been revoked")

// Principal is a token in use. Its errors wrap problem.ErrForbidden or problem.ErrOverloaded.
type Principal struct {
	Token
	// Serial is greater than that of any earlier token of the same name.
	Serial           uint64
	valid            context.Context
	revoke           context.CancelFunc
	events, requests *rate.Limiter
}

func newPrincipal(t Token) *Principal {
	p := &Principal{Token: t, events: limiter(t.EventsPerSecond, event.MaxBatchEvents), requests: limiter(t.RequestsPerSecond, 1)}
	p.valid, p.revoke = context.WithCancel(context.Background())
	return p
}

// limiter allows a burst of two seconds' worth, or minBurst if that is more.
func limiter(perSecond, minBurst int) *rate.Limiter {
	if perSecond == 0 {
		return rate.NewLimiter(rate.Inf, 0)
	}
	return rate.NewLimiter(rate.Limit(perSecond), max(2*perSecond, minBurst))
}

// May checks an action on a household or, given "", on none in particular.
func (p *Principal) May(action Action, household string) error {
	switch {
	case p.valid.Err() != nil:
		return fmt.Errorf("%w: %w", problem.ErrForbidden, ErrRevoked)
	case action != Enter && !slices.Contains(allowed[p.Role], action):
		return fmt.Errorf("%w: a token of the role %s may not %s", problem.ErrForbidden, p.Role, action)
	case household != "" && !p.Covers(household):
		return fmt.Errorf("%w: this token is for the household %s", problem.ErrForbidden, p.Household)
	}
	return nil
}

// Covers reports whether the token's rights extend to a household.
func (p *Principal) Covers(household string) bool { return !p.scoped() || household == p.Household }

// Viewer says whose private evidence a read includes, or "" for no one's. An owner gets the
// person asked for. An assistant gets its own person, and may not ask for another.
func (p *Principal) Viewer(asked string) (string, error) {
	if p.Role == Owner {
		return asked, nil
	}
	if asked != "" && asked != p.Person {
		return "", fmt.Errorf("%w: this token does not act for that person", problem.ErrForbidden)
	}
	return p.Person, nil
}

// Admit counts one request against the token's rate.
func (p *Principal) Admit() error {
	if p.RequestsPerSecond > 0 && !p.requests.Allow() {
		return fmt.Errorf("%w: this token is limited to %d requests a second", problem.ErrOverloaded, p.RequestsPerSecond)
	}
	return nil
}

// Bind returns a context that also ends when the token is revoked, and carries the principal.
func (p *Principal) Bind(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, principalKey{}, p))
	stop := context.AfterFunc(p.valid, func() { cancel(ErrRevoked) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

type principalKey struct{}

// From returns the principal that a context was bound to, or nil.
func From(ctx context.Context) *Principal {
	p, _ := ctx.Value(principalKey{}).(*Principal)
	return p
}

// Sender is who publishes. The zero value is the owner, who may publish anything.
type Sender struct {
	// Name is shown beside the sender's refusals.
	Name string
	// Admit, if set, may refuse a request of so many events with problem.ErrOverloaded.
	Admit func(events int) error
	// Check, if set, may refuse a valid event with an *event.FieldError.
	Check func(*event.Event) error
	// Viewer is the person whose private memory the sender reads, and so might write about.
	Viewer string
}

// Sender gives ingest the token's limits on what it may publish. Check May(Publish) first.
func (p *Principal) Sender() Sender {
	from := Sender{Name: p.Name}
	if p.EventsPerSecond > 0 {
		from.Admit = p.admitEvents
	}
	if p.Role != Owner {
		from.Check = p.checkEvent
	}
	if p.Role == Assistant {
		from.Viewer = p.Person
	}
	return from
}

func (p *Principal) admitEvents(n int) error {
	if !p.events.AllowN(time.Now(), max(n, 1)) {
		return fmt.Errorf("%w: this token is limited to %d events a second", problem.ErrOverloaded, p.EventsPerSecond)
	}
	return nil
}

func (p *Principal) checkEvent(e *event.Event) error {
	switch {
	case !p.owns(e.Source):
		return &event.FieldError{Field: "source", Reason: "this token may publish only as " + strings.Join(p.Sources, ", ")}
	case strings.HasPrefix(e.Type, "memory.") && (p.Role != Assistant || !slices.Contains(assistantTypes, e.Type)):
		return &event.FieldError{Field: "type", Reason: "only an owner may publish this type"}
	case p.Role == Assistant && movesHousehold(e):
		return &event.FieldError{Field: "data", Reason: "an assistant may not change the household's home or its time zone"}
	case e.Person == "" || e.Person == p.Person:
	case p.Role == Gateway && p.Person != "", p.Role == Assistant && e.Visibility == event.Private:
		return &event.FieldError{Field: "person", Reason: "this token does not act for that person"}
	}
	return nil
}

func movesHousehold(e *event.Event) bool {
	data, _ := e.Payload() // The event is valid.
	return graph.MovesHousehold(data)
}

// Grant is the token's rights on NATS. None includes publishing on a topic, or more of JetStream than its own consumer.
func (p *Principal) Grant() (broker.Grant, bool) {
	grant := broker.Grant{Name: p.Name, Publish: []string{p.Subject()}, Subscribe: []string{p.Inbox() + ".>"}}
	switch p.Role {
	case Owner:
		grant.Publish, grant.Subscribe = []string{"weft.ingest.>"}, []string{"_INBOX.>", "weft.>"}
		// A subscriber to ingest could take gateways' events, or answer them. The rest are in another account.
		grant.Except = []string{"weft.ingest.>", "weft.log.>", "weft.keys.>", "weft.tokens.>"}
	case Assistant:
		grant.Publish = append(grant.Publish, p.consumerSubjects()...)
		for _, topic := range []string{"scenes", "episodes", "facts", "states", "alerts"} {
			grant.Subscribe = append(grant.Subscribe, "weft."+topic+"."+p.Household+".>")
		}
		if p.Person != "" {
			grant.Subscribe = append(grant.Subscribe, "weft.private."+p.Household+"."+p.Person+".>")
		}
	case Analyst:
		return broker.Grant{}, false
	}
	return grant, true
}
