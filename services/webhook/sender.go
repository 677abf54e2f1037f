package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// attemptTimeout bounds all of one attempt, and connectTimeout each of its dial and its handshake.
	attemptTimeout = 15 * time.Second
	connectTimeout = 5 * time.Second
	// maxRetryAfter keeps a receiver's slip from silencing it for days.
	maxRetryAfter = time.Hour
	// maxReplyBytes bounds a reply's header, and how much of its body is read so that the connection can be used again.
	maxReplyBytes = 64 << 10
)

// outcome is what an attempt says of what to do next. It is also a metric's label.
type outcome string

const (
	accepted    outcome = "accepted"
	refused     outcome = "refused"     // The message may be the cause, so another might be accepted.
	unavailable outcome = "unavailable" // No other message would fare better.
	gone        outcome = "gone"        // The receiver wants no more.
)

// attempt is the result of one POST.
type attempt struct {
	outcome outcome
	status  int
	// reason is in Weft's own words. Those of the receiver, or of net/http, may quote the URL or the message.
	reason     string
	retryAfter time.Duration
}

// sender signs and posts messages. It uses transports directly, since a client would follow redirects.
type sender struct{ byScheme map[string]http.RoundTripper }

func newSender(g guard) sender {
	s := sender{map[string]http.RoundTripper{}}
	for _, scheme := range []string{"http", "https"} {
		dialer := &net.Dialer{Timeout: connectTimeout, Control: g.control(scheme)}
		// There is no Proxy, because the guard would then see only the proxy's address.
		s.byScheme[scheme] = &http.Transport{
			DialContext: dialer.DialContext, TLSHandshakeTimeout: connectTimeout, IdleConnTimeout: time.Minute,
			MaxResponseHeaderBytes: maxReplyBytes, DisableCompression: true,
		}
	}
	return s
}

// send posts a message. Connecting can take seconds, so it calls stillDue just before the body
// leaves, and holds the body back if that fails.
func (s sender) send(ctx context.Context, to registration, id string, body []byte, stillDue func() error) attempt {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, io.MultiReader(gate(stillDue), bytes.NewReader(body)))
	if err != nil {
		return attempt{outcome: unavailable, reason: "the URL is malformed"}
	}
	request.ContentLength = int64(len(body))
	request.Header.Set("Content-Type", "application/cloudevents+json")
	request.Header.Set("User-Agent", "Weft")
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	sign(request.Header, to.Key, id, time.Now(), body)

	reply, err := s.byScheme[request.URL.Scheme].RoundTrip(request)
	switch {
	case err == nil:
		defer func() { _ = reply.Body.Close() }()
		_, _ = io.CopyN(io.Discard, reply.Body, maxReplyBytes) // The status alone decides.
		return judge(reply, time.Now())
	case !connected.Load():
		return attempt{outcome: unavailable, reason: whyUnreachable(err)}
	case ctx.Err() != nil:
		return attempt{outcome: refused, reason: fmt.Sprintf("the receiver did not answer within %v", attemptTimeout)}
	}
	return attempt{outcome: refused, reason: "the connection ended without an HTTP reply"}
}

// gate is an empty reader that fails if its check does.
type gate func() error

func (g gate) Read([]byte) (int, error) {
	if err := g(); err != nil {
		return 0, err
	}
	return 0, io.EOF
}

// sign adds the headers of Standard Webhooks' symmetric scheme.
func sign(header http.Header, key []byte, id string, now time.Time, body []byte) {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", timestamp)
	header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}

// unavailableStatuses speak of the receiver, not of the message.
var unavailableStatuses = []int{
	http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusTooManyRequests,
	http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

func judge(reply *http.Response, now time.Time) attempt {
	status := reply.StatusCode
	if status/100 == 2 {
		return attempt{outcome: accepted, status: status}
	}
	a := attempt{
		outcome: refused, status: status, retryAfter: retryAfter(reply.Header.Get("Retry-After"), now),
		reason: strings.TrimSpace(fmt.Sprintf("the receiver answered %d %s", status, http.StatusText(status))),
	}
	switch {
	case status == http.StatusGone:
		a.outcome = gone
	case status/100 == 3:
		a.outcome = unavailable
		a.reason += "; redirects are not followed"
	case a.retryAfter > 0 || slices.Contains(unavailableStatuses, status):
		a.outcome = unavailable
	}
	return a
}

// retryAfter reads seconds or an HTTP date. Anything else is zero.
func retryAfter(value string, now time.Time) time.Duration {
	if date, err := http.ParseTime(value); err == nil {
		return min(max(date.Sub(now), 0), maxRetryAfter)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // One that is too large gives the largest.
	return min(time.Duration(seconds)*time.Second, maxRetryAfter)
}

func whyUnreachable(err error) string {
	if forbidden, ok := errors.AsType[forbiddenError](err); ok {
		return forbidden.Error()
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "cannot resolve the host's name"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the receiver's certificate is expired, for another name, or from an authority that is not in SSL_CERT_FILE or the system's"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return "cannot connect: " + errno.Error()
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return "cannot connect: timed out"
	}
	return "cannot connect: the TLS handshake failed"
}
