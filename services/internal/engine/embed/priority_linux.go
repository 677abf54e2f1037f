package embed

import "golang.org/x/sys/unix"

// backgroundNiceness leaves embedding about a tenth of a core that something else wants.
const backgroundNiceness = 10

// lowerPriority applies to the calling thread. If it is refused, the process already runs lower.
func lowerPriority() { _ = unix.Setpriority(unix.PRIO_PROCESS, unix.Gettid(), backgroundNiceness) }
