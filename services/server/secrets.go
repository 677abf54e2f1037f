package server

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/nats-io/nkeys"

	"github.com/weftlog/weft/services/internal/disk"
)

// WriteSecrets makes the secrets of a new cluster in a folder that does not exist yet: the master
// key, and the environment of the NATS servers and of Weft's processes.
func WriteSecrets(dir string) error {
	issuer, err := nkeys.CreateAccount()
	if err != nil {
		return err
	}
	public, publicErr := issuer.PublicKey()
	seed, seedErr := issuer.Seed()
	if err := errors.Join(publicErr, seedErr); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return fmt.Errorf("secrets go in a new folder, since replacing a master key loses the log: %w", err)
	}

	// NATS would read a value that starts with a digit as a number.
	secret := func(name string) string { return name + "=weft_" + rand.Text() + "\n" }
	both := secret("WEFT_NATS_LOG_PASSWORD") + secret("WEFT_NATS_CLIENTS_PASSWORD") + secret("WEFT_NATS_SYSTEM_PASSWORD")
	master := make([]byte, 32)
	_, _ = rand.Read(master) // It never fails.
	for name, content := range map[string]string{
		"master.key": hex.EncodeToString(master) + "\n",
		"nats.env":   both + secret("WEFT_NATS_ROUTE_PASSWORD") + "WEFT_NATS_ISSUER=" + public + "\n",
		"weft.env": both + "WEFT_NATS_ISSUER_SEED=" + string(seed) + "\n" +
			secret("WEFT_TOKEN") + secret("WEFT_CLICKHOUSE_PASSWORD") + secret("WEFT_QDRANT_API_KEY"),
	} {
		if err := disk.WriteFile(filepath.Join(dir, name), []byte(content)); err != nil {
			return err
		}
	}
	return nil
}
