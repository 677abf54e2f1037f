// Package vectortest runs Qdrant's own engine, behind a thin gRPC front, for tests.
package vectortest

import (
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
	"testing"

	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/internal/vector"
)

// StartQdrant runs the engine until the test ends, with TLS and an API key. It also returns the
// file of the certificate, for another process to trust.
func StartQdrant(t *testing.T) (cfg vector.QdrantConfig, certificate string) {
	python, dir := peer.Python(t, "qdrant_edge", "qdrant_client", "grpc"), t.TempDir()

	// httptest has a certificate for 127.0.0.1.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	testkit.Check(t, err)
	pemFile := func(kind string, der []byte) string {
		path := filepath.Join(dir, kind+".pem")
		testkit.Check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	cfg = vector.QdrantConfig{APIKey: rand.Text(), TLS: &tls.Config{RootCAs: x509.NewCertPool()}}
	cfg.TLS.RootCAs.AddCert(lender.Certificate())

	certificate = pemFile("CERTIFICATE", lender.Certificate().Raw)
	script := peer.Root(t, "services", "internal", "vector", "testdata", "qdrant_front.py")
	front := exec.Command(python, script, dir, cfg.APIKey, "0", certificate, pemFile("PRIVATE KEY", key))
	front.Stderr = t.Output()
	input, inputErr := front.StdinPipe()
	output, outputErr := front.StdoutPipe()
	testkit.Check(t, errors.Join(inputErr, outputErr, front.Start()))
	t.Cleanup(func() { testkit.Check(t, errors.Join(input.Close(), front.Wait())) })

	var port int
	_, err = fmt.Fscan(output, &port)
	testkit.Check(t, err)
	cfg.URL = fmt.Sprint("https://127.0.0.1:", port)
	return cfg, certificate
}
