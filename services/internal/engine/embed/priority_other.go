//go:build !linux

package embed

// lowerPriority does nothing, because niceness here belongs to the whole process.
func lowerPriority() {}
