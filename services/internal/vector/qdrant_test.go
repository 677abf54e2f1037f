package vector_test

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/peer"
	"github.com/weftlog/weft/services/internal/vector"
)

// TestQdrant runs against the server at WEFT_QDRANT_URL, in collections of its own, or else against Qdrant's bare engine.
func TestQdrant(t *testing.T) {
	t.Parallel()
	cfg := vector.QdrantConfig{URL: os.Getenv("WEFT_QDRANT_URL"), APIKey: os.Getenv("WEFT_QDRANT_API_KEY")}
	if cfg.URL == "" {
		cfg = startEngine(t)
		t.Run("the key and the certificate are checked", func(t *testing.T) {
			refused(t, vector.QdrantConfig{URL: cfg.URL, TLS: cfg.TLS, APIKey: "wrong"}, "API key")
			refused(t, vector.QdrantConfig{URL: cfg.URL, APIKey: cfg.APIKey}, "certificate")
			refused(t, vector.QdrantConfig{URL: strings.TrimPrefix(cfg.URL, "https://")}, "must be http://HOST")
		})
	}

	contract(t, func(t *testing.T) vector.Store {
		cfg.Prefix = "weft-test-" + rand.Text() + "-"
		store, err := vector.OpenQdrant(t.Context(), cfg)
		must(t, err)
		t.Cleanup(func() {
			models, err := store.Models(context.Background())
			for _, model := range models {
				err = errors.Join(err, store.DropModel(context.Background(), model))
			}
			must(t, errors.Join(err, store.Close()))
		})
		return store
	})
}

func refused(t *testing.T, cfg vector.QdrantConfig, want string) {
	t.Helper()
	if _, err := vector.OpenQdrant(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func startEngine(t *testing.T) vector.QdrantConfig {
	python, dir := peer.Python(t, "qdrant_edge", "qdrant_client", "grpc"), t.TempDir()

	// httptest has a certificate for 127.0.0.1.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	pemFile := func(kind string, der []byte) string {
		path := filepath.Join(dir, kind+".pem")
		must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	cfg := vector.QdrantConfig{APIKey: rand.Text(), TLS: &tls.Config{RootCAs: x509.NewCertPool()}}
	cfg.TLS.RootCAs.AddCert(lender.Certificate())

	front := exec.Command(python, "testdata/qdrant_front.py", dir, cfg.APIKey,
		pemFile("CERTIFICATE", lender.Certificate().Raw), pemFile("PRIVATE KEY", key))
	front.Stderr = t.Output()
	input, inputErr := front.StdinPipe()
	output, outputErr := front.StdoutPipe()
	must(t, errors.Join(inputErr, outputErr, front.Start()))
	t.Cleanup(func() { must(t, errors.Join(input.Close(), front.Wait())) })

	var port int
	_, err = fmt.Fscan(output, &port)
	must(t, err)
	cfg.URL = fmt.Sprint("https://127.0.0.1:", port)
	return cfg
}
