package store_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

// The embedded engine cannot create roles, but it has a server's parser and Weft's tables.
func TestRolesFitTheSchema(t *testing.T) {
	s, err := store.Open(t.Context(), chdbtest.DSN(t), "")
	testkit.Check(t, err)
	defer func() { testkit.Check(t, s.Close()) }()
	raw, err := os.ReadFile(peer.Root(t, "deploy", "clickhouse", "roles.sql"))
	testkit.Check(t, err)
	script := regexp.MustCompile(`(?m)^--(   )?`).ReplaceAllStringFunc(string(raw), func(mark string) string {
		return map[string]string{"--": "--"}[mark] // The indented examples become statements.
	})

	for statement := range strings.SplitSeq(strings.TrimSuffix(script, ";\n"), ";\n") {
		var parsed string
		if err := s.Conn().QueryRow(t.Context(), "SELECT formatQuery(?)", statement).Scan(&parsed); err != nil {
			t.Errorf("%s: %v", statement, err)
		}
	}
	for _, policy := range regexp.MustCompile(`ON (\S+) AS RESTRICTIVE USING (.+) TO`).FindAllStringSubmatch(script, -1) {
		testkit.Check(t, s.Conn().Exec(t.Context(), "SELECT count() FROM "+policy[1]+" WHERE "+policy[2]))
	}
	// A view runs with its reader's rights, so an analyst needs all that the views read.
	var views string
	testkit.Check(t, s.Conn().QueryRow(t.Context(), "SELECT arrayStringConcat(groupArray(as_select), ' ') FROM system.tables WHERE database IN ('weft', 'weft_store')").Scan(&views))
	for _, table := range regexp.MustCompile(`weft_store\.\w+`).FindAllString(views, -1) {
		if !strings.Contains(script, "GRANT SELECT ON "+table+" TO weft_analyst") {
			t.Errorf("analysts are not granted %s", table)
		}
	}
}
