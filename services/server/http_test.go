package server

import (
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAHandlersPanicIsLoggedAsAnError(t *testing.T) {
	var logged strings.Builder
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("broken rule") }))
	web.Config.ErrorLog = log.New(httpErrors{slog.New(slog.NewTextHandler(&logged, nil))}, "", 0)
	web.Start()
	reply, err := web.Client().Get(web.URL)
	if err == nil {
		_ = reply.Body.Close()
	}
	web.Close()
	if got := logged.String(); !strings.Contains(got, "level=ERROR") || !strings.Contains(got, "broken rule") {
		t.Errorf("the log has %q", got)
	}
}
