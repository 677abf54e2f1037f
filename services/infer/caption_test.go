package infer_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func awaitInferences(t *testing.T, s *wefttest.Server, n int) {
	t.Helper()
	testkit.Until(t, fmt.Sprint(n, " inferences are there"), func() bool {
		all, err := client.Collect(s.Household("home").Evidence(t.Context(), client.Query{Viewer: "mei", Type: event.TypeInference}))
		return err == nil && len(all) == n
	})
}

func forget(t *testing.T, s *wefttest.Server, ref event.Ref) {
	t.Helper()
	testkit.Check(t, s.Household("home").Do(t.Context(), http.MethodPost, "forget", nil, map[string]any{"events": []event.Ref{ref}}, nil))
}

func TestCaptions(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	folder := filepath.Join(outside, "my photos #1")
	testkit.Check(t, os.Mkdir(folder, 0o700))

	// Each image is a dated JPEG that ends with what the scripted model sees in it.
	write := func(path, sight string) string {
		const exif = "Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x87\x69\x00\x04\x00\x00\x00\x01\x00\x00\x00\x1a\x00\x00\x00\x00" +
			"\x00\x01\x90\x03\x00\x02\x00\x00\x00\x14\x00\x00\x00\x2c\x00\x00\x00\x002025:03:01 09:00:00\x00"
		testkit.Check(t, os.WriteFile(path, fmt.Appendf(nil, "\xff\xd8\xff\xe1\x00%c%s\xff\xda\x00\x02|%s", len(exif)+2, exif, sight), 0o600))
		return path
	}
	for name, sight := range map[string]string{"kite": "A red kite", "ring": "A gold ring", "boat": "A green boat", "noise": "noise", "poison": "poison"} {
		write(filepath.Join(folder, name+".jpg"), sight)
	}
	write(filepath.Join(folder, "never.jpg"), "never")
	testkit.Check(t, os.Truncate(write(filepath.Join(folder, "large.jpg"), "never"), 21<<20))
	testkit.Check(t, os.Symlink(write(filepath.Join(outside, "out.jpg"), "never"), filepath.Join(folder, "link.jpg")))
	testkit.Check(t, os.WriteFile(filepath.Join(folder, "text.jpg"), []byte("|never"), 0o600))
	web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a uri was fetched") }))
	defer web.Close()

	s, model := start(t, fmt.Sprintf("photos: {home: [%q]}", folder))
	run := func(args ...string) {
		cmd := s.Command(t.Context(), args...)
		cmd.Dir = folder
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	run("import", "--household", "home", "kite.jpg")
	run("import", "--person", "mei", "--visibility", "private", "ring.jpg")
	photo := func(id string, data event.PhotoTaken) event.Event { return event.New("phone/jun", id, morning, &data) }
	boat := photo("boat", event.PhotoTaken{URI: "boat.jpg"})
	boat.Item = "boat"
	events := []event.Event{
		boat, photo("hash", event.PhotoTaken{URI: "never.jpg", SHA256: strings.Repeat("0", 64)}),
		photo("captioned", event.PhotoTaken{URI: "never.jpg", Caption: "Lunch"}),
	}
	for i, uri := range []string{
		"poison.jpg", "noise.jpg", "ring.jpg", "large.jpg", "link.jpg", "text.jpg", "absent.jpg", ".", "%", "../out.jpg", "%2e%2e/out.jpg",
		"file://" + outside + "/out.jpg", web.URL + "/never.jpg",
	} {
		events = append(events, photo(fmt.Sprint("a", i), event.PhotoTaken{URI: uri}))
	}
	s.Publish("home", events...)

	// An outage loses nothing, and an image that always fails holds nothing up.
	testkit.Until(t, "a first attempt is there", func() bool { return model.saw() != "" })
	model.play(func(_, prompt string) string {
		image, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(gjson.Get(prompt, "0.image_url.url").Str, "data:image/jpeg;base64,"))
		switch sight := string(image[bytes.LastIndexByte(image, '|')+1:]); {
		case err != nil || strings.HasPrefix(sight, "never"):
			t.Errorf("the model was shown %.200s", prompt)
		case sight == "noise":
			return "I cannot {"
		case sight != "poison":
			return fmt.Sprintf(`{"caption": %q}`, sight)
		}
		return ""
	})
	awaitInferences(t, s, 4)
	testkit.Until(t, "every refusal is there", func() bool { return strings.Count(s.Log(), "a photo cannot be captioned") == 12 })

	recall := func(args ...string) gjson.Result {
		return gjson.Parse(s.Run(append([]string{"recall", "--json"}, args...)...))
	}
	found := recall("photos of a red kite")
	kite := event.Ref{Source: found.Get("photos.items.0.event.source").Str, ID: found.Get("photos.items.0.event.id").Str}
	if found.Get("photos.count").Int() != 1 || found.Get("photos.items.0.caption").Str != "A red kite" ||
		found.Get("evidence.0.id").Str != kite.ID || !strings.Contains(found.Get("context").Str, "captioned by a model") {
		t.Errorf("recalled %s", found)
	}
	for viewer, want := range map[string]bool{"mei": true, "jun": false} {
		if found := recall("--viewer", viewer, "ring"); strings.Contains(found.Raw, "gold") != want {
			t.Errorf("%s recalled %s", viewer, found)
		}
	}

	// A caption finds nothing once its photo is deleted, and is erased when that is forgotten.
	boat.ID, boat.Revision, boat.Deleted = "sunk", 1, true
	s.Publish("home", boat)
	if found := recall("boat"); strings.Contains(found.Raw, "green") {
		t.Errorf("recalled %s", found)
	}
	forget(t, s, kite)
	awaitInferences(t, s, 3)
	if left := s.Run("log", "--json") + recall("kite").Raw; strings.Contains(left, "red kite") {
		t.Errorf("still there: %s", left)
	}

	// Another household's events cannot name these files.
	s.Publish("other", photo("theirs", event.PhotoTaken{URI: "never.jpg"}))
	s.Publish("home", photo("again", event.PhotoTaken{URI: "boat.jpg"}))
	awaitInferences(t, s, 4)
}
