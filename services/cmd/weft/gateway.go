package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/adapters/gateway"
	"github.com/weftlog/weft/services/server"
)

func gatewayCommand(t *target) *cobra.Command {
	var file string
	var check bool
	cmd := &cobra.Command{
		Use:   "gateway --config FILE",
		Short: "Connect cars, phones, a home and wearables, live",
		Long: `Run the live adapters near the devices: TeslaMate, VISS, OwnTracks, Overland, a calendar URL,
Home Assistant, Zigbee2MQTT, Frigate and Health Auto Export. Events wait on disk while Weft is
unreachable. docs/gateway.md describes the file. To run them inside the server, use
weft up --gateway FILE.`,
		Example: "  weft gateway --config gateway.yaml\n  weft gateway --config gateway.yaml --url https://weft.example.com --token $TOKEN",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if file == "" {
				return errors.New("name the gateway's file with --config")
			}
			cfg, err := loadGateway(file, t)
			if err != nil {
				return err
			}
			if check {
				note(cmd, "%s is valid.", file)
				return nil
			}
			weft, err := t.client()
			if err != nil {
				return err
			}
			g, err := gateway.Start(cfg, weft, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
			if err != nil {
				return err
			}
			<-cmd.Context().Done()
			return g.Close()
		},
	}
	cmd.Flags().StringVar(&file, "config", "", "the YAML `file` that lists the sources")
	cmd.Flags().BoolVar(&check, "check", false, "only check the file")
	return cmd
}

// embeddedGateway checks the file before the server starts. What it returns runs the gateway
// until the server is to stop, so that the spool can still be emptied.
func embeddedGateway(cmd *cobra.Command, file string, t *target, log *slog.Logger) (func(*server.Server) error, error) {
	if file == "" {
		return func(*server.Server) error { return nil }, nil
	}
	cfg, err := loadGateway(file, t)
	return func(s *server.Server) error {
		g, err := gateway.Start(cfg, client.New(s.Connection.HTTP, s.Connection.Token), log)
		if err != nil {
			return err
		}
		return errors.Join(awaitStop(cmd, s), g.Close())
	}, err
}

// loadGateway does not ask the server for its only household, because it may be away.
func loadGateway(file string, t *target) (gateway.Config, error) {
	cfg, err := gateway.Load(file)
	cfg.Household = cmp.Or(t.name, cfg.Household)
	if err == nil && cfg.Household == "" {
		err = fmt.Errorf("%s: household: is required, here or as --household", file)
	}
	return cfg, err
}
