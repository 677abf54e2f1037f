package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/weftlog/weft/services/archive"
	"github.com/weftlog/weft/services/derive"
	"github.com/weftlog/weft/services/geocode"
	"github.com/weftlog/weft/services/index"
	"github.com/weftlog/weft/services/infer"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/configfile"
	"github.com/weftlog/weft/services/internal/engine/embed"
	"github.com/weftlog/weft/services/internal/engine/llm"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/steward"
	"github.com/weftlog/weft/services/webhook"
)

// The services that are not projectors.
const (
	Ingest = "ingest"
	API    = "api"
)

const minTokenBytes = 20

// Services is every service, in the order that events pass through them.
var Services = []string{Ingest, archive.Name, derive.Name, index.Name, steward.Name, API}

// Config is the configuration file. Flags override it.
type Config struct {
	// Data is the folder of this process: the embedded engines, keys and caches.
	Data   string `yaml:"data"`
	Listen Listen `yaml:"listen"`
	Log    Log    `yaml:"log"`
	TLS    TLS    `yaml:"tls"`
	NATS   NATS   `yaml:"nats"`
	// Token is the owner's. Empty means a random one, which is kept in the data folder.
	Token string `yaml:"token"`
	// Insecure allows addresses other than loopback without TLS.
	Insecure bool `yaml:"insecure"`
	// CORSOrigins are the sites whose pages may call the routes from a browser, such as https://panel.example.
	CORSOrigins []string `yaml:"cors_origins"`
	// ClickHouse is a server's DSN. Empty means the embedded engine.
	ClickHouse string `yaml:"clickhouse"`
	// ClickHouseCluster, if set, names the cluster across which the tables are replicated.
	ClickHouseCluster string `yaml:"clickhouse_cluster"`
	// MaxEvents bounds the recent events that derive holds in memory.
	MaxEvents int `yaml:"max_events"`
	// MaxHouseholdEvents bounds the events of one household that are held at once, to derive it or to answer.
	MaxHouseholdEvents int `yaml:"max_household_events"`
	// BackfillRate is the events a second that a household may import while another is live.
	BackfillRate int `yaml:"backfill_rate"`
	// MaxUnits bounds the units that recall keeps indexed in memory.
	MaxUnits  int          `yaml:"max_units"`
	Embedding embed.Config `yaml:"embedding"`
	// Reranker says which questions are reranked. Its model has the threads and the runtime of Embedding.
	Reranker query.RerankPolicy `yaml:"reranker"`
	Qdrant   Qdrant             `yaml:"qdrant"`
	LLM      infer.Config       `yaml:"llm"`
	Geocoder geocode.Config     `yaml:"geocoder"`
	Webhooks webhook.Settings   `yaml:"webhooks"`

	// Services are those that this process runs.
	Services []string `yaml:"-"`
	// Progress gets a few lines when something must be downloaded.
	Progress io.Writer    `yaml:"-"`
	Logger   *slog.Logger `yaml:"-"`
}

// Listen is addresses, as HOST:PORT. Port 0 picks a free one.
type Listen struct {
	HTTP string `yaml:"http"`
	NATS string `yaml:"nats"`
	SQL  string `yaml:"sql"`
	// Profile serves Go's profiles, with no token and so only on loopback. Empty means off.
	Profile string `yaml:"profile"`
}

// Log says how the log is kept. Partitions and Replicas apply when it is created.
type Log struct {
	Partitions int `yaml:"partitions"`
	Replicas   int `yaml:"replicas"`
	// MasterKeyFile defaults to master.key in the data folder.
	MasterKeyFile string `yaml:"master_key_file"`
	// LedgerDir defaults to ledger in the data folder.
	LedgerDir string `yaml:"ledger_dir"`
}

const defaultSQL = "127.0.0.1:8123"

// sqlFallbacks are where SQL listens while an address is in use. The default's port is Home Assistant's too.
// A fixed one comes first, so that saved connections outlive a restart.
var sqlFallbacks = map[string][]string{defaultSQL: {"127.0.0.1:18123", RandomPorts.SQL}}

// RandomPorts listens on free loopback ports.
var RandomPorts = Listen{HTTP: "127.0.0.1:0", NATS: "127.0.0.1:0", SQL: "127.0.0.1:0"}

