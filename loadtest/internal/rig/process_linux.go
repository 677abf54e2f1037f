package rig

import "syscall"

// diesWithParent leaves no server behind a run that timed out or was killed.
var diesWithParent = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
