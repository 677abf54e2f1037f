// Package live is the incremental engine: it keeps a household's memory equal to memory.Derive of
// all its evidence, a batch at a time.
package live

import "github.com/weftlog/weft/services/internal/memory"

// Engine is one household's incremental state.
type Engine = memory.Live

// New resumes a household. A nil history starts a new one.
func New(h *memory.History) *Engine { return memory.NewLive(h) }
