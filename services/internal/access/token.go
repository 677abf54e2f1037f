// Package access decides who may do what. NATS, HTTP, MCP and SQL all ask it, so that the rules
// are the same on each. docs/security.md describes them.
package access

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// Role is what a token is for.
type Role string

// The roles.
const (
	Owner     Role = "owner"     // Everything, in every household.
	Gateway   Role = "gateway"   // Publishes from its own sources, to one household.
	Assistant Role = "assistant" // Reads one household, as one person or none, and adds its own notes.
	Analyst   Role = "analyst"   // Read-only SQL.
)

// Roles lists them all.
var Roles = []Role{Owner, Gateway, Assistant, Analyst}

// The rates of a token that is not an owner's, unless it is given others.
const (
	DefaultEventsPerSecond   = 10_000
	DefaultRequestsPerSecond = 200
)

// rootName is the name of the token that the server is started with.
const rootName = "owner"

// ErrInvalid means that a token cannot be made as described.
var ErrInvalid = errors.New("invalid token")

// Token describes a token. It never holds the secret.
type Token struct {
	// Name is a handle. It is also the token's SQL user, and the last part of its ingest subject.
	Name      string `json:"name"`
	Role      Role   `json:"role"`
	Household string `json:"household,omitempty"`
	// Person is for whom an assistant acts, or the only person that a gateway may name.
	Person string `json:"person,omitempty"`
	// Sources are those that it may publish as: FAMILY/DEVICE, where DEVICE may end in *.
	Sources []string `json:"sources,omitempty"`
	// Zero means the default, which for an owner is no limit. The limits apply in each process.
	EventsPerSecond   int `json:"events_per_second,omitempty"`
	RequestsPerSecond int `json:"requests_per_second,omitempty"`

	Created time.Time `json:"created,omitzero"`
	Revoked time.Time `json:"revoked,omitzero"`
}

func (t Token) withDefaults() Token {
	if t.Role == Assistant && len(t.Sources) == 0 {
		t.Sources = []string{"assistant/" + t.Name}
	}
	if t.Role != Owner && t.RequestsPerSecond == 0 {
		t.RequestsPerSecond = DefaultRequestsPerSecond
	}
	if t.scoped() && t.EventsPerSecond == 0 {
		t.EventsPerSecond = DefaultEventsPerSecond
	}
	return t
}

// scoped reports whether the token's role belongs to one household.
func (t Token) scoped() bool { return t.Role == Gateway || t.Role == Assistant }

func (t Token) validate() error {
	var faults []string
	fault := func(wrong bool, format string, args ...any) {
		if wrong {
			faults = append(faults, fmt.Sprintf(format, args...))
		}
	}
	const handle = "a handle (a-z, 0-9, _ and -)"
	fault(!event.ValidHandle(t.Name), "name must be %s", handle)
	fault(!slices.Contains(Roles, t.Role), "role must be one of %v", Roles)
	fault(t.scoped() && !event.ValidHandle(t.Household), "household must be %s", handle)
	fault(t.Person != "" && !event.ValidHandle(t.Person), "person must be %s", handle)
	fault((t.Role == Owner || t.Role == Analyst) && (t.Household != "" || t.Person != "" || len(t.Sources) > 0),
		"an %s's token covers every household, so it takes no household, person or sources", t.Role)
	fault(t.Role == Gateway && len(t.Sources) == 0, "a gateway needs sources, such as car/family-ev or home/*")
	fault(t.EventsPerSecond < 0 || t.RequestsPerSecond < 0, "a rate cannot be negative")
	for _, source := range t.Sources {
		family, device, _ := strings.Cut(source, "/")
		known := slices.Contains(event.Families, family) && (device == "*" || event.ValidHandle(strings.TrimSuffix(device, "*")))
		fault(!known, "source %q must be FAMILY/DEVICE, where the family is one of %v and the device may end in *", source, event.Families)
		fault(known && t.Role == Assistant && family != "assistant", "an assistant's sources start with assistant/")
	}
	if faults != nil {
		return fmt.Errorf("%w: %s", ErrInvalid, strings.Join(faults, "; "))
	}
	return nil
}

func (t Token) owns(source string) bool {
	return slices.ContainsFunc(t.Sources, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return source == pattern || open && strings.HasPrefix(source, prefix)
	})
}

// Inbox is the only prefix under which the token may await NATS replies. With a shared prefix,
// any client could listen to the others' replies.
func (t Token) Inbox() string { return "_INBOX." + t.Name }

// Subject is where the token publishes on NATS, or empty if it is not tied to one.
func (t Token) Subject() string {
	if !t.scoped() {
		return ""
	}
	return "weft.ingest." + t.Household + "." + t.Name
}

// StreamPrefix begins the name of every assistant's stream.
const StreamPrefix = "WEFT_FEED_"

// Stream is the name of the JetStream stream that holds an assistant's Consumer.
func (t Token) Stream() string { return StreamPrefix + t.Name }

// Consumer is the name of an assistant's durable consumer.
func (t Token) Consumer() string { return t.Name }

// consumerSubjects are those that bind to an assistant's consumer, pull and acknowledge. Each names that one
// consumer. An acknowledgement has two forms, and with > in place of the last stars, one would match the
// other form of any consumer.
func (t Token) consumerSubjects() []string {
	own := t.Stream() + "." + t.Consumer()
	return []string{
		"$JS.API.STREAM.INFO." + t.Stream(), "$JS.API.CONSUMER.INFO." + own, "$JS.API.CONSUMER.MSG.NEXT." + own,
		"$JS.ACK." + own + ".*.*.*.*.*", "$JS.ACK.*.*." + own + ".*.*.*.*.*",
	}
}

// OwnSource is the source of the events that Weft writes for an owner.
const OwnSource = "assistant/weft"

// Source is what the token writes as when it names no source: its first, or else the fallback.
func (t Token) Source(fallback string) string {
	if len(t.Sources) == 0 {
		return fallback
	}
	return strings.Replace(t.Sources[0], "*", t.Name, 1)
}
