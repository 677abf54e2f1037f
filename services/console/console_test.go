package console_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func start(t *testing.T) *wefttest.Server { return wefttest.Start(t, "--embedding-model", "none") }

func link(s *wefttest.Server, args ...string) string {
	return strings.TrimSpace(s.Run(append([]string{"console"}, args...)...))
}

func newToken(s *wefttest.Server, flags string) string {
	return strings.TrimSpace(s.Run(strings.Fields("token create " + flags)...))
}

func TestSigningIn(t *testing.T) {
	s := start(t)
	// headers are pairs of a name and a value.
	send := func(method, path, bearer, body string, headers ...string) (int, string, http.Header) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader(body))
		testkit.Check(t, err)
		request.Header.Set("Authorization", "Bearer "+bearer)
		for i := 0; i < len(headers); i += 2 {
			request.Header.Set(headers[i], headers[i+1])
		}
		response, err := http.DefaultClient.Do(request)
		testkit.Check(t, err)
		reply, err := io.ReadAll(response.Body)
		testkit.Check(t, err)
		testkit.Check(t, response.Body.Close())
		return response.StatusCode, string(reply), response.Header
	}
	expect := func(want int, method, path, bearer, body string, headers ...string) string {
		t.Helper()
		status, reply, _ := send(method, path, bearer, body, headers...)
		if status != want {
			t.Errorf("%s %s %v: %d %s, want %d", method, path, headers, status, reply, want)
		}
		return reply
	}
	signIn := func(want int, link string) string {
		t.Helper()
		_, code, _ := strings.Cut(link, "#code=")
		return gjson.Get(expect(want, "POST", "/console/session", "", fmt.Sprintf(`{"code":%q}`, code)), "session").Str
	}

	owners := link(s)
	session := signIn(http.StatusOK, owners)
	expect(http.StatusOK, "GET", "/console/v1/status", session, "")
	if strings.Contains(owners+session+s.Log(), s.Token) || strings.Contains(s.Log(), "#code=") || !strings.Contains(s.Log(), s.URL+"/console/") {
		t.Errorf("a token is in the link, or the log has a secret or lacks the address:\n%s\n%s", owners, s.Log())
	}

	// A link works once, and a session is neither a token nor a way to get more sessions.
	signIn(http.StatusUnauthorized, owners)
	signIn(http.StatusUnauthorized, "")
	expect(http.StatusBadRequest, "POST", "/console/session", "", "{")
	expect(http.StatusUnauthorized, "GET", "/v1/status", session, "")
	expect(http.StatusUnauthorized, "POST", "/console/links", session, "")
	expect(http.StatusUnauthorized, "GET", "/console/v1/status", "", "")

	// Other sites are refused, even with a session.
	expect(http.StatusForbidden, "POST", "/console/v1/verify", session, "{}", "Sec-Fetch-Site", "cross-site")
	expect(http.StatusForbidden, "POST", "/console/v1/verify", session, "{}", "Sec-Fetch-Site", "same-site")
	expect(http.StatusForbidden, "POST", "/console/session", "", "{}", "Origin", "https://other.example")
	status, _, header := send("GET", "/", "", "")
	if policy := header.Get("Content-Security-Policy"); status != http.StatusOK || !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the page came with %d and the policy %q", status, policy)
	}

	// A session has its token's rights, and ends with it.
	assistants := signIn(http.StatusOK, link(s, "--token", newToken(s, "hub --role assistant --household a")))
	expect(http.StatusOK, "GET", "/console/v1/households/a/devices", assistants, "")
	expect(http.StatusForbidden, "GET", "/console/v1/households/a/devices?viewer=*", assistants, "")
	expect(http.StatusForbidden, "GET", "/console/v1/households/b/devices", assistants, "")
	expect(http.StatusForbidden, "GET", "/console/v1/tokens", assistants, "")
	s.Run("token", "revoke", "hub")
	expect(http.StatusUnauthorized, "GET", "/console/v1/households/a/devices", assistants, "")

	expect(http.StatusNoContent, "DELETE", "/console/session", session, "")
	expect(http.StatusUnauthorized, "GET", "/console/v1/status", session, "")
}
