// Package failpoint names the steps of a forget, so that a test can crash the server at each.
//
// It does nothing in a normal build, and no flag or environment variable can change that. A test
// links its own binary with
//
//	-ldflags '-X github.com/weftlog/weft/services/internal/failpoint.variable=NAME'
//
// and that binary kills itself at the step that $NAME names. A linker flag, unlike a build tag,
// leaves the compiled code the same as in a release.
package failpoint

import (
	"fmt"
	"os"
	"syscall"
)

// Step is a moment just after something has become durable.
type Step int

// The steps of a forget, in order. docs/forgetting.md describes them.
const (
	IntentAppended Step = iota
	LedgerCopied
	NewKeysStored
	SurvivorsCarried
	CommitAppended
	LiveKeysMoved
	KeyCopyRewritten
	OldKeysErased
	MemoryDerived
	RowsPurged
	StoresErased

	// Steps is their number, to range over.
	Steps
)

var names = [Steps]string{
	IntentAppended:   "intent-appended",
	LedgerCopied:     "ledger-copied",
	NewKeysStored:    "new-keys-stored",
	SurvivorsCarried: "survivors-carried",
	CommitAppended:   "commit-appended",
	LiveKeysMoved:    "live-keys-moved",
	KeyCopyRewritten: "key-copy-rewritten",
	OldKeysErased:    "old-keys-erased",
	MemoryDerived:    "memory-derived",
	RowsPurged:       "rows-purged",
	StoresErased:     "stores-erased",
}

func (s Step) String() string { return names[s] }

// variable is the environment variable that names the step to crash at. Only the linker sets it.
var variable string

// Reach marks a step. If the process is to crash there, Reach says so and never returns.
func Reach(step Step) {
	if variable == "" || os.Getenv(variable) != step.String() {
		return
	}
	fmt.Fprintln(os.Stderr, "crashing at", step)
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	select {} // The signal may not have arrived yet, and the next step must not begin.
}
