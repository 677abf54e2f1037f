package ingest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/weftlog/weft/services/internal/problem"
)

// isBinaryMode reports whether the headers of a request or a NATS message hold an event's attributes. The NATS binding
// takes all without a CloudEvents content type for that, but its own examples of structured mode have none.
func isBinaryMode(header map[string][]string) bool {
	found := false
	for name, values := range header {
		if strings.EqualFold(name, "content-type") && strings.HasPrefix(strings.ToLower(values[0]), "application/cloudevents") {
			return false
		}
		found = found || strings.EqualFold(name, "ce-specversion")
	}
	return found
}

// fromBinaryMode builds the structured form of an event whose attributes are ce- headers, and
// whose data is the body.
func fromBinaryMode(header map[string][]string, body []byte) ([][]byte, error) {
	attributes := map[string]any{}
	for name, values := range header {
		name, ok := strings.CutPrefix(strings.ToLower(name), "ce-")
		if !ok {
			continue
		}
		// NATS keeps the case of names, so one may come under two.
		value, repeated := decodeHeader(values[0]), len(values) > 1 || attributes[name] != nil
		if repeated || !utf8.ValidString(value) {
			return nil, fmt.Errorf("%w: the header %.80q must appear once, and be UTF-8", problem.ErrMalformed, "ce-"+name)
		}
		attributes[name] = value
	}
	body = trim(body)
	if len(body) > 0 {
		if !json.Valid(body) {
			return nil, fmt.Errorf("%w: in binary mode the body is the event's data, and must be JSON", problem.ErrMalformed)
		}
		attributes["data"] = json.RawMessage(body)
	}

	var structured bytes.Buffer
	encoder := json.NewEncoder(&structured)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(attributes)
	return [][]byte{structured.Bytes()}, err
}

// decodeHeader undoes quoting, and then one round of percent-encoding, as the HTTP and NATS bindings say. Some SDKs
// do neither, so what cannot be decoded is literal.
func decodeHeader(value string) string {
	value = unquote(value)
	if decoded, err := url.PathUnescape(value); err == nil {
		return decoded
	}
	return value
}

// unquote reads a value that is one quoted string of RFC 7230, and leaves any other as it is.
func unquote(value string) string {
	if !strings.HasPrefix(value, `"`) || closingQuote([]byte(value), 0) != len(value)-1 {
		return value
	}
	var plain strings.Builder
	for i := 1; i < len(value)-1; i++ {
		if value[i] == '\\' {
			i++
		}
		plain.WriteByte(value[i])
	}
	return plain.String()
}
