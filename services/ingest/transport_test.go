package ingest_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/disk"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
)

func zipped(t *testing.T, text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write([]byte(text))
	check(t, errors.Join(err, w.Close()))
	return b.String()
}

func TestHTTP(t *testing.T) {
	s, _ := start(t, logtest.New(t, 1).Log, ingest.Config{})
	a, b := string(note("a", 0, `],"[{`)), string(note("b", 0, "y"))
	const batch, form = "application/cloudevents-batch+json", "application/x-www-form-urlencoded"
	for _, c := range []struct {
		name, media, encoding, body string
		status, accepted, rejected  int
	}{
		{"one", "application/cloudevents+json; charset=utf-8", "", a, 200, 1, 0},
		{"batch", batch, "", "\ufeff[ " + a + " ,\n" + b + "]\n", 200, 2, 0},
		{"empty batch", batch, "", "[ ]", 200, 0, 0},
		{"bad neighbours", batch, "", "[1," + a + `,{"id":tru},]`, 200, 1, 3},
		{"lines", "application/x-ndjson", "", a + "\r\n\n{\n" + b, 200, 2, 1},
		{"unlabelled lines", form, "", a + "\n" + b + "\n", 200, 2, 0},
		{"unlabelled and indented", form, "", "{\n" + a[1:], 200, 1, 0},
		{"gzip", batch, "gzip", zipped(t, "["+a+"]"), 200, 1, 0},
		{"none good", batch, "", "[{}]", 422, 0, 1},
		{"empty", form, "", "", 400, 0, 0},
		{"cut off", batch, "", "[" + a + "," + b[:30], 400, 0, 0},
		{"two arrays", batch, "", "[" + a + "][" + b + "]", 400, 0, 0},
		{"not gzip", batch, "gzip", a, 400, 0, 0},
		{"too many", batch, "", "[" + strings.Repeat("1,", event.MaxBatchEvents) + "1]", 413, 0, 0},
		{"too large once unzipped", batch, "gzip", zipped(t, strings.Repeat(" ", event.MaxBatchBytes+1)), 413, 0, 0},
		{"brotli", batch, "br", a, 415, 0, 0},
		{"avro", "application/cloudevents+avro", "", a, 415, 0, 0},
	} {
		r, w := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(c.body)), httptest.NewRecorder()
		r.Header.Set("Content-Type", c.media)
		r.Header.Set("Content-Encoding", c.encoding)
		s.ServeEvents(w, r, "home", access.Sender{})

		var got ingest.Result
		check(t, json.Unmarshal(w.Body.Bytes(), &got))
		isProblem := w.Header().Get("Content-Type") == problem.ContentType
		if w.Code != c.status || got.Accepted != c.accepted || len(got.Rejected) != c.rejected || isProblem != (c.status != 200) {
			t.Errorf("%s: %d %s", c.name, w.Code, w.Body)
		}
	}
}

func TestOfficialCloudEventsSDK(t *testing.T) {
	rig := logtest.New(t, 1)
	s, _ := start(t, rig.Log, ingest.Config{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.ServeEvents(w, r, "home", access.Sender{}) }))
	defer server.Close()
	client, err := cloudevents.NewClientHTTP(cloudevents.WithTarget(server.URL))
	check(t, err)

	at := time.Date(2026, 7, 10, 9, 21, 4, 5e8, time.UTC)
	sample := func(id string) cloudevents.Event {
		e := cloudevents.NewEvent()
		e.SetID(id)
		e.SetSource("phone/mei")
		e.SetType("note.written")
		e.SetTime(at)
		e.SetExtension("person", "mei")
		e.SetExtension("item", "list")
		e.SetExtension("revision", 2)
		check(t, e.SetData(cloudevents.ApplicationJSON, event.NoteWritten{Text: "买菜 <b>"}))
		return e
	}
	for _, result := range []error{
		client.Send(cloudevents.WithEncodingBinary(t.Context()), sample("100% binary")),
		client.Send(cloudevents.WithEncodingStructured(t.Context()), sample("structured")),
	} {
		if !cloudevents.IsACK(result) {
			t.Error(result)
		}
	}
	request, err := cloudevents.NewHTTPRequestFromEvents(t.Context(), server.URL, []cloudevents.Event{sample("batched")})
	check(t, err)
	response, err := server.Client().Do(request)
	check(t, err)
	check(t, response.Body.Close())

	var ids []string
	for _, entry := range logtest.Entries(t, rig.Log, "home") {
		e, err := event.Parse(entry.JSON)
		check(t, err)
		if p, _ := e.Payload(); !e.Time.Equal(at) || e.Person != "mei" || e.Revision != 2 || p.(*event.NoteWritten).Text != "买菜 <b>" {
			t.Errorf("stored %s", entry.JSON)
		}
		ids = append(ids, e.ID)
	}
	if got := strings.Join(ids, ","); got != "100% binary,structured,batched" {
		t.Errorf("stored %s", got)
	}
}

