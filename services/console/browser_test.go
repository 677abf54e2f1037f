package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

// patience bounds each step, generously: no test is about speed.
const patience = 2 * time.Minute

// browser is a page of a real Chromium. An exception, or a breach of the content security policy, fails the test.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(peer.Program(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.WindowSize(1440, 1000), chromedp.StartTimeout(patience))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium does not start as root otherwise.
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range messages {
			if err != nil {
				return
			}
			// A refused request is the page's to report.
			if message.IsException() || message.Type == "error" && message.Source != "network" {
				t.Errorf("the page logged: %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		stop()
		stopAllocator()
		testkit.Receive(t, heard)
	})
	return &browser{t, ctx}
}

// in is the same page, for a subtest.
func (b *browser) in(t *testing.T) *browser { return &browser{t, b.ctx} }

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// script fills in a script's %s with the arguments, as JSON.
func script(format string, args ...any) string {
	for i, arg := range args {
		raw, _ := json.Marshal(arg) // They are strings and numbers.
		args[i] = string(raw)
	}
	return fmt.Sprintf(format, args...)
}

// text evaluates an expression, and returns its value as a string.
func (b *browser) text(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// until waits for an expression to be true.
func (b *browser) until(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); b.text("Boolean("+expression+")") != "true"; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s\nThe page says:\n%s", expression, b.text("document.body.innerText"))
		}
	}
}

// find is a script for the first visible element that matches and contains the text.
func find(selector, text string) string {
	return script("[...document.querySelectorAll(%s)].find(e => e.checkVisibility() && e.textContent.includes(%s))", selector, text)
}

func (b *browser) see(selector, text string) { b.t.Helper(); b.until(find(selector, text)) }

func (b *browser) lose(selector, text string) { b.t.Helper(); b.until("!" + find(selector, text)) }

func (b *browser) focus(selector, text string) {
	b.t.Helper()
	b.until("(e => (e?.focus(), e && e === document.activeElement))(" + find(selector, text) + ")")
}

func (b *browser) keys(keys ...string) { b.t.Helper(); b.do(chromedp.KeyEvent(strings.Join(keys, ""))) }

// press uses a control by keyboard, so every test also shows that it needs no mouse.
func (b *browser) press(selector, text string) { b.t.Helper(); b.focus(selector, text); b.keys("\r") }

// write replaces a field's text.
func (b *browser) write(selector, text string) {
	b.t.Helper()
	b.focus(selector, "")
	b.text("document.activeElement.select()")
	b.keys(text)
}

func (b *browser) visit(view string) {
	b.t.Helper()
	b.press("#top nav a", view)
	b.see("#top [aria-current]", view)
}

// open loads an address afresh, even if it differs from the last only in its fragment.
func (b *browser) open(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
}
