package server

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/peer"
)

func readRepository(t *testing.T, path ...string) string {
	t.Helper()
	raw, err := os.ReadFile(peer.Root(t, path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

// checkText is weft check, in the environment that weft secrets makes.
func checkText(t *testing.T, text string) error {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "secrets")
	if err := WriteSecrets(dir); err != nil {
		t.Fatal(err)
	}
	if WriteSecrets(dir) == nil {
		t.Error("the secrets were replaced")
	}
	env, _ := os.ReadFile(filepath.Join(dir, "weft.env"))
	for line := range strings.FieldsSeq(string(env)) {
		name, value, _ := strings.Cut(line, "=")
		t.Setenv(name, value)
	}
	file, cfg := filepath.Join(dir, "weft.yaml"), DefaultConfig()
	cfg.Data = dir
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := cfg.Load(file); err != nil {
		return err
	}
	return cfg.Validate()
}

func TestShippedConfigurationsAreValid(t *testing.T) {
	texts := []string{readRepository(t, "deploy", "weft.yaml"), readRepository(t, "deploy", "systemd", "weft.yaml")}
	shipped := len(texts)
	pages, _ := filepath.Glob(peer.Root(t, "docs", "*.md"))
	for _, page := range pages {
		text := readRepository(t, "docs", filepath.Base(page))
		for _, match := range regexp.MustCompile("(?s)```yaml\n(# weft.yaml\n.*?)```").FindAllStringSubmatch(text, -1) {
			texts = append(texts, match[1])
		}
	}
	if len(texts) == shipped {
		t.Error("the docs have no example")
	}
	for _, text := range texts {
		if err := checkText(t, text); err != nil {
			t.Errorf("%v in:\n%s", err, text)
		}
	}
}

func TestEveryProblemIsNamed(t *testing.T) {
	for text, fields := range map[string]string{
		"nats: {servers: [localhost]}":    "nats.servers[0]: token: clickhouse: log.master_key_file: log.ledger_dir: nats.log_password: nats.issuer_seed:",
		"log: {replicas: 3}":              "log.replicas:",
		"clickhouse_cluster: main":        "clickhouse_cluster:",
		"token: short":                    "token:",
		"listen: {profile: 0.0.0.0:6060}": "listen.profile:",
		"log: {partition: 3}":             "partition",
		"token: ${WEFT_NEVER_SET}":        "WEFT_NEVER_SET",
	} {
		err := checkText(t, text)
		for field := range strings.FieldsSeq(fields) {
			if err == nil || !strings.Contains(err.Error(), field) {
				t.Errorf("%s: got %v, want it to name %s", text, err, field)
			}
		}
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	page := readRepository(t, "docs", "operations.md")
	var walk func(section reflect.Type, prefix string)
	walk = func(section reflect.Type, prefix string) {
		for field := range section.Fields() {
			switch key := field.Tag.Get("yaml"); {
			case key == "-" || key == "":
			case key == ",inline":
				walk(field.Type, prefix)
			case field.Type.Kind() == reflect.Struct:
				walk(field.Type, prefix+key+".")
			case !strings.Contains(page, "`"+prefix+key+"`"):
				t.Errorf("docs/operations.md has no row for %s%s", prefix, key)
			}
		}
	}
	walk(reflect.TypeFor[Config](), "")
}
