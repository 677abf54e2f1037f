// Weft is an event-sourced memory pipeline for personal AI.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/weftlog/weft/services/internal/terminal"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	// Every command prints through these, so none can pass recorded text on to a terminal. A result
	// that goes to a pipe or a file stays exact. Errors and logs are always read by people in the end.
	root := newRoot()
	root.SetErr(terminal.Escape(os.Stderr))
	if isTerminal(os.Stdout) {
		root.SetOut(terminal.Escape(os.Stdout))
	}
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
	case errors.Is(err, context.Canceled):
		os.Exit(130)
	default:
		root.PrintErrln("weft:", explain(err))
		os.Exit(1)
	}
}

// explain adds the cure to the errors that every command can meet.
func explain(err error) error {
	if errors.Is(err, syscall.ECONNREFUSED) {
		return fmt.Errorf("%w\nIs the server running? Start it with weft up", err)
	}
	return err
}
