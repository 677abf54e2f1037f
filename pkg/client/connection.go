package client

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Connection says how to reach a server. `weft up` writes one into its data folder.
type Connection struct {
	HTTP  string `json:"http"`
	NATS  string `json:"nats"`
	SQL   string `json:"sql"`
	Token string `json:"token"`
}

// ReadConnection finds the server that runs on a data folder.
func ReadConnection(dataDir string) (c Connection, err error) {
	raw, err := os.ReadFile(filepath.Join(dataDir, "connection.json"))
	if err == nil {
		err = json.Unmarshal(raw, &c)
	}
	if err != nil {
		return c, fmt.Errorf("find the server (is `weft up` running on %q?): %w", dataDir, err)
	}
	return c, nil
}
