package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftlog/weft/services/internal/engine/embed"
	"github.com/weftlog/weft/services/internal/engine/llm"
	"github.com/weftlog/weft/services/server"
)

// serverFlags are the flags of the commands that run a server.
type serverFlags struct {
	cfg          server.Config
	file         string
	randomPorts  bool
	natsServers  []string
	webhookAllow []string
	logFormat    string
	set          *pflag.FlagSet
}

func addServerFlags(flags *pflag.FlagSet) *serverFlags {
	f := &serverFlags{cfg: server.DefaultConfig(), set: flags}
	flags.StringVar(&f.file, "config", os.Getenv("WEFT_CONFIG"), "a YAML `file` of settings, which flags override")
	flags.BoolVar(&f.randomPorts, "random-ports", false, "listen on free loopback ports; connection.json names them")
	flags.StringVar(&f.cfg.Listen.HTTP, "http", f.cfg.Listen.HTTP, "the `address` of the HTTP API")
	flags.StringVar(&f.cfg.Listen.NATS, "nats", f.cfg.Listen.NATS, "the `address` of the embedded NATS")
	flags.StringVar(&f.cfg.Listen.SQL, "sql", f.cfg.Listen.SQL, "the `address` of the embedded ClickHouse's HTTP interface")
	flags.StringVar(&f.cfg.Listen.Profile, "profile", "", "serve Go's profiles under /debug/pprof/ at this loopback `address`")
	flags.StringVar(&f.cfg.TLS.Cert, "tls-cert", "", "the certificate `file` of HTTP and NATS, as PEM")
	flags.StringVar(&f.cfg.TLS.Key, "tls-key", "", "the certificate's key `file`")
	flags.BoolVar(&f.cfg.Insecure, "insecure", false, "allow addresses other than loopback without TLS")
	flags.StringSliceVar(&f.natsServers, "nats-servers", nil, "use the NATS servers at these `URLs` in place of the embedded one")
	flags.StringVar(&f.cfg.ClickHouse, "clickhouse", "", "use the ClickHouse server at this `DSN` in place of the embedded one")
	flags.StringVar(&f.cfg.Qdrant.URL, "qdrant", "", "keep vectors in the Qdrant at this gRPC `URL` (key: $WEFT_QDRANT_API_KEY)")
	addEmbeddingFlags(flags, &f.cfg.Embedding)
	flags.StringVar((*string)(&f.cfg.Reranker), "reranker", string(f.cfg.Reranker), "`when` recall reranks: on-request, on (unless a request declines) or off")
	addLLMFlags(flags, &f.cfg.LLM.Config)
	flags.BoolVar(&f.cfg.LLM.Read, "llm-read", false, "have it read all messages, notes and conversations, private ones too, for facts")
	flags.StringVar(&f.cfg.Geocoder.URL, "geocoder-url", "", "send the positions of unnamed places to the geocoder at this `URL`, for their names")
	flags.StringVar(&f.cfg.Geocoder.API, "geocoder-api", "", "the geocoder's `API`: photon or nominatim")
	flags.BoolVar(&f.cfg.Geocoder.Private, "geocoder-private", false, "ask it about private places too; their names stay private")
	flags.StringSliceVar(&f.webhookAllow, "webhook-allow", nil, "let webhooks reach these private `networks`, also without TLS, such as 192.168.1.0/24")
	flags.StringVar(&f.logFormat, "log-format", "text", "text or json")
	return f
}

func addEmbeddingFlags(flags *pflag.FlagSet, cfg *embed.Config) {
	flags.StringVar(&cfg.Model, "embedding-model", cfg.Model, "english (the default), multilingual, none or a folder; with --embedding-url, the endpoint's `model`")
	flags.StringVar(&cfg.URL, "embedding-url", "", "embed through the OpenAI-compatible API at this `URL` (key: $WEFT_EMBEDDING_API_KEY)")
	flags.IntVar(&cfg.Threads, "embedding-threads", 1, "how many `cores` the embedding model may use")
}

