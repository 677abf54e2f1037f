package access

import (
	"net/http"
	"strings"

	"github.com/weftlog/weft/services/internal/problem"
)

// Require admits requests that bear a valid token and are within its rate. Their context carries
// the principal (see From), and ends if the token is revoked.
func (t *Tokens) Require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		p := t.Authenticate(secret)
		if p == nil || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", "Bearer")
			problem.Write(w, http.StatusUnauthorized, "send a valid token as Authorization: Bearer TOKEN")
			return
		}
		if err := p.Admit(); err != nil {
			problem.Write(w, http.StatusTooManyRequests, err.Error())
			return
		}
		ctx, done := p.Bind(r.Context())
		defer done()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}
