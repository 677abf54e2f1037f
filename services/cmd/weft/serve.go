package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/derive"
	"github.com/weftlog/weft/services/server"
)

// partsOfDerive commit together, so each of their names stands for the one service.
var partsOfDerive = []string{"fusion", "episodes", "graph"}

func serveCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve SERVICE...",
		Short: "Run some of the services, on NATS and ClickHouse servers",
		Long: `Run some of the services, on the servers that the configuration names. Run as many processes of
each as you like: they share the work, and take over from one that dies.

The services are ` + strings.Join(server.Services, ", ") + `.
Each of ` + strings.Join(partsOfDerive, ", ") + ` means derive, in which they commit together.`,
		Example:   "  weft serve ingest api --config weft.yaml\n  weft serve archive derive --config weft.yaml --log-format json",
		Args:      cobra.MinimumNArgs(1),
		ValidArgs: slices.Concat(server.Services, partsOfDerive),
	}
	flags := addServerFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, services []string) error {
		cfg, err := flags.config(cmd, t)
		if err != nil {
			return err
		}
		for i, service := range services {
			if slices.Contains(partsOfDerive, service) {
				services[i] = derive.Name
			}
		}
		cfg.Services = services
		if !cfg.Shared() {
			return errors.Join(cfg.Validate(), errors.New("nats.servers: weft serve needs them, in --config or as --nats-servers; weft up embeds its own"))
		}
		return runServer(cmd, cfg, func(s *server.Server) error {
			cfg.Logger.Info("ready", "services", services, "http", s.Connection.HTTP)
			return nil
		})
	}
	return cmd
}

func checkCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use:     "check FILE",
		Short:   "Check a configuration file, and start nothing",
		Example: "  weft check /etc/weft/weft.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := stoppedConfig(cmd, t, args[0])
			if err == nil {
				err = cfg.Validate()
			}
			if err == nil {
				say(cmd, "%s is valid.", args[0])
			}
			return err
		},
	}
}

func secretsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "secrets FOLDER",
		Short: "Make the keys and passwords of a new cluster",
		Long: `Make a new folder with master.key, nats.env (the environment of the NATS servers) and weft.env
(that of weft serve, with the owner's token). weft up needs none of them.`,
		Example: "  weft secrets deploy/secrets",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := server.WriteSecrets(args[0]); err != nil {
				return err
			}
			note(cmd, "Wrote master.key, nats.env and weft.env in %s. Keep a copy of the key: the log cannot be read without it.", args[0])
			return nil
		},
	}
}
