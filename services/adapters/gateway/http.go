package gateway

import (
	"cmp"
	"compress/gzip"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/internal/drain"
	"github.com/weftlog/weft/services/internal/problem"
)

// uploadTimeout lets a phone send MaxMessageBytes over a slow link.
const uploadTimeout = 10 * time.Minute

// listen serves the apps that post: each kind at /KIND, where the token says which source it is.
func (g *Gateway) listen(cfg Config, sources []*source) error {
	var secure *tls.Config
	if cfg.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(cfg.CertFile, cfg.KeyFile)
		if err != nil {
			return fmt.Errorf("cert_file and key_file: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	listener, err := net.Listen("tcp", cmp.Or(cfg.Listen, DefaultListen))
	if err != nil {
		return fmt.Errorf("serve the apps: %w", err)
	}
	scheme := "http"
	if secure != nil {
		scheme = "https"
		listener = tls.NewListener(listener, secure)
	}
	for _, s := range sources {
		s.log.Info("listening", "url", fmt.Sprintf("%s://%s/%s", scheme, listener.Addr(), s.Kind))
	}

	g.listener = listener
	g.server = &http.Server{
		Handler: drain.Handler(apps(sources)), ReadHeaderTimeout: replyTimeout, ReadTimeout: uploadTimeout, IdleTimeout: time.Minute,
		ErrorLog: slog.NewLogLogger(g.log.Handler(), slog.LevelDebug),
	}
	g.running.Go(func() {
		if err := g.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			g.log.Error("no longer serving the apps", "error", err)
		}
	})
	return nil
}

type apps []*source

func (all apps) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if _, password, ok := r.BasicAuth(); ok {
		token = password
	}
	served := false
	for _, s := range all {
		if strings.Trim(r.URL.Path, "/") != s.Kind {
			continue
		}
		served = true
		if subtle.ConstantTimeCompare([]byte(token), []byte(s.Token)) == 1 {
			s.serve(w, r)
			return
		}
	}
	if !served {
		refuse(w, http.StatusNotFound, "no source is served here: post to /KIND, such as /"+all[0].Kind)
		return
	}
	w.Header().Set("WWW-Authenticate", `Basic realm="weft gateway"`)
	refuse(w, http.StatusUnauthorized, "send the source's token as a bearer token, or as the password")
}

// serve acknowledges only once the events are on disk, since the app then deletes its own copy.
func (s *source) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, "use POST")
		return
	}
	body, err := readBody(w, r)
	if _, over := errors.AsType[*http.MaxBytesError](err); over || errors.Is(err, errTooLarge) {
		refuse(w, http.StatusRequestEntityTooLarge, errTooLarge.Error())
		return
	}
	// OwnTracks posts an empty body when a friend is deleted.
	if err == nil && len(body) > 0 && !json.Valid(body) {
		err = errors.New("it is not JSON")
	}
	if err != nil {
		s.log.Warn("refused a request", "error", err)
		refuse(w, http.StatusBadRequest, "cannot read the request: "+err.Error())
		return
	}

	// A damaged record is logged and not refused: the app would send it for ever, and nothing after it.
	ctx, cancel := context.WithTimeout(r.Context(), replyTimeout)
	defer cancel()
	if err := s.receive(ctx, adapters.Message{Topic: topicOf(r), Payload: body}); err != nil {
		s.log.Error("cannot spool a request", "error", err)
		w.Header().Set("Retry-After", "60")
		refuse(w, http.StatusServiceUnavailable, "the gateway cannot store events now")
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, s.kind.reply) // If this is lost the app repeats, which is harmless.
}

// topicOf names the phone as it would be named over MQTT, from the headers that OwnTracks sends.
func topicOf(r *http.Request) string {
	user, device := r.Header.Get("X-Limit-U"), r.Header.Get("X-Limit-D")
	if user == "" || device == "" {
		return ""
	}
	return "owntracks/" + user + "/" + device
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "gzip" {
		return readLimited(r.Body)
	}
	plain, err := gzip.NewReader(http.MaxBytesReader(w, r.Body, MaxMessageBytes))
	if err != nil {
		return nil, err
	}
	return readLimited(plain)
}

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxMessageBytes>>20)

func readLimited(r io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, MaxMessageBytes+1))
	if len(body) > MaxMessageBytes {
		return nil, errTooLarge
	}
	return body, err
}

// refuse writes a problem document. Overland shows the user its "error".
func refuse(w http.ResponseWriter, status int, detail string) {
	problem.WriteWith(w, status, detail, map[string]any{"error": detail})
}
