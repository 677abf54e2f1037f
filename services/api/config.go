package api

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/index"
	"github.com/weftlog/weft/services/infer"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/feed"
	"github.com/weftlog/weft/services/internal/feedback"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/steward"
)

// Config is what the routes work with. Running services are held by the small interfaces below.
type Config struct {
	Reader   *query.Reader
	Feedback *feedback.Writer
	Log      *eventlog.Log
	Tokens   *access.Tokens
	Feed     *feed.Feed

	// Ingest is nil in a process that does not take events.
	Ingest     Ingest
	Pipeline   Pipeline
	Index      Index
	Steward    Steward
	Consumers  Consumers
	Strategies Strategies
	Webhooks   Webhooks
	// Model is nil if there is no language model.
	Model Model

	// NATS and SQL are the URLs that clients use; SQL is empty unless ClickHouse is embedded.
	NATS, SQL string
	Logger    *slog.Logger
	// Stopping ends every stream, which would otherwise hold up the server's shutdown.
	Stopping context.Context
}

// Ingest takes events.
type Ingest interface {
	ServeEvents(w http.ResponseWriter, r *http.Request, household string, from access.Sender)
	Publish(ctx context.Context, household string, events [][]byte, from access.Sender) (ingest.Result, error)
	Refusals(household string) []ingest.Refusal
	Stats() ingest.Stats
}

// Pipeline fills the stores from the log.
type Pipeline interface {
	Sync(ctx context.Context, household string) error
	AwaitForgets(ctx context.Context, household string) error
	Progress(ctx context.Context) ([]projector.Progress, error)
	Replay(ctx context.Context, household string, stores []string) error
}

// Index keeps the vectors current.
type Index interface {
	Sync(ctx context.Context, household string) error
	Status(ctx context.Context) (index.Status, error)
}

// Steward forgets.
type Steward interface {
	Preview(ctx context.Context, household string, selector steward.Selector, options steward.PreviewOptions) (steward.Preview, error)
	Forget(ctx context.Context, household string, selector steward.Selector) (steward.Receipt, error)
	Rules(ctx context.Context, household string) ([]event.RetentionRule, error)
}

// Consumers keeps assistants' durable consumers.
type Consumers interface {
	Enabled() bool
	Create(ctx context.Context, p *access.Principal) error
}

// Strategies tries and changes a household's strategy.
type Strategies interface {
	History(ctx context.Context, s query.Snapshot) (govern.History, error)
	Try(ctx context.Context, s query.Snapshot, candidate strategy.Strategy, questions []measure.Question, viewer string, limit int) (*bench.Trial, error)
	Propose(ctx context.Context, household string, from access.Sender, p govern.Submission) (govern.Entry, error)
	RollBack(ctx context.Context, household string, from access.Sender, id, motive string) (govern.Entry, error)
}

// Model answers a question from what it recalls and computes.
type Model interface {
	Ask(ctx context.Context, recall infer.Recall, queries infer.Queries, question rank.Query) (*infer.Answer, error)
}
