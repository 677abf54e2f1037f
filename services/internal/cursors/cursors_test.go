package cursors_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/cursors"
	"github.com/weftlog/weft/services/internal/engine/broker"
	"github.com/weftlog/weft/services/internal/testkit"
)

func TestStores(t *testing.T) {
	nats := testkit.Must(broker.Start(broker.Config{Dir: t.TempDir()}))
	defer nats.Close()
	conns := testkit.Must(nats.Connect())
	defer conns.Close()
	ctx := t.Context()
	for name, store := range map[string]cursors.Store{
		"folder": cursors.Folder(filepath.Join(t.TempDir(), "cursors")),
		"bucket": testkit.Must(cursors.OpenBucket(ctx, conns.JS, 1)),
	} {
		t.Run(name, func(t *testing.T) {
			if keys := testkit.Must(store.Keys(ctx, "a")); len(keys) > 0 {
				t.Errorf("an empty store has %q", keys)
			}
			for _, key := range []string{"a.two", "a.one", "ab.one", "a.gone", "a.one"} {
				testkit.Check(t, store.Put(ctx, key, []byte(key)))
			}
			testkit.Check(t, store.Delete(ctx, "a.gone"))
			testkit.Check(t, store.Delete(ctx, "a.never"))
			if keys := testkit.Must(store.Keys(ctx, "a")); !slices.Equal(keys, []string{"a.one", "a.two"}) {
				t.Errorf("the keys are %q", keys)
			}
			for key, want := range map[string]string{"a.one": "a.one", "a.gone": "", "a.never": ""} {
				if value := testkit.Must(store.Get(ctx, key)); string(value) != want {
					t.Errorf("%s is %q", key, value)
				}
			}
			for _, key := range []string{"", "../a", "a.*", "a..b", strings.Repeat("a", 201)} {
				if store.Put(ctx, key, []byte("x")) == nil {
					t.Errorf("%q was taken as a key", key)
				}
			}
		})
	}
}
