package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/pages"
	"github.com/weftlog/weft/services/internal/search/rank"
)

func (a *assistant) addLivingTools() {
	addTool(a, "feedback", "Record that the user corrected, confirmed, retracted or pinned a memory, or gave a lasting instruction. "+
		"What is only for the task at hand is not stored.", false, a.feedback)
	addTool(a, "used", "Report which memories and skills helped you, so that they do not fade.", false, a.used)
	addTool(a, "undo", "Take back feedback, a section or a dream that was recorded earlier.", false, a.undo)
	addTool(a, "document", "Read the pinned documents in full, or write one section. They are in every context, collapsed if need be.", false, a.document)
	addTool(a, "skill", "List the skills, write a version, or record a run of one. With an owner's token, publish or roll back.", false, a.skill)
	addTool(a, "dream", "Consolidate memory and archive what is stale, destroying nothing. It needs an owner's token.", false, a.dream)
	addTool(a, "page", "Read one page of memory as Markdown, such as user/profile.md. Without a path, the index of all pages.", true, a.page)
}

func (a *assistant) write(ctx context.Context, route string, body any) (string, error) {
	var written client.Written
	err := a.household.Do(ctx, http.MethodPost, route, a.query(nil), body, &written)
	return written.String() + "\n", err
}

type feedbackInput struct {
	Action   string   `json:"action,omitempty" jsonschema:"correct (the default), confirm, retract or pin"`
	Memory   string   `json:"memory,omitempty" jsonschema:"the citation of the memory that it is about, if any"`
	Text     string   `json:"text,omitempty" jsonschema:"what the user said; for a scene, its right summary"`
	Value    string   `json:"value,omitempty" jsonschema:"a fact's right value"`
	Entity   string   `json:"entity,omitempty" jsonschema:"in place of memory: the fact's entity"`
	Property string   `json:"property,omitempty" jsonschema:"in place of memory: the fact's property"`
	Kind     string   `json:"kind,omitempty" jsonschema:"a scene's right kind, such as transit"`
	People   []string `json:"people,omitempty" jsonschema:"the handles of who was really in a scene"`
	Scope    string   `json:"scope,omitempty" jsonschema:"task, scenario or long_term; by default read from the text"`
	When     string   `json:"when,omitempty" jsonschema:"a scenario's condition, in a few words"`
	Query    string   `json:"query,omitempty" jsonschema:"the question that the memory answers, if one was asked"`
	Private  bool     `json:"private,omitempty" jsonschema:"keep it from the rest of the household"`
}

func (a *assistant) feedback(ctx context.Context, in feedbackInput) (string, error) {
	return a.write(ctx, "feedback", client.Feedback{
		Action: in.Action, Memory: in.Memory, Text: in.Text, Value: event.ValueOf(in.Value), Entity: in.Entity, Property: in.Property,
		Kind: in.Kind, People: in.People, Scope: in.Scope, When: in.When, Query: in.Query, Writing: client.Writing{Private: in.Private},
	})
}

type usedInput struct {
	Memories     []string `json:"memories" jsonschema:"their citations"`
	Conversation string   `json:"conversation,omitempty" jsonschema:"the conversation's name"`
}

func (a *assistant) used(ctx context.Context, in usedInput) (string, error) {
	return a.write(ctx, "use", in)
}

func (a *assistant) undo(ctx context.Context, in event.Ref) (string, error) {
	return a.write(ctx, "undo", in)
}

type documentInput struct {
	Document string `json:"document,omitempty" jsonschema:"its name, in lower case without spaces; to read, all by default"`
	Heading  string `json:"heading,omitempty" jsonschema:"to write: the section's heading"`
	Text     string `json:"text,omitempty" jsonschema:"to write: the section's whole new text; empty removes it"`
	Display  string `json:"display,omitempty" jsonschema:"to write: expanded or collapsed; by default as the budget allows"`
	Private  bool   `json:"private,omitempty" jsonschema:"to write: keep it from the rest of the household"`
}

