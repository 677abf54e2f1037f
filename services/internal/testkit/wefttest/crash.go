package wefttest

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/weftlog/weft/services/internal/failpoint"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

const crashVariable = "WEFT_TEST_CRASH_AT"

var linking sync.Once

// crashingBinary is weft with its failpoints switched on. The flags are otherwise those of
// make build, so nothing is compiled again: it is only linked.
func crashingBinary(t testing.TB) string {
	t.Helper()
	path := peer.Root(t, "bin", "weft-failpoints")
	linking.Do(func() {
		link := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", path,
			"-ldflags", "-s -w -X github.com/weftlog/weft/services/internal/failpoint.variable="+crashVariable, "./services/cmd/weft")
		link.Dir = peer.Root(t)
		link.Env = append(os.Environ(), "CGO_ENABLED=0")
		if output, err := link.CombinedOutput(); err != nil {
			t.Fatalf("link weft with failpoints: %v\n%s", err, output)
		}
	})
	return path
}

// CrashAt starts the stopped server so that it ends with SIGKILL at a step, and calls provoke to
// take it there. The test fails unless the step is reached. Restart then starts the usual binary.
func (s *Server) CrashAt(step failpoint.Step, provoke func() error) {
	s.t.Helper()
	logged := len(s.Log())
	s.start(crashingBinary(s.t), crashVariable+"="+step.String())
	err := provoke()
	if !strings.Contains(s.Log()[logged:], "crashing at "+step.String()+"\n") {
		s.t.Fatalf("the step %s was never reached, and the request returned %v", step, err)
	}
	testkit.Receive(s.t, s.exited)
	if s.process.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
		s.t.Fatalf("at the step %s, weft up ended with %v", step, s.process.ProcessState)
	}
}
