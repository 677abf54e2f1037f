package broker

import (
	"crypto/subtle"

	"github.com/nats-io/nats-server/v2/server"
)

// Grant is what one token may do in the clients' account. What is not listed is denied.
type Grant struct {
	// Name identifies the token, to Disconnect.
	Name      string
	Publish   []string
	Subscribe []string
	// Except is never delivered, even to a wildcard that Subscribe allows.
	Except []string
}

func (g Grant) permissions() *server.Permissions {
	p := &server.Permissions{Publish: only(g.Publish), Subscribe: only(g.Subscribe)}
	p.Subscribe.Deny = append(p.Subscribe.Deny, g.Except...)
	return p
}

// Authenticator returns a token's grant, or false if the token is not valid.
type Authenticator func(token string) (Grant, bool)

func equal(given, secret string) bool {
	return secret != "" && subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// streamChanges are denied even to services, because a stream that denies deletes can still be
// deleted whole, or reconfigured.
var streamChanges = []string{"$JS.API.STREAM.DELETE.>", "$JS.API.STREAM.UPDATE.>", "$JS.API.STREAM.PURGE.*"}

// gate puts each new connection into its account.
type gate struct {
	server       *server.Server
	password     string
	authenticate Authenticator
}

// Check implements server.Authentication.
func (g *gate) Check(c server.ClientAuthentication) bool {
	opts := c.GetOpts()
	user, account := &server.User{}, clientsAccount
	switch {
	case equal(opts.Password, g.password):
		account = opts.Username
		if account == logAccount {
			user.Permissions = &server.Permissions{Publish: &server.SubjectPermission{Deny: streamChanges}}
		}
	case g.authenticate != nil:
		grant, ok := g.authenticate(opts.Token)
		if !ok {
			return false
		}
		user.Username = grant.Name
		user.Permissions = grant.permissions()
	default:
		return false
	}

	var err error
	if user.Account, err = g.server.LookupAccount(account); err != nil {
		return false
	}
	c.RegisterUser(user)
	if user.Username == "" {
		return true
	}
	// Disconnect finds a connection only once it is registered, so ask again after that.
	_, ok := g.authenticate(opts.Token)
	return ok
}

// only allows the subjects. To NATS, an empty list would allow everything.
func only(subjects []string) *server.SubjectPermission {
	if len(subjects) == 0 {
		return &server.SubjectPermission{Deny: []string{">"}}
	}
	return &server.SubjectPermission{Allow: subjects}
}

// Disconnect ends the connections that were admitted under a grant's name.
func (b *Broker) Disconnect(name string) error {
	s := b.current()
	open, err := s.Connz(connectionsOf(name))
	if err != nil {
		return err
	}
	for _, c := range open.Conns {
		_ = s.DisconnectClientByID(c.Cid) // It fails only for one that has gone.
	}
	return nil
}
