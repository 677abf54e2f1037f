package main

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set when a release is built.
var version string

func newRoot() *cobra.Command {
	t := new(target)
	root := &cobra.Command{
		Use:   "weft",
		Short: "Weave what a household's devices observe into memory",
		Long: `Weft turns the events of cars, phones, homes and wearables into scenes, episodes and facts
that an assistant can subscribe to, an analyst can query, and their owner can replay or erase.`,
		Example:       "  weft demo\n  weft up\n  weft import --household home --person mei ride.gpx\n  weft scenes",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	t.addFlags(root.PersistentFlags())

	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Run",
		upCommand(t),
		serveCommand(t),
		demoCommand(t),
		gatewayCommand(t),
		importCommand(t),
		mcpCommand(t),
	)
	group("Read",
		consoleCommand(t),
		watchCommand(t),
		nowCommand(t), alertsCommand(t),
		scenesCommand(t),
		episodesCommand(t),
		daysCommand(t),
		factsCommand(t),
		entitiesCommand(t),
		evidenceCommand(t),
		statesCommand(t),
		queryCommand(t),
		recallCommand(t),
		askCommand(t),
		sqlCommand(t),
	)
	group("Curate",
		householdCommand(t),
		placeCommand(t),
		typeCommand(t),
		feedbackCommand(t),
		usedCommand(t),
		undoCommand(t),
		dreamCommand(t),
		memoriesCommand(t),
		workingCommand(t),
		docCommand(t),
		skillCommand(t),
		liteCommand(t),
	)
	group("Evolve",
		strategyCommand(t),
		suiteCommand(t),
		evalCommand(t),
		diagnoseCommand(t),
		evolveCommand(t),
	)
	group("Operate",
		statusCommand(t),
		digestCommand(t),
		logCommand(t),
		verifyCommand(t),
		repairCommand(t),
		replayCommand(t),
		tokenCommand(t),
		webhookCommand(t),
		forgetCommand(t),
		retentionCommand(t),
		exportCommand(t),
		backupCommand(t),
		restoreCommand(t),
		rotateKeyCommand(t),
		checkCommand(t),
		secretsCommand(),
	)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version)
	}
	return version
}