func TestStockJetStreamPublish(t *testing.T) {
	rig := logtest.New(t, 1)
	s, _ := start(t, rig.Log, ingest.Config{Gateway: func(string, string) (access.Sender, error) {
		return access.Sender{Admit: func(int) error { return problem.ErrOverloaded }}, nil
	}})
	check(t, s.ServeNATS(t.Context(), rig.Conns.Clients))
	nc, err := nats.Connect(rig.Broker.URL(), nats.Token(logtest.Token))
	check(t, err)
	defer nc.Close()
	js, err := jetstream.New(nc, jetstream.WithDefaultTimeout(time.Minute))
	check(t, err)

	for _, repeat := range []bool{false, true} {
		if ack, err := js.Publish(t.Context(), "weft.ingest.home", note("a", 0, "x")); err != nil || ack.Duplicate != repeat || ack.Sequence == 0 {
			t.Errorf("got %+v, %v", ack, err)
		}
	}
	for subject, want := range map[string]struct {
		code int
		text string
	}{
		"weft.ingest.home":      {400, "index 1: id"},
		"weft.ingest.Home":      {400, "household"},
		"weft.ingest.home.a.b":  {400, "GATEWAY"},
		"weft.ingest.home.busy": {503, "overloaded"},
	} {
		_, err := js.Publish(t.Context(), subject, []byte("["+string(note("b", 0, "x"))+","+string(note("", 0, "x"))+"]"))
		if api, ok := errors.AsType[*jetstream.APIError](err); !ok || api.Code != want.code || !strings.Contains(api.Description, want.text) {
			t.Errorf("%s: %v", subject, err)
		}
	}

	// Replies come in order, so once the second is here the first would have been too.
	topic, err := nc.SubscribeSync("weft.scenes.>")
	check(t, err)
	check(t, nc.PublishRequest("weft.ingest.home", "weft.scenes.home._.drive", note("c", 0, "x")))
	_, err = js.Publish(t.Context(), "weft.ingest.home", note("d", 0, "x"))
	check(t, err)
	if n, _, _ := topic.Pending(); n != 0 {
		t.Error("ingest replied on a topic")
	}
	if n := len(logtest.Entries(t, rig.Log, "home")); n != 4 {
		t.Errorf("%d events", n)
	}
}

func TestAReplyOfJetStreamIsNoPublish(t *testing.T) {
	rig := logtest.New(t, 1)
	s, _ := start(t, rig.Log, ingest.Config{})
	nc := rig.Conns.Clients
	check(t, s.ServeNATS(t.Context(), nc))
	witness := testkit.Must(nc.SubscribeSync("weft.ingest.home"))
	check(t, nc.PublishRequest("$JS.API.STREAM.INFO.WEFT_FEED_neighbour", "weft.ingest.home", nil))
	testkit.Must(witness.NextMsg(time.Minute))
	testkit.Must(nc.Request("weft.ingest.home", note("a", 0, "x"), time.Minute))
	if refusals := s.Refusals("home"); len(refusals) > 0 {
		t.Errorf("the household was charged with %v", refusals)
	}
}

