package webhook

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"code.dny.dev/ssrf"

	"github.com/weftlog/weft/services/internal/problem"
)

const (
	maxURLBytes = 2048
	allowHint   = "allow its network with --webhook-allow or webhooks.allow"
)

// Settings is the webhooks section of the configuration.
type Settings struct {
	// Allow lists addresses and networks that webhooks may reach although they are not public, and without TLS.
	Allow []string `yaml:"allow"`
}

// Validate reports every problem, each with its field.
func (s Settings) Validate() error {
	_, err := s.guard()
	return err
}

func (s Settings) guard() (guard, error) {
	var g guard
	var problems []error
	for i, text := range s.Allow {
		network, err := netip.ParsePrefix(text)
		if address, notAddress := netip.ParseAddr(text); notAddress == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("webhooks.allow[%d]: %q is not an address or a network such as 192.168.1.0/24", i, text))
		}
		g.allowed = append(g.allowed, network)
	}
	return g, errors.Join(problems...)
}

// public knows IANA's registries of special-purpose addresses.
var public = ssrf.New()

// guard decides which addresses a webhook may reach.
type guard struct{ allowed []netip.Prefix }

// forbiddenError is the guard's refusal.
type forbiddenError string

func (e forbiddenError) Error() string { return string(e) }

func (g guard) check(scheme string, address netip.Addr) error {
	address = address.Unmap().WithZone("")
	switch {
	case slices.ContainsFunc(g.allowed, func(network netip.Prefix) bool { return network.Contains(address) }):
		return nil
	case public.SafeAddr(address) != nil:
		return forbiddenError(fmt.Sprintf("%s is not a public address; %s", address, allowHint))
	case scheme != "https":
		return forbiddenError(fmt.Sprintf("%s would get memory unencrypted; use https, or %s", address, allowHint))
	}
	return nil
}

// control is for a net.Dialer, which calls it with each address just before connecting to it.
// A check of the name would not do, since DNS may answer differently the next time.
func (g guard) control(scheme string) func(network, address string, _ syscall.RawConn) error {
	return func(_, address string, _ syscall.RawConn) error {
		parsed, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return g.check(scheme, parsed.Addr())
	}
}

// checkURL refuses what could never be delivered to, as far as that is known without DNS.
// Its errors do not quote the URL, which may hold a secret.
func (g guard) checkURL(text string) error {
	if len(text) > maxURLBytes {
		return problem.Invalid("url: has up to %d bytes", maxURLBytes)
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || strings.Contains(text, " ") {
		return problem.Invalid("url: is not of the form https://HOST[:PORT][/PATH]")
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return problem.Invalid("url: its port must be from 1 to 65535")
	}
	address, err := netip.ParseAddr(u.Hostname())
	switch {
	case err == nil:
		err = g.check(u.Scheme, address)
	case strings.EqualFold(u.Hostname(), "localhost"):
		err = g.checkLocalhost(u.Scheme)
	case u.Scheme == "http" && len(g.allowed) == 0:
		err = errors.New("it would get memory unencrypted; use https, or " + allowHint)
	default:
		return nil
	}
	if err != nil {
		return problem.Invalid("url: %v", err)
	}
	return nil
}

func (g guard) checkLocalhost(scheme string) error {
	if g.check(scheme, netip.IPv6Loopback()) == nil {
		return nil
	}
	return g.check(scheme, netip.AddrFrom4([4]byte{127, 0, 0, 1}))
}
