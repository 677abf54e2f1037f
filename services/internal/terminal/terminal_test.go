package terminal_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/terminal"
)

func TestEscapeDoesNotDependOnWhereWritesEnd(t *testing.T) {
	const text = "茶\t👩\u200d👧 \x1b[2J\a\r\x7f\u009b\x9b\xe8\u202e\u2066\ufffd\n"
	const want = "茶\t👩\u200d👧 " + `\u001b[2J\u0007\u000d\u007f\u009b\x9b\xe8\u202e\u2066` + "\ufffd\n"
	for size := 1; size <= len(text); size++ {
		var got strings.Builder
		w := terminal.Escape(&got)
		for part := range slices.Chunk([]byte(text), size) {
			if n, err := w.Write(part); n != len(part) || err != nil {
				t.Fatal(n, err)
			}
		}
		if got.String() != want {
			t.Errorf("in writes of %d bytes: %q", size, &got)
		}
	}
}