func TestBinaryModeOnNATSAndHTTP(t *testing.T) {
	rig := logtest.New(t, 1)
	s, _ := start(t, rig.Log, ingest.Config{})
	check(t, s.ServeNATS(t.Context(), rig.Conns.Clients))
	const data = `{"text":"x"}`
	transports := map[string]func(header map[string][]string, body string) string{
		"nats": func(header map[string][]string, body string) string {
			ack, err := rig.Conns.Clients.RequestMsg(&nats.Msg{Subject: "weft.ingest.nats", Header: header, Data: []byte(body)}, time.Minute)
			check(t, err)
			return string(ack.Data)
		},
		"http": func(header map[string][]string, body string) string {
			request, reply := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)), httptest.NewRecorder()
			for name, values := range header {
				request.Header.Add(name, values[0])
			}
			s.ServeEvents(reply, request, "http", access.Sender{})
			return reply.Body.String()
		},
	}
	headers := func(id string, more ...string) map[string][]string {
		header := map[string][]string{
			"CE-SpecVersion": {`"1.0"`}, "ce-id": {id}, "ce-source": {"phone%2fmei"}, "ce-type": {"note.written"},
			"ce-time": {"2026-07-10T17:21:04+08:00"}, "ce-datacontenttype": {"application/json"},
		}
		for pair := range slices.Chunk(more, 2) {
			header[pair[0]] = pair[1:]
		}
		return header
	}
	for household, send := range transports {
		var want []string
		for sent, id := range map[string]string{
			"plain": "plain", "Euro%20%E2%82%ac": "Euro €", `"a \"b\" \\ 5%25"`: `a "b" \ 5%`, "%22c%22": `"c"`, "%2541": "%41",
			"100% d": "100% d", `"e" and "f"`: `"e" and "f"`, `"g\"`: `"g\"`,
		} {
			send(headers(sent), data)
			want = append(want, id)
		}
		// The content type decides, and a message that only has other headers is structured.
		send(headers("ignored", "Content-Type", "Application/CloudEvents+json"), string(note("structured", 0, "x")))
		send(map[string][]string{"Nats-Msg-Id": {"1"}}, string(note("unlabelled", 0, "x")))
		for cause, told := range map[string]string{
			"be UTF-8": send(headers("%C0%A0"), data), "appear once": send(headers("h", "Ce-Id", "i"), data),
			"must be JSON": send(headers("j"), "text"), "data.text": send(headers("k"), "{}"),
		} {
			if !strings.Contains(told, cause) {
				t.Errorf("%s: want %q in %s", household, cause, told)
			}
		}

		var got []string
		for _, entry := range logtest.Entries(t, rig.Log, household) {
			got = append(got, testkit.Must(event.Parse(entry.JSON)).ID)
		}
		want = append(want, "structured", "unlabelled")
		if !slices.Equal(got, want) {
			t.Errorf("%s stored %q, want %q", household, got, want)
		}
	}
}

func TestAFailureOfTheLogIsToldOnlyByItsClass(t *testing.T) {
	rig := logtest.New(t, 1)
	var log bytes.Buffer
	s, stop := start(t, rig.Log, ingest.Config{
		Logger: slog.New(slog.NewTextHandler(&log, nil)),
		Room:   func() error { return fmt.Errorf("/srv/secret: %w", disk.ErrFull) },
	})
	check(t, s.ServeNATS(t.Context(), rig.Conns.Clients))
	ack, err := rig.Conns.Clients.Request("weft.ingest.home", note("a", 0, "x"), time.Minute)
	check(t, err)
	reply := httptest.NewRecorder()
	s.ServeEvents(reply, httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(note("a", 0, "x"))), "home", access.Sender{})
	stop()

	var document struct{ Reference string }
	check(t, json.Unmarshal(reply.Body.Bytes(), &document))
	for _, told := range []string{string(ack.Data), reply.Body.String()} {
		if strings.Contains(told, "secret") || !strings.Contains(told, "disk is full") || !strings.Contains(told, document.Reference) {
			t.Errorf("the sender was told %s", told)
		}
	}
	line := "reference=" + document.Reference + ` error="the events could not be stored: /srv/secret`
	if reply.Code != http.StatusInsufficientStorage || strings.Count(log.String(), line) != 1 {
		t.Errorf("got %d, and the log has:\n%s", reply.Code, &log)
	}
}

// BenchmarkSinglePublishes sends one event at a time to 1,000 households, with many in flight.
func BenchmarkSinglePublishes(b *testing.B) {
	rig := logtest.New(b, eventlog.DefaultPartitions)
	s, _ := start(b, rig.Log, ingest.Config{})
	check(b, s.ServeNATS(b.Context(), rig.Conns.Clients))
	nc, err := nats.Connect(rig.Broker.URL(), nats.Token(logtest.Token))
	check(b, err)
	defer nc.Close()
	js, err := jetstream.New(nc, jetstream.WithPublishAsyncMaxPending(256))
	check(b, err)
	events, _ := fixes(rand.New(rand.NewPCG(1, 1)), 0, b.N)

	b.ResetTimer()
	for n, raw := range events {
		_, err := js.PublishAsync(fmt.Sprint("weft.ingest.home-", n%1000), raw, jetstream.WithStallWait(time.Minute))
		check(b, err)
	}
	testkit.Receive(b, js.PublishAsyncComplete())
	stats := s.Stats()
	if stats.Stored != int64(b.N) {
		b.Errorf("%+v", stats)
	}
	b.ReportMetric(float64(stats.Stored)/float64(stats.Commits), "events/commit")
}
