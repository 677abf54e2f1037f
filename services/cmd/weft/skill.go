package main

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

func skillCommand(t *target) *cobra.Command {
	c := newViewerCommand(t, &cobra.Command{
		Use: "skill [NAME]", Short: "Show skills with their versions and drafts, or write, publish and roll back", Args: cobra.MaximumNArgs(1),
		Example: `  weft skill write book-table --trigger "book a table" --step "Check the calendar" --step "Call the restaurant"
  weft skill publish book-table
  weft skill publish book-table draft
  weft skill rollback book-table`,
	}, "as_of")
	c.RunE = func(cmd *cobra.Command, args []string) error {
		var reply struct{ Items []*lifecycle.Skill }
		if ok, err := c.call(http.MethodGet, "skills", c.query(), nil, &reply); !ok {
			return err
		}
		skills := slices.DeleteFunc(reply.Items, func(s *lifecycle.Skill) bool { return len(args) > 0 && s.Name != args[0] })
		if len(skills) == 0 && len(args) > 0 {
			return fmt.Errorf("there is no skill %q", args[0])
		} else if len(skills) == 0 {
			note(cmd, "There are none.")
		}
		for _, s := range skills {
			printContext(cmd, s.Describe())
		}
		return nil
	}

	var version api.SkillRequest
	write := newViewerCommand(t, &cobra.Command{
		Use: "write NAME", Short: "Write a new version, without publishing it",
		Example: `  weft skill write book-table --trigger "book a table" --step "Call the restaurant"`, Args: cobra.ExactArgs(1),
	})
	write.Flags().StringVar(&version.Trigger, "trigger", "", "the `tasks` that it is for")
	write.Flags().StringArrayVar(&version.Steps, "step", nil, "a `step`; give them in order")
	write.Flags().StringArrayVar(&version.Constraints, "constraint", nil, "a `constraint`; may be repeated")
	write.Flags().StringVar(&version.Check, "check", "", "`how` to tell that it worked")
	write.addPrivate(&version.Writing)
	write.RunE = func(_ *cobra.Command, args []string) error {
		version.Skill = args[0]
		return write.write("skills", version)
	}

	var release api.ReleaseRequest
	publish := newViewerCommand(t, &cobra.Command{
		Use: "publish NAME [VERSION|draft]", Short: "Publish a version: by default, the last one written",
		Example: `  weft skill publish book-table`, Args: cobra.RangeArgs(1, 2),
	})
	publish.Flags().BoolVar(&release.Reword, "reword", false, "have the language model word the draft first")
	publish.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) > 1 {
			release.Version = args[1]
		}
		return publish.write("skills/"+url.PathEscape(args[0])+"/publish", release)
	}

	rollback := newViewerCommand(t, &cobra.Command{
		Use: "rollback NAME", Short: "Go back to the version published before, or withdraw the first",
		Example: `  weft skill rollback book-table`, Args: cobra.ExactArgs(1),
	})
	rollback.RunE = func(_ *cobra.Command, args []string) error {
		return rollback.write("skills/"+url.PathEscape(args[0])+"/rollback", nil)
	}
	c.AddCommand(write.Command, publish.Command, rollback.Command)
	return c.Command
}
