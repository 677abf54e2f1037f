package main

import "github.com/spf13/cobra"

func digestCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "digest",
		Short:   "Print the hash of a household's memory",
		Long:    "Print the hash of a household's evidence, scenes, episodes and facts, and its position.\nThe same events give the same digest, in any order and under any household's name.",
		Example: "  weft digest\n  weft digest --as-of 2026-07-10T12:00:00Z",
		Args:    cobra.NoArgs,
	}
	asOf := cmd.Flags().String("as-of", "", parameters["as_of"])
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := t.existingHousehold(cmd.Context())
		if err != nil {
			return err
		}
		digest, err := h.Digest(cmd.Context(), *asOf)
		if err != nil {
			return err
		}
		if t.json {
			return printJSON(cmd, digest)
		}
		say(cmd, "%s  %s", digest.Digest, digest.Position)
		return nil
	}
	return cmd
}