func addLLMFlags(flags *pflag.FlagSet, cfg *llm.Config) {
	flags.StringVar(&cfg.URL, "llm-url", "", "use the language model behind this OpenAI-compatible `URL` (key: $WEFT_LLM_API_KEY)")
	flags.StringVar(&cfg.Model, "llm-model", "", "the language `model`'s name")
}

// config is the defaults, then the file, then the flags that were given.
func (f *serverFlags) config(cmd *cobra.Command, t *target) (server.Config, error) {
	given := map[*pflag.Flag]string{}
	f.set.Visit(func(flag *pflag.Flag) {
		if _, isList := flag.Value.(pflag.SliceValue); !isList {
			given[flag] = flag.Value.String()
		}
	})
	if f.file != "" {
		if err := f.cfg.Load(f.file); err != nil {
			return f.cfg, err
		}
	}
	if f.natsServers != nil {
		f.cfg.NATS.Servers = f.natsServers
	}
	if f.webhookAllow != nil {
		f.cfg.Webhooks.Allow = f.webhookAllow
	}
	if f.randomPorts {
		f.cfg.Listen = server.RandomPorts
	}
	for flag, value := range given {
		if err := flag.Value.Set(value); err != nil {
			return f.cfg, err
		}
	}
	f.cfg.Data, f.cfg.Progress = cmp.Or(t.namedFolder(), f.cfg.Data, t.folder()), cmd.ErrOrStderr()
	switch f.logFormat {
	case "text":
		f.cfg.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	case "json":
		f.cfg.Logger = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	default:
		return f.cfg, fmt.Errorf("--log-format: %q is neither text nor json", f.logFormat)
	}
	return f.cfg, nil
}

// stoppedConfig is the configuration for a command that works on a data folder itself.
func stoppedConfig(cmd *cobra.Command, t *target, file string) (server.Config, error) {
	return (&serverFlags{cfg: server.DefaultConfig(), file: file, logFormat: "text", set: cmd.Flags()}).config(cmd, t)
}

func upCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Run everything in one process",
		Long: `Run every service, with NATS and ClickHouse embedded, on loopback.

When it is ready it writes connection.json in the data folder, with its addresses and the
owner's token. The other commands find it there.`,
		Example: "  weft up\n  weft up --data ./data --random-ports",
		Args:    cobra.NoArgs,
	}
	flags := addServerFlags(cmd.Flags())
	gatewayFile := cmd.Flags().String("gateway", "", "also run the live adapters of this `file`, as weft gateway does")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := flags.config(cmd, t)
		if err != nil {
			return err
		}
		runGateway, err := embeddedGateway(cmd, *gatewayFile, t, cfg.Logger)
		if err != nil {
			return err
		}
		return runServer(cmd, cfg, func(s *server.Server) error {
			printEndpoints(cmd, cfg, s.Connection)
			note(cmd, "The console is at %s", consoleInvitation(cmd.Context(), s.Connection, isTerminal(os.Stderr)))
			return runGateway(s)
		})
	}
	return cmd
}

// runServer starts a server, calls ready, and then waits for a signal.
func runServer(cmd *cobra.Command, cfg server.Config, ready func(*server.Server) error) error {
	s, err := server.Start(cmd.Context(), cfg)
	if err != nil {
		return err
	}
	if err = ready(s); err == nil {
		err = awaitStop(cmd, s)
	}
	return errors.Join(err, s.Close())
}

func awaitStop(cmd *cobra.Command, s *server.Server) error {
	select {
	case <-cmd.Context().Done():
		return nil
	case err := <-s.Failed():
		return err
	}
}

func printEndpoints(cmd *cobra.Command, cfg server.Config, c server.Connection) {
	note(cmd, "Weft is ready. The owner's token is in %s/connection.json.", cfg.Data)
	for _, endpoint := range [][2]string{{"HTTP", c.HTTP}, {"NATS", c.NATS}, {"SQL", c.SQL}} {
		if endpoint[1] != "" {
			note(cmd, "  %-5s %s", endpoint[0], endpoint[1])
		}
	}
}
