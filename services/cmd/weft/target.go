package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/server"
)

// target is the flags that every command has: which server, which household, and how to print.
type target struct {
	data, url, token, name string
	json                   bool
}

func (t *target) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&t.data, "data", "", "the server's data `folder` (default $WEFT_DATA, or ~/.local/share/weft)")
	flags.StringVar(&t.url, "url", "", "the server's `URL`, in place of --data (default $WEFT_URL)")
	flags.StringVar(&t.token, "token", "", "the `token` to present (default $WEFT_TOKEN, or the owner's from the data folder)")
	flags.StringVar(&t.name, "household", "", "the `household`; may be left out if there is only one")
	flags.BoolVar(&t.json, "json", false, "print JSON, a value per line")
}

// namedFolder is the data folder that the user chose, or "".
func (t *target) namedFolder() string { return cmp.Or(t.data, os.Getenv("WEFT_DATA")) }

func (t *target) folder() string {
	home, _ := os.UserHomeDir() // Without one, the folder is relative.
	shared := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	return cmp.Or(t.namedFolder(), filepath.Join(shared, "weft"))
}

// remoteURL is the server's URL, if the user gave that rather than its folder.
func (t *target) remoteURL() string {
	if t.data != "" {
		return t.url
	}
	return cmp.Or(t.url, os.Getenv("WEFT_URL"))
}

// connection finds the server. Given only its URL, the addresses of NATS and SQL are left empty.
func (t *target) connection() (server.Connection, error) {
	token := cmp.Or(t.token, os.Getenv("WEFT_TOKEN"))
	if url := t.remoteURL(); url != "" {
		if token == "" {
			return server.Connection{}, errors.New("--url needs --token or WEFT_TOKEN")
		}
		return server.Connection{HTTP: url, Token: token}, nil
	}
	c, err := server.Folder(t.folder()).Connection()
	if errors.Is(err, fs.ErrNotExist) {
		return c, fmt.Errorf("no server is running on %s: start one with weft up, or name another with --data or --url", t.folder())
	}
	c.Token = cmp.Or(token, c.Token)
	return c, err
}

// endpoints is connection, asking the server for the addresses that are missing.
func (t *target) endpoints(ctx context.Context) (server.Connection, error) {
	c, err := t.connection()
	if err == nil && t.remoteURL() != "" {
		err = client.New(c.HTTP, c.Token).Do(ctx, "GET", "/v1/endpoints", nil, nil, &c)
	}
	return c, err
}

func (t *target) client() (*client.Client, error) {
	c, err := t.connection()
	return client.New(c.HTTP, c.Token), err
}

// call makes one request of a route that belongs to no household.
func (t *target) call(cmd *cobra.Command, method, path string, body, reply any) error {
	c, err := t.client()
	if err != nil {
		return err
	}
	return c.Do(cmd.Context(), method, path, nil, body, reply)
}

// household is the one that was named, which need not exist yet, or else the only one.
func (t *target) household(ctx context.Context) (*client.Household, error) {
	return t.findHousehold(ctx, false)
}

// existingHousehold is household, but a mistyped name is an error rather than an empty answer.
func (t *target) existingHousehold(ctx context.Context) (*client.Household, error) {
	return t.findHousehold(ctx, true)
}

func (t *target) findHousehold(ctx context.Context, mustExist bool) (*client.Household, error) {
	c, err := t.client()
	if err != nil {
		return nil, err
	}
	if t.name != "" && !mustExist {
		return c.Household(t.name), nil
	}
	names, err := c.Households(ctx)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(names, t.name):
		return c.Household(t.name), nil
	case len(names) == 0:
		return nil, errors.New("there is no household yet: its first event creates one, as in weft import --household home FILE")
	case t.name != "":
		return nil, fmt.Errorf("there is no household %q; there are %s", t.name, few(names))
	case len(names) > 1:
		return nil, fmt.Errorf("choose a household with --household: %s", few(names))
	}
	return c.Household(names[0]), nil
}

func few(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
