package console

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestPassesExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPasses(linkLifetime)
		secret, _ := p.issue("mine")
		time.Sleep(linkLifetime - time.Second)
		if p.token(secret) != "mine" {
			t.Error("a pass ended early")
		}
		time.Sleep(time.Second)
		if p.token(secret) != "" || p.take(secret) != "" {
			t.Error("a pass outlived its time")
		}
	})
}

func TestOneTokenCannotCrowdOutAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPasses(sessionLifetime)
		owner, _ := p.issue("owner")
		var secrets []string
		for range maxPasses + 1 {
			time.Sleep(time.Second)
			secret, _ := p.issue("gateway")
			secrets = append(secrets, secret)
		}
		if p.token(owner) != "owner" || p.token(secrets[0]) != "" || p.token(secrets[1]) != "gateway" {
			t.Error("only the busy token's oldest pass should have ended")
		}
	})
}
