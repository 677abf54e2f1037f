package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/rs/cors"
)

// preflightSeconds is how long a browser may keep the answer to a preflight.
const preflightSeconds = 600

// checkOrigins wants each as a browser sends it, since any other spelling would never match.
func (c *Config) checkOrigins() error {
	var problems []error
	defaultPorts := map[string]string{"http": ":80", "https": ":443"}
	for i, origin := range c.CORSOrigins {
		u, err := url.Parse(origin)
		if err != nil || u.Hostname() == "" || origin != u.Scheme+"://"+u.Host || strings.Contains(origin, "*") {
			problems = append(problems, fmt.Errorf("cors_origins[%d]: %q is not SCHEME://HOST[:PORT], with no path and no *", i, origin))
		} else if port := defaultPorts[u.Scheme]; port != "" && strings.HasSuffix(origin, port) {
			problems = append(problems, fmt.Errorf("cors_origins[%d]: leave out %s, as a browser does", i, port))
		}
	}
	return errors.Join(problems...)
}

// allowOrigins lets the listed sites' pages call a handler. They still need a token, and no cookie counts.
func (c *Config) allowOrigins(next http.Handler) http.Handler {
	if len(c.CORSOrigins) == 0 { // To the library, that would mean all.
		return next
	}
	return cors.New(cors.Options{
		AllowedOrigins: c.CORSOrigins,
		AllowedMethods: []string{http.MethodGet, http.MethodPost, http.MethodDelete},
		// CloudEvents' binary mode and MCP have headers of many names.
		AllowedHeaders:      []string{"*"},
		ExposedHeaders:      []string{"Retry-After", "Mcp-Session-Id"},
		AllowPrivateNetwork: true,
		MaxAge:              preflightSeconds,
	}).Handler(next)
}
