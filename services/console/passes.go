package console

import (
	"crypto/rand"
	"crypto/sha256"
	"sync"
	"time"
)

// maxPasses is how many links, and how many sessions, one token may have. One more ends its oldest.
const maxPasses = 32

// passes are short-lived secrets that stand for tokens. They are only in memory, so a restart ends them.
type passes struct {
	lifetime time.Duration

	mu sync.Mutex
	// byHash is keyed by hash, so that the time of a look-up says nothing about a secret.
	byHash map[[sha256.Size]byte]pass
}

type pass struct {
	token   string
	expires time.Time
}

func newPasses(lifetime time.Duration) *passes {
	return &passes{lifetime: lifetime, byHash: map[[sha256.Size]byte]pass{}}
}

func (p *passes) issue(token string) (secret string, expires time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, held := time.Now(), 0
	var oldest [sha256.Size]byte
	for hash, other := range p.byHash {
		if !now.Before(other.expires) {
			delete(p.byHash, hash)
		} else if other.token == token {
			held++
			if held == 1 || other.expires.Before(p.byHash[oldest].expires) {
				oldest = hash
			}
		}
	}
	if held >= maxPasses {
		delete(p.byHash, oldest)
	}

	secret, expires = rand.Text(), now.Add(p.lifetime)
	p.byHash[sha256.Sum256([]byte(secret))] = pass{token, expires}
	return secret, expires
}

// token is what a secret stands for, or "".
func (p *passes) token(secret string) string { return p.find(secret, false) }

// take is token, and ends the pass.
func (p *passes) take(secret string) string { return p.find(secret, true) }

func (p *passes) find(secret string, end bool) string {
	hash := sha256.Sum256([]byte(secret))
	p.mu.Lock()
	defer p.mu.Unlock()
	found := p.byHash[hash]
	if end {
		delete(p.byHash, hash)
	}
	if !time.Now().Before(found.expires) {
		return ""
	}
	return found.token
}
