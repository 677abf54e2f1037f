package server_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/server"
)

// certificate writes out the standard library's test certificate, which is valid for 127.0.0.1.
func certificate(t *testing.T) (server.TLS, *http.Client) {
	donor := httptest.NewTLSServer(nil)
	t.Cleanup(donor.Close)
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	testkit.Check(t, err)
	files := server.TLS{Cert: filepath.Join(t.TempDir(), "cert.pem"), Key: filepath.Join(t.TempDir(), "key.pem")}
	testkit.Check(t, os.WriteFile(files.Cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), 0o600))
	testkit.Check(t, os.WriteFile(files.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return files, donor.Client()
}

func TestListeningElsewhereNeedsTLSOrAFlag(t *testing.T) {
	files, _ := certificate(t)
	for name, c := range map[string]struct {
		edit    func(*server.Config)
		refused string
	}{
		"loopback":        {func(c *server.Config) { c.Listen.HTTP, c.Listen.NATS = "localhost:1", "[::1]:1" }, ""},
		"every interface": {func(c *server.Config) { c.Listen.HTTP = ":1" }, "listen.http"},
		"NATS":            {func(c *server.Config) { c.Listen.NATS = "0.0.0.0:1" }, "listen.nats"},
		"with TLS":        {func(c *server.Config) { c.Listen.HTTP, c.Listen.NATS, c.TLS = ":1", ":2", files }, ""},
		"SQL with TLS":    {func(c *server.Config) { c.Listen.SQL, c.TLS = ":1", files }, "listen.sql"},
		"with the flag":   {func(c *server.Config) { c.Listen.HTTP, c.Listen.SQL, c.Insecure = ":1", ":2", true }, ""},
		"no key":          {func(c *server.Config) { c.TLS.Cert = files.Cert }, "tls:"},
	} {
		cfg := server.DefaultConfig()
		cfg.Data = "data"
		c.edit(&cfg)
		if err := cfg.Validate(); (err == nil) != (c.refused == "") || err != nil && !strings.Contains(err.Error(), c.refused) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTLS(t *testing.T) {
	files, client := certificate(t)
	s := wefttest.Start(t, "--tls-cert", files.Cert, "--tls-key", files.Key)
	for url, want := range map[string]int{s.URL: http.StatusOK, strings.Replace(s.URL, "https", "http", 1): http.StatusBadRequest} {
		response, err := client.Get(url + "/readyz")
		testkit.Check(t, err)
		testkit.Check(t, response.Body.Close())
		if response.StatusCode != want {
			t.Errorf("%s: %s", url, response.Status)
		}
	}
	nc, err := nats.Connect(s.NATS, nats.Token(s.Token), nats.RootCAs(files.Cert))
	testkit.Check(t, err)
	defer nc.Close()
	if !nc.TLSRequired() {
		t.Error("NATS would take a client without TLS")
	}
}
