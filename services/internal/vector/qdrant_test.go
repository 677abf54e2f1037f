package vector_test

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/testkit/vectortest"
	"github.com/weftlog/weft/services/internal/vector"
)

// TestQdrant runs against the server at WEFT_QDRANT_URL, in collections of its own, or else against Qdrant's bare engine.
func TestQdrant(t *testing.T) {
	t.Parallel()
	cfg := vector.QdrantConfig{URL: os.Getenv("WEFT_QDRANT_URL"), APIKey: os.Getenv("WEFT_QDRANT_API_KEY")}
	if cfg.URL == "" {
		cfg, _ = vectortest.StartQdrant(t)
		t.Run("the key and the certificate are checked", func(t *testing.T) {
			refused(t, vector.QdrantConfig{URL: cfg.URL, TLS: cfg.TLS, APIKey: "wrong"}, "API key")
			refused(t, vector.QdrantConfig{URL: cfg.URL, APIKey: cfg.APIKey}, "certificate")
			refused(t, vector.QdrantConfig{URL: strings.TrimPrefix(cfg.URL, "https://")}, "must be http://HOST")
		})
	}

	contract(t, func(t *testing.T) vector.Store {
		cfg.Prefix = "weft-test-" + rand.Text() + "-"
		store, err := vector.OpenQdrant(t.Context(), cfg)
		check(t, err)
		t.Cleanup(func() {
			models, err := store.Models(context.Background())
			for _, model := range models {
				err = errors.Join(err, store.DropModel(context.Background(), model))
			}
			check(t, errors.Join(err, store.Close()))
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
