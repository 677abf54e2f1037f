// Package rig runs the real programs that the benchmark and the fault suite put under load.
package rig

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	// StartWithin allows for the engines' first download.
	StartWithin = 10 * time.Minute
	stopWithin  = time.Minute
	tailLines   = 40
)

// Process is a program that can be started again after it has ended.
type Process struct {
	Path      string
	Args, Env []string
	// LogFile collects its output over all its runs.
	LogFile string

	cmd    *exec.Cmd
	exited chan struct{}
}

// Start does not wait for the program to be ready.
func (p *Process) Start() error {
	log, err := os.OpenFile(p.LogFile, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command(p.Path, p.Args...)
	cmd.Env = append(os.Environ(), p.Env...)
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.SysProcAttr = diesWithParent
	// Its input stays open, since one of the programs ends with it.
	if _, err := cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	p.cmd, p.exited = cmd, exited
	go func() { _ = cmd.Wait(); close(exited) }()
	return nil
}

// Await polls until ready succeeds, and fails if the program ends first.
func (p *Process) Await(ctx context.Context, ready func() error) error {
	ctx, cancel := context.WithTimeout(ctx, StartWithin)
	defer cancel()
	for {
		err := ready()
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return fmt.Errorf("%s ended with %v:\n%s", filepath.Base(p.Path), p.cmd.ProcessState, p.Tail())
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready (%w): %w\n%s", filepath.Base(p.Path), ctx.Err(), err, p.Tail())
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// Running reports whether the program has started and not ended.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// Signal does nothing to a program that is not running.
func (p *Process) Signal(signal syscall.Signal) {
	if p.Running() {
		_ = p.cmd.Process.Signal(signal)
	}
}

// Kill ends the program with SIGKILL.
func (p *Process) Kill() {
	if p.Running() {
		p.Signal(syscall.SIGKILL)
		<-p.exited
	}
}

// Stop asks the program to end, and expects it to succeed.
func (p *Process) Stop() error {
	p.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(stopWithin):
		p.Kill()
	}
	if !p.cmd.ProcessState.Success() {
		return fmt.Errorf("%s stopped with %v:\n%s", filepath.Base(p.Path), p.cmd.ProcessState, p.Tail())
	}
	return nil
}

// PID is the process id of its latest run.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Log is all that it has printed.
func (p *Process) Log() string {
	raw, _ := os.ReadFile(p.LogFile) // Nothing, before the first start.
	return string(raw)
}

// Tail is the end of its log.
func (p *Process) Tail() string {
	lines := strings.SplitAfter(p.Log(), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "")
}

// FreeAddress is a loopback address that nothing listens on just now.
func FreeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
