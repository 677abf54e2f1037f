package broker

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
)

// serverReplies is how long to listen for more servers of a cluster, after the last that answered.
const serverReplies = 500 * time.Millisecond

// Admit answers external servers when they ask whether to admit a client (their "auth callout"),
// so that a token has the same grant there as on the embedded server. It lasts as long as the
// connection. seed is the secret half of the account key that the servers name as the issuer.
func (c *Conns) Admit(seed []byte, authenticate Authenticator) error {
	issuer, err := nkeys.ParseDecoratedNKey(seed)
	if err != nil {
		return fmt.Errorf("read the NATS issuer's seed: %w", err)
	}
	nc := c.JS.Conn()
	_, err = nc.QueueSubscribe(server.AuthCalloutSubject, "admit", func(m *nats.Msg) {
		// Without an answer, the server refuses the client.
		if verdict, err := judge(string(m.Data), issuer, authenticate); err == nil {
			_ = m.Respond([]byte(verdict))
		}
	})
	return errors.Join(err, nc.Flush())
}

func judge(claims string, issuer nkeys.KeyPair, authenticate Authenticator) (string, error) {
	request, err := jwt.DecodeAuthorizationRequestClaims(claims)
	if err != nil {
		return "", err
	}
	verdict := jwt.NewAuthorizationResponseClaims(request.UserNkey)
	verdict.Audience = request.Server.ID
	grant, ok := authenticate(request.ConnectOptions.Token)
	if !ok {
		verdict.Error = "the token is not valid"
		return verdict.Encode(issuer)
	}

	user := jwt.NewUserClaims(request.UserNkey)
	user.Name, user.Audience = grant.Name, clientsAccount
	permissions := grant.permissions()
	publish, subscribe := permissions.Publish, permissions.Subscribe
	user.Pub, user.Sub = jwt.Permission{Allow: publish.Allow, Deny: publish.Deny}, jwt.Permission{Allow: subscribe.Allow, Deny: subscribe.Deny}
	if verdict.Jwt, err = user.Encode(issuer); err != nil {
		return "", err
	}
	return verdict.Encode(issuer)
}

// Disconnect ends a grant's connections on external servers, through their system account.
func Disconnect(system *nats.Conn, name string) error {
	replies, err := system.SubscribeSync(system.NewInbox())
	if err != nil {
		return err
	}
	defer func() { _ = replies.Unsubscribe() }()
	query, _ := json.Marshal(connectionsOf(name)) // It holds only strings and numbers.
	if err := system.PublishRequest("$SYS.REQ.SERVER.PING.CONNZ", replies.Subject, query); err != nil {
		return err
	}

	for wait := requestTimeout; ; wait = serverReplies {
		m, err := replies.NextMsg(wait)
		if errors.Is(err, nats.ErrTimeout) && wait == serverReplies {
			return nil
		}
		var reply struct{ Data server.Connz }
		if err == nil {
			err = json.Unmarshal(m.Data, &reply)
		}
		if err != nil {
			return fmt.Errorf("list the connections: %w", err)
		}
		for _, c := range reply.Data.Conns {
			if _, err := system.Request("$SYS.REQ.SERVER."+reply.Data.ID+".KICK", fmt.Appendf(nil, `{"cid":%d}`, c.Cid), requestTimeout); err != nil {
				return fmt.Errorf("end a connection: %w", err)
			}
		}
	}
}

func connectionsOf(name string) *server.ConnzOptions {
	return &server.ConnzOptions{User: name, Account: clientsAccount, Username: true, Limit: server.DEFAULT_MAX_CONNECTIONS}
}