// DefaultConfig runs everything, embedded, on loopback.
func DefaultConfig() Config {
	return Config{
		Listen:             Listen{HTTP: "127.0.0.1:8470", NATS: "127.0.0.1:4222", SQL: defaultSQL},
		NATS:               NATS{PublicURL: os.Getenv("WEFT_NATS_PUBLIC_URL")},
		Log:                Log{Partitions: eventlog.DefaultPartitions, Replicas: 1},
		MaxEvents:          derive.DefaultMaxEvents,
		MaxHouseholdEvents: store.DefaultMaxHouseholdEvents,
		BackfillRate:       ingest.DefaultBackfillRate,
		MaxUnits:           query.DefaultMaxUnits,
		Embedding:          embed.Config{Model: os.Getenv("WEFT_EMBEDDING_MODEL"), APIKey: os.Getenv("WEFT_EMBEDDING_API_KEY")},
		Reranker:           cmp.Or(query.RerankPolicy(os.Getenv("WEFT_RERANKER")), query.RerankOnRequest),
		LLM:                infer.Config{Config: llm.Config{APIKey: os.Getenv("WEFT_LLM_API_KEY")}},
		Qdrant:             Qdrant{APIKey: os.Getenv("WEFT_QDRANT_API_KEY")},
		Services:           Services,
		Logger:             slog.Default(),
	}
}

// Load reads a YAML file over the configuration. ${NAME} in it is an environment variable, which
// keeps secrets out of the file.
func (c *Config) Load(path string) error {
	raw, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("read the configuration: %w", err)
	}
	if err := configfile.Decode(raw, c); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	// A secret from a file often ends in a newline, which no header, URL or seed can hold.
	for _, value := range []*string{&c.Token, &c.ClickHouse, &c.NATS.IssuerSeed, &c.Qdrant.APIKey, &c.Embedding.APIKey, &c.LLM.APIKey} {
		*value = strings.TrimRight(*value, "\r\n")
	}
	// One variable may list several servers.
	c.NATS.Servers = strings.Fields(strings.ReplaceAll(strings.Join(c.NATS.Servers, ","), ",", " "))
	return nil
}

// Validate reports every problem, each with its field.
func (c *Config) Validate() error {
	var problems []error
	check := func(ok bool, field, format string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf(field+": "+format, args...))
		}
	}
	check(c.Data != "", "data", "name a folder")
	for _, listen := range [][2]string{{"http", c.Listen.HTTP}, {"nats", c.Listen.NATS}, {"sql", c.Listen.SQL}} {
		_, _, err := net.SplitHostPort(listen[1])
		check(err == nil, "listen."+listen[0], "%q is not HOST:PORT", listen[1])
	}
	check(!exposed(c.Listen.Profile), "listen.profile", "must be on loopback, since profiles need no token")
	check(c.Log.Partitions >= 1 && c.Log.Partitions <= eventlog.MaxPartitions, "log.partitions", "must be from 1 to %d", eventlog.MaxPartitions)
	check(c.Log.Replicas >= 1 && c.Log.Replicas <= 5, "log.replicas", "must be from 1 to 5")
	check(c.Qdrant.Replicas >= 0 && c.Qdrant.Replicas <= 5, "qdrant.replicas", "must be from 1 to 5, or 0 for the server's default")
	check(c.BackfillRate >= 1000, "backfill_rate", "must be at least 1000")
	check(c.MaxEvents >= 1000, "max_events", "must be at least 1000")
	check(c.MaxHouseholdEvents >= 1000, "max_household_events", "must be at least 1000")
	check(c.MaxUnits >= 1000, "max_units", "must be at least 1000")
	check(slices.Contains(query.RerankPolicies, c.Reranker), "reranker", "%q is not one of %q", c.Reranker, query.RerankPolicies)
	problems = append(problems, c.Embedding.Validate(), c.LLM.Validate(), c.Geocoder.Validate(), c.Webhooks.Validate())
	check(!c.LLM.Read || c.LLM.URL != "", "llm.read", "needs llm.url")
	check(c.Token == "" || len(c.Token) >= minTokenBytes, "token", "must have at least %d characters", minTokenBytes)
	if c.ClickHouse != "" {
		// The driver's error would quote the password.
		_, err := clickhouse.ParseDSN(c.ClickHouse)
		check(err == nil, "clickhouse", "is not a DSN such as clickhouse://USER:PASSWORD@HOST:9000 or http://USER:PASSWORD@HOST:8123")
	}
	for _, service := range c.Services {
		check(slices.Contains(Services, service), "service", "there is no %q; there are %s", service, strings.Join(Services, ", "))
	}
	return errors.Join(append(problems, c.checkCluster(), c.checkOrigins(), c.checkExposure())...)
}

func (c *Config) runs(service string) bool { return slices.Contains(c.Services, service) }
