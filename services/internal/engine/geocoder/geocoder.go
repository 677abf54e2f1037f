// Package geocoder asks a Photon or Nominatim server what is at a position.
package geocoder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/pause"
)

// The APIs.
const (
	Photon    = "photon"
	Nominatim = "nominatim"
)

const (
	defaultTimeout = 10 * time.Second
	// politeGap gives four requests a minute, which is what the usage policy of OpenStreetMap's own
	// Nominatim allows a program that keeps running.
	politeGap     = 15 * time.Second
	maxReplyBytes = 256 << 10
	maxRetryAfter = 24 * time.Hour
	userAgent     = "Weft (+https://github.com/weftlog/weft)"
)

var (
	languageCode = regexp.MustCompile(`^[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*$`)
	printable    = regexp.MustCompile(`^[ -~]{0,200}$`)
)

// Config names a server. Without a URL there is none.
type Config struct {
	// API is photon or nominatim, and URL is what comes before /reverse.
	API string `yaml:"api"`
	URL string `yaml:"url"`
	// Language is that of the names, such as en. Empty means the server's choice.
	Language string `yaml:"language"`
	// Contact, such as an email address, is added to the User-Agent.
	Contact string `yaml:"contact"`
	// Gap is the pause between two requests; zero means 15 seconds.
	Gap time.Duration `yaml:"gap"`
	// Timeout bounds one request; zero means 10 seconds.
	Timeout time.Duration `yaml:"timeout"`
}

// Validate accepts the zero value.
func (c Config) Validate() error {
	switch base, err := url.Parse(c.URL); {
	case c == Config{}:
		return nil
	case err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "":
		return errors.New("geocoder.url: give the server's base, such as http://localhost:2322")
	case c.API != Photon && c.API != Nominatim:
		return fmt.Errorf("geocoder.api: %q is neither %s nor %s", c.API, Photon, Nominatim)
	case c.Language != "" && !languageCode.MatchString(c.Language):
		return fmt.Errorf("geocoder.language: %q is not a code such as en", c.Language)
	case !printable.MatchString(c.Contact):
		return errors.New("geocoder.contact: must be at most 200 printable ASCII characters")
	case c.Gap < 0 || c.Timeout < 0:
		return errors.New("geocoder.gap and geocoder.timeout: must not be negative")
	case c.Gap != 0 && c.Gap < politeGap && isOpenStreetMap(base):
		return fmt.Errorf("geocoder.gap: the usage policy of OpenStreetMap's server needs at least %v", politeGap)
	}
	return nil
}

func isOpenStreetMap(base *url.URL) bool {
	host := strings.TrimSuffix(strings.ToLower(base.Hostname()), ".")
	return strings.HasSuffix(host, ".openstreetmap.org") || strings.HasSuffix(host, ".osm.org")
}

// Client makes one request at a time. It is not safe for concurrent use.
type Client struct {
	cfg  Config
	http *http.Client
	// next is the earliest time for another request.
	next time.Time
}

// New takes a valid configuration, and does not connect.
func New(cfg Config) *Client {
	// A redirect would send the position to a server that the owner did not name.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{cfg: cfg, http: &http.Client{Timeout: cmp.Or(cfg.Timeout, defaultTimeout), CheckRedirect: stay}}
}

// Wait returns once the gap since the last request has passed, and any time that the server asked for.
func (c *Client) Wait(ctx context.Context) error {
	pause.For(ctx, time.Until(c.next))
	return ctx.Err()
}

// Name waits its turn, and returns what the server calls a position, or "" if it knows of nothing there.
// The name is the server's text, as it came. Errors hold neither the position nor the reply, so they may be logged.
func (c *Client) Name(ctx context.Context, lat, lon float64) (string, error) {
	if err := c.Wait(ctx); err != nil {
		return "", err
	}
	reply, retryAfter, err := c.get(ctx, lat, lon)
	c.next = time.Now().Add(max(cmp.Or(c.cfg.Gap, politeGap), retryAfter))
	if err != nil {
		return "", err
	}
	read := readPhoton
	if c.cfg.API == Nominatim {
		read = readNominatim
	}
	found, ok := read(reply)
	if !ok {
		return "", fmt.Errorf("the reply is not that of %s; check geocoder.url and geocoder.api", c.cfg.API)
	}
	return found.nameFor(lat, lon), nil
}

func (c *Client) get(ctx context.Context, lat, lon float64) (reply []byte, retryAfter time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.address(lat, lon), nil)
	if err != nil {
		return nil, 0, withoutAddress(err)
	}
	request.Header.Set("User-Agent", strings.TrimSpace(userAgent+" "+c.cfg.Contact))
	response, err := c.http.Do(request)
	if err != nil {
		return nil, 0, withoutAddress(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, retryAfterOf(response), fmt.Errorf("the geocoder answered with the status %d", response.StatusCode)
	}
	reply, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	if len(reply) > maxReplyBytes {
		err = fmt.Errorf("the geocoder's reply is over %d bytes", maxReplyBytes)
	}
	return reply, 0, err
}

// address keeps any query of the base, which is where hosted servers take a key.
func (c *Client) address(lat, lon float64) string {
	base, _ := url.Parse(c.cfg.URL) // It has been validated.
	query := base.Query()
	query.Set("lat", strconv.FormatFloat(lat, 'f', 5, 64))
	query.Set("lon", strconv.FormatFloat(lon, 'f', 5, 64))
	language := "lang"
	if c.cfg.API == Nominatim {
		language = "accept-language"
		query.Set("format", "jsonv2")
	} else {
		query.Set("limit", "1")
	}
	if c.cfg.Language != "" {
		query.Set(language, c.cfg.Language)
	}
	base.RawQuery = query.Encode()
	return base.JoinPath("reverse").String()
}

func withoutAddress(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

func retryAfterOf(response *http.Response) time.Duration {
	value := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if at, err := http.ParseTime(value); err == nil {
		return min(time.Until(at), maxRetryAfter)
	}
	return 0
}
