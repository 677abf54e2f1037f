package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
)

// TLS names the certificate that HTTP and the embedded NATS present.
type TLS struct {
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`
}

// load returns nil if no certificate is named.
func (t TLS) load() (*tls.Config, error) {
	if t == (TLS{}) {
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(t.Cert, t.Key)
	if err != nil {
		return nil, fmt.Errorf("tls: needs a certificate and its key, as PEM files: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

// checkExposure refuses to send tokens and memory over a network in the clear, unless told to.
func (c *Config) checkExposure() error {
	secured, err := c.TLS.load()
	if err != nil || c.Insecure {
		return err
	}
	for _, listen := range [][2]string{{"http", c.Listen.HTTP}, {"nats", c.Listen.NATS}} {
		if secured == nil && exposed(listen[1]) {
			err = errors.Join(err, fmt.Errorf("listen.%s: %s is not loopback: give --tls-cert and --tls-key, or --insecure if the network is protected otherwise", listen[0], listen[1]))
		}
	}
	if exposed(c.Listen.SQL) {
		err = errors.Join(err, fmt.Errorf("listen.sql: %s is not loopback, and embedded SQL has no TLS: reach it through a tunnel, or give --insecure", c.Listen.SQL))
	}
	return err
}

func exposed(address string) bool {
	host, _, err := net.SplitHostPort(address)
	return err == nil && host != "localhost" && !net.ParseIP(host).IsLoopback()
}

// certified gives a URL a host that the certificate is valid for, or clients would refuse it.
func certified(address string, secured *tls.Config) string {
	u, err := url.Parse(address)
	if err != nil || secured == nil {
		return address
	}
	switch leaf := secured.Certificates[0].Leaf; {
	case leaf.VerifyHostname(u.Hostname()) == nil:
	case len(leaf.DNSNames) > 0:
		u.Host = net.JoinHostPort(leaf.DNSNames[0], u.Port())
	case len(leaf.IPAddresses) > 0:
		u.Host = net.JoinHostPort(leaf.IPAddresses[0].String(), u.Port())
	}
	return u.String()
}
