// Package console serves the pages in which people see and audit their memory. The pages use the
// same routes as every other client, under the rights of the token that signed in.
package console

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/problem"
)

// Path is where the console is served.
const Path = "/console/"

// LinksPath is where a token's holder asks for a Link.
const LinksPath = Path + "links"

// policy allows only the console's own files. Trusted types make the browser refuse any script that
// would turn a string into markup, so that users' text stays text even if a view has a mistake.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

const (
	linkLifetime    = 15 * time.Minute
	sessionLifetime = 12 * time.Hour
	// maxSignInBytes bounds the body of a sign-in.
	maxSignInBytes = 4 << 10
)

//go:embed static
var static embed.FS

// Link signs one browser in, once.
type Link struct {
	// Path follows the server's URL. Its code is in the fragment, which a browser sends to no
	// server, and so to no proxy's log.
	Path    string    `json:"path"`
	Expires time.Time `json:"expires"`
}

type console struct {
	routes          http.Handler
	tokens          *access.Tokens
	links, sessions *passes
}

// New makes the handler of everything under Path. routes serves the API.
//
// A session travels in the Authorization header, and not in a cookie: no other site can make a
// browser send it, and cookies would be shared with every other port on localhost.
func New(routes http.Handler, tokens *access.Tokens) http.Handler {
	c := &console{routes: routes, tokens: tokens, links: newPasses(linkLifetime), sessions: newPasses(sessionLifetime)}
	files, _ := fs.Sub(static, "static") // The name is valid.
	mux := http.NewServeMux()
	mux.Handle(Path, http.StripPrefix(Path, http.FileServerFS(files)))
	mux.Handle("POST "+LinksPath, tokens.Require(http.HandlerFunc(c.postLink)))
	mux.HandleFunc("POST "+Path+"session", c.signIn)
	mux.HandleFunc("DELETE "+Path+"session", c.signOut)
	mux.Handle(Path+"v1/", http.StripPrefix(strings.TrimSuffix(Path, "/"), http.HandlerFunc(c.forward)))

	guard := http.NewCrossOriginProtection()
	guard.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		problem.Write(w, http.StatusForbidden, "the console takes no requests from other sites")
	}))
	return withHeaders(guard.Handler(mux))
}

func withHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func bearer(r *http.Request) string {
	_, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return secret
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // The caller has gone.
}

func (c *console) postLink(w http.ResponseWriter, r *http.Request) {
	code, expires := c.links.issue(bearer(r))
	reply(w, Link{Path: Path + "#code=" + code, Expires: expires.UTC()})
}

// signIn trades a link's code, or a token, for a session.
func (c *console) signIn(w http.ResponseWriter, r *http.Request) {
	var body struct{ Code, Token string }
	raw, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxSignInBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		problem.Write(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d bytes", maxSignInBytes))
		return
	}
	if err != nil || json.Unmarshal(raw, &body) != nil {
		problem.Write(w, http.StatusBadRequest, `send {"code": ...} or {"token": ...}`)
		return
	}
	token, refusal := body.Token, "that token is not valid"
	if body.Code != "" {
		token, refusal = c.links.take(body.Code), "that link has been used or has expired"
	}
	if c.tokens.Authenticate(token) == nil {
		problem.Write(w, http.StatusUnauthorized, refusal)
		return
	}
	session, _ := c.sessions.issue(token)
	reply(w, map[string]string{"session": session})
}

func (c *console) signOut(w http.ResponseWriter, r *http.Request) {
	c.sessions.take(bearer(r))
	w.WriteHeader(http.StatusNoContent)
}

// forward calls the API with the session's token, which the API checks as it would any other.
func (c *console) forward(w http.ResponseWriter, r *http.Request) {
	token := c.sessions.token(bearer(r))
	if token == "" {
		problem.Write(w, http.StatusUnauthorized, "the session has ended")
		return
	}
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+token)
	c.routes.ServeHTTP(w, r)
}
