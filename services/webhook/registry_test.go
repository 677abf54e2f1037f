package webhook

import (
	"bytes"
	"log/slog"
	"net/http"
	"testing"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/internal/cursors"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
)

func TestProcessesShareRegistrationsAndEraseThem(t *testing.T) {
	ctx, rig, store := t.Context(), logtest.New(t, 1), cursors.Folder(t.TempDir())
	messages := &bench{}
	open := func() *Service {
		return testkit.Must(Open(ctx, Config{
			Settings: Settings{Allow: []string{"127.0.0.1"}}, JS: rig.Conns.JS, Log: rig.Open(), Feed: messages, Cursors: store,
			Logger: slog.New(slog.DiscardHandler),
		}))
	}
	managing, delivering := open(), open()
	ended := make(chan error)
	go func() { ended <- delivering.Run(ctx) }()
	t.Cleanup(func() { testkit.Check(t, <-ended) })

	url, requests := serve(t, func(http.ResponseWriter, *http.Request) {})
	testkit.Must(managing.Add(ctx, "home", client.WebhookRequest{Name: "pager", URL: url}))
	messages.announce("alert.raised smoke")
	testkit.Until(t, "one process shows what the other has delivered", func() bool {
		return testkit.Must(managing.List(ctx, "home"))[0].Delivered == 1
	})

	sealed := testkit.Must(testkit.Must(rig.Conns.JS.Stream(ctx, streamName)).GetMsg(ctx, 1)).Data
	onDisk := func() []string {
		return testkit.FilesWhere(t, rig.Dir, func(data []byte) bool { return bytes.Contains(data, sealed) })
	}
	if onDisk() == nil {
		t.Fatal("the search cannot see the registration")
	}
	testkit.Check(t, managing.RemoveHousehold(ctx, "home"))
	if files := onDisk(); files != nil {
		t.Errorf("the registration is still in %v", files)
	}
	testkit.Until(t, "its cursor goes too", func() bool { return testkit.Must(store.Keys(ctx, Name)) == nil })
	if left := testkit.Must(open().List(ctx, "home")); len(left) > 0 || requests.Load() != 1 {
		t.Errorf("after %d requests, a new process finds %v", requests.Load(), left)
	}
}
