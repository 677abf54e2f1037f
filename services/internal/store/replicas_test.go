package store

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
)

// replicas stands in for a cluster, since the engine has no Keeper. It refuses what ClickHouse's source says that
// replicated tables refuse, and has the engine run the rest on plain ones.
type replicas struct {
	dsn     *url.URL
	engine  http.Handler
	oneDown atomic.Bool
	// pending and behind are how many more inserts, and reads of a table, will meet another worker's insert.
	pending, behind atomic.Int32
}

var replication = regexp.MustCompile(` ON CLUSTER .*|(ENGINE = )Replicated`)

func startReplicas(t *testing.T) *replicas {
	r := &replicas{dsn: testkit.Must(url.Parse(chdbtest.StockDSN(t)))}
	r.engine = httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: r.dsn.Host})
	front := httptest.NewServer(r)
	t.Cleanup(front.Close)
	r.dsn.Host = front.Listener.Addr().String()
	return r
}

func (r *replicas) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	options := req.URL.Query()
	statement := options.Get("query")
	if statement == "" {
		statement = string(body)
		body = replication.ReplaceAll(body, []byte("$1"))
	}
	if code := r.refusal(statement, options); code != 0 {
		w.Header().Set("X-ClickHouse-Exception-Code", fmt.Sprint(code))
		http.Error(w, fmt.Sprintf("Code: %d. DB::Exception: refused %.80s", code, statement), http.StatusInternalServerError)
		return
	}
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	r.engine.ServeHTTP(w, req)
}

func (r *replicas) refusal(statement string, options url.Values) (code int) {
	const unsupportedParameter, timeoutExceeded = 2, 159
	inserts := strings.HasPrefix(statement, "INSERT")
	waitsForAll := strings.Contains(statement, "ON CLUSTER") ||
		strings.Contains(statement, "CREATE ") && !strings.HasSuffix(options.Get("distributed_ddl_output_mode"), "_only_active")
	switch {
	case inserts && options.Get("insert_quorum_parallel") == "0" && options.Get("async_insert") != "0":
		return unsupportedParameter
	case inserts && r.pending.Add(-1) >= 0:
		return 286
	case strings.HasPrefix(statement, "SELECT") && strings.Contains(statement, "FROM weft_store.") && r.behind.Add(-1) >= 0:
		return 289
	case waitsForAll && r.oneDown.Load():
		return timeoutExceeded
	}
	return 0
}

func (r *replicas) open(t *testing.T) *Store {
	t.Helper()
	s, err := Open(t.Context(), r.dsn.String(), "main")
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, s.Close()) })
	return s
}

func TestOnReplicas(t *testing.T) {
	r, ctx := startReplicas(t), t.Context()
	s := r.open(t)
	saved := map[int]eventlog.Checkpoint{3: {Seq: 7}}
	expectSaved := func(t *testing.T, service string) {
		t.Helper()
		got, err := s.Checkpoints(ctx, service)
		if err != nil || got[3] != saved[3] {
			t.Errorf("the checkpoints are %v (%v)", got, err)
		}
	}

	t.Run("a worker waits for another's insert", func(t *testing.T) {
		r.pending.Store(3)
		testkit.Check(t, s.SaveCheckpoints(ctx, "archive", saved))
		r.behind.Store(3)
		expectSaved(t, "archive")

		r.pending.Store(3)
		testkit.Check(t, s.insertBatch(ctx, "versions", columnFrom("part", []string{"batched"}), columnFrom("version", []uint32{event.MaxIndex})))
		if got := testkit.Must(s.Version(ctx, "batched")); got != event.MaxIndex {
			t.Errorf("a batch that was sent again left %d", got)
		}
	})

	t.Run("a replay writes the same block again", func(t *testing.T) {
		// Replicated tables have such a window by default.
		testkit.Check(t, s.conn.Exec(ctx, "ALTER TABLE weft_store.checkpoints MODIFY SETTING non_replicated_deduplication_window = 100"))
		testkit.Check(t, s.SaveCheckpoints(ctx, "derive", saved))
		testkit.Check(t, s.DropCheckpoints(ctx, "derive"))
		testkit.Check(t, s.SaveCheckpoints(ctx, "derive", saved))
		expectSaved(t, "derive")
	})

	t.Run("a process starts and migrates while a replica is down", func(t *testing.T) {
		r.oneDown.Store(true)
		latest := testkit.Must(s.Version(ctx, "schema"))
		testkit.Check(t, s.conn.Exec(ctx, "ALTER TABLE weft_store.versions DELETE WHERE part = 'schema' SETTINGS mutations_sync = 2"))
		testkit.Check(t, s.SetVersion(ctx, "schema", latest-1))

		// The first address takes connections, and never answers.
		silent := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
		defer func() { _ = silent.Close() }()
		r.dsn.Host, r.dsn.RawQuery = silent.Addr().String()+","+r.dsn.Host, "dial_timeout=1s"
		if got := testkit.Must(r.open(t).Version(ctx, "schema")); got != latest {
			t.Errorf("the schema is version %d, want %d", got, latest)
		}
	})
}

func TestAServersDefaultsAreOverridden(t *testing.T) {
	const query = "SELECT concatWithSeparator(' ', toString(getSetting('async_insert')), toString(getSetting('log_queries')), timezone())"
	dsn := chdbtest.StockDSN(t)
	var stock, own string
	testkit.Check(t, chdbtest.Connect(t, dsn).QueryRow(t.Context(), query).Scan(&stock))
	conn := testkit.Must(connect(testkit.Must(optionsOf(dsn, ""))))
	defer func() { _ = conn.Close() }()
	testkit.Check(t, conn.QueryRow(t.Context(), query).Scan(&own))
	if stock != "true true Asia/Kathmandu" || own != "false false UTC" {
		t.Errorf("a plain connection has %q, and Weft's %q", stock, own)
	}
}
