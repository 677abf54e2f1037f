package chdb

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// writeTimeout is for a reply, or a part of one, which is held in memory until it is sent.
const writeTimeout = 5 * time.Minute

// reply sends a result, whole or in parts.
type reply struct {
	w     http.ResponseWriter
	req   *request
	begun bool
}

func (r *reply) sendWhole(out []byte) error {
	out, err := r.encode(out)
	if err != nil {
		return err
	}
	r.w.Header().Set("Content-Length", strconv.Itoa(len(out)))
	_ = r.write(out) // A client that has gone cannot be told.
	return nil
}

// sendPart takes whole blocks.
func (r *reply) sendPart(out []byte) error {
	out, err := r.encode(out)
	if err != nil {
		return err
	}
	return r.write(out)
}

func (r *reply) encode(out []byte) (_ []byte, err error) {
	if strings.EqualFold(r.req.format, "Native") {
		out, err = reframe(out, r.req.revision)
	}
	if err == nil && r.req.compress {
		out, err = compressBlocks(out)
	}
	return out, err
}

func (r *reply) write(out []byte) error {
	if !r.begun {
		r.setHeaders()
		r.begun = true
	}
	_ = http.NewResponseController(r.w).SetWriteDeadline(time.Now().Add(writeTimeout))
	_, err := r.w.Write(out)
	return err
}

func (r *reply) setHeaders() {
	header := r.w.Header()
	header.Set("Content-Type", contentType(r.req.format))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-ClickHouse-Format", r.req.format)
	header.Set("X-ClickHouse-Timezone", "UTC")
	if r.req.summary != nil {
		encoded, _ := json.Marshal(r.req.summary) // Integers cannot fail.
		header.Set("X-ClickHouse-Summary", string(encoded))
	}
}

func contentType(format string) string {
	format = strings.ToLower(format)
	switch {
	case strings.HasPrefix(format, "json") && strings.Contains(format, "eachrow"):
		return "application/x-ndjson; charset=UTF-8"
	case strings.HasPrefix(format, "json"):
		return "application/json; charset=UTF-8"
	case strings.HasPrefix(format, "csv"):
		return "text/csv; charset=UTF-8"
	case strings.HasPrefix(format, "tabseparated"), strings.HasPrefix(format, "tsv"):
		return "text/tab-separated-values; charset=UTF-8"
	case strings.HasPrefix(format, "pretty"), format == "vertical", format == "markdown":
		return "text/plain; charset=UTF-8"
	default:
		return "application/octet-stream"
	}
}
