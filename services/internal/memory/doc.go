// Package memory is the pure core: memory as a function of a set of evidence and a strategy.
//
// Derive is that function, written plainly. Live gives the same answer a batch at a time. The
// rules themselves (fusion, episode, graph) know nothing of order or increments; they are
// functions of bounded inputs, and Live runs again exactly those whose inputs changed:
//
//	evidence ─► pieces     one block of one track, with a margin either side
//	pieces   ─► scenes     one connected group of pieces, and what it looked at nearby
//	scenes   ─► episodes   the scenes of one local day
//	claims   ─► facts      the whole history, which is sparse
//
// A result that comes out as it was stops there, and a person's view borrows from the household's
// whatever its private evidence does not touch.
//
// Nothing here or below does I/O, reads a clock or draws a random number. Nor does the host show
// through: zones come from package tz, and functions such as Exp from package portable. A product
// that is then added is converted to float64, or some processors would fuse the two.
package memory

// RulesVersion goes up whenever the same evidence and strategy would give other memory. A store
// that was filled under an earlier version is rebuilt from the log.
const RulesVersion = 2
