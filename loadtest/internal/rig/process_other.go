//go:build !linux

package rig

import "syscall"

var diesWithParent *syscall.SysProcAttr