func (a *assistant) document(ctx context.Context, in documentInput) (string, error) {
	if in.Heading != "" || in.Text != "" {
		return a.write(ctx, "documents", in)
	}
	var all, wanted page[lifecycle.Section]
	err := a.get(ctx, "documents", nil, &all)
	for _, s := range all.Items {
		if in.Document == "" || s.Document == in.Document {
			wanted.Items = append(wanted.Items, s)
		}
	}
	return wanted.render("There is no such document.", lifecycle.Section.Line), err
}

type skillInput struct {
	Action      string       `json:"action,omitempty" jsonschema:"list (the default), write, run, publish or rollback"`
	Skill       string       `json:"skill,omitempty" jsonschema:"its name, in lower case without spaces"`
	Version     string       `json:"version,omitempty" jsonschema:"for run: the version that the context cited; for publish: a version, or draft"`
	Trigger     string       `json:"trigger,omitempty" jsonschema:"for write: the tasks that it is for"`
	Steps       []string     `json:"steps,omitempty" jsonschema:"for write: the steps, in order"`
	Constraints []string     `json:"constraints,omitempty" jsonschema:"for write: what to mind"`
	Check       string       `json:"check,omitempty" jsonschema:"for write: how to tell that it worked"`
	Did         []event.Step `json:"did,omitempty" jsonschema:"for run: each action that you took, with its error if it failed"`
	Error       string       `json:"error,omitempty" jsonschema:"for run: why it failed, if it did"`
	Score       *float64     `json:"score,omitempty" jsonschema:"for run: how well it went, from 0 to 1"`
	Private     bool         `json:"private,omitempty" jsonschema:"for write and run: keep it from the rest of the household"`

	Conversation string `json:"conversation,omitempty" jsonschema:"for run: the conversation's name"`
}

func (a *assistant) skill(ctx context.Context, in skillInput) (string, error) {
	action, route := cmp.Or(in.Action, "list"), "skills/"+url.PathEscape(in.Skill)+"/"+in.Action
	switch {
	case action == "list":
		var all page[lifecycle.Skill]
		err := a.get(ctx, "skills", nil, &all)
		var out strings.Builder
		for _, s := range all.Items {
			out.WriteString(s.Describe())
		}
		return cmp.Or(out.String(), "There are no skills.\n"), err
	case in.Skill == "":
		return "", errors.New("skill: give its name")
	case action == "write":
		return a.write(ctx, "skills", map[string]any{
			"skill": in.Skill, "trigger": in.Trigger, "steps": in.Steps, "constraints": in.Constraints, "check": in.Check, "private": in.Private,
		})
	case action == "run":
		run := struct {
			event.Trajectory
			client.Writing
		}{
			event.Trajectory{Skill: in.Skill, Version: in.Version, Conversation: in.Conversation, Steps: in.Did, Error: in.Error, Score: in.Score},
			client.Writing{Private: in.Private},
		}
		_, err := a.write(ctx, "runs", run)
		return "The run is recorded.\n", err
	case action == "publish":
		return a.write(ctx, route, map[string]string{"version": in.Version})
	case action == "rollback":
		return a.write(ctx, route, nil)
	}
	return "", fmt.Errorf("action: %q is not list, write, run, publish or rollback", in.Action)
}

type dreamInput struct {
	DryRun bool `json:"dry_run,omitempty" jsonschema:"say what it would do, and change nothing"`
}

func (a *assistant) dream(ctx context.Context, in dreamInput) (string, error) {
	var reply struct {
		lifecycle.Report
		client.Written
	}
	err := a.household.Do(ctx, http.MethodPost, "dream", url.Values{"dry_run": {strconv.FormatBool(in.DryRun)}}, nil, &reply)
	return reply.Describe() + reply.String() + "\n", err
}

type pageInput struct {
	Path string `json:"path,omitempty" jsonschema:"the page's path, as the index links to it"`
}

func (a *assistant) page(ctx context.Context, in pageInput) (string, error) {
	path := strings.TrimSuffix(cmp.Or(in.Path, pages.IndexPath), ".md") + ".md"
	var reply struct{ Pages map[string]string }
	err := a.get(ctx, "markdown", url.Values{"path": {path}}, &reply)
	return rank.Preamble + pages.Bare(reply.Pages[path]), err
}
