package webhook

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/testkit"
)

// Nothing in this file opens a connection or asks DNS.

func allowing(networks ...string) guard { return testkit.Must(Settings{Allow: networks}.guard()) }

func TestOnlyPublicAddressesPassTheGuard(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "93.184.215.14 172.32.0.1 100.128.0.1 2606:2800:21f::1 ::ffff:93.184.215.14",
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.255.0.9 169.254.169.254 172.16.0.1 172.31.255.255 192.0.0.1
			192.168.1.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 fe80::1
			fe80::1%eth0 fc00::1 fd00:ec2::254 fec0::1 ff02::1 64:ff9b::a00:1 2002:a00:1:: 2002:a00:1::%eth0 2001::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if err := allowing().check("https", netip.MustParseAddr(address)); (err == nil) != want {
				t.Errorf("%s: %v", address, err)
			}
		}
	}
}

func TestTheSettingOpensOnlyWhatItNames(t *testing.T) {
	g := allowing("192.168.1.0/24", "127.0.0.1", "fe80::/10")
	for address, want := range map[string]bool{
		"192.168.1.7": true, "::ffff:192.168.1.7": true, "127.0.0.1": true, "fe80::1%eth0": true,
		"192.168.2.7": false, "127.0.0.2": false, "::1": false, "169.254.169.254": false,
		"93.184.215.14": false, // It is public, but this is plain HTTP.
	} {
		if err := g.check("http", netip.MustParseAddr(address)); (err == nil) != want {
			t.Errorf("%s: %v", address, err)
		}
	}
	err := Settings{Allow: []string{"10.0.0.0/8", "hub.local"}}.Validate()
	if err == nil || !strings.Contains(err.Error(), `webhooks.allow[1]: "hub.local"`) {
		t.Errorf("a name in the setting: %v", err)
	}
}

func TestURLsAreCheckedWithoutBeingQuoted(t *testing.T) {
	for url, want := range map[string]string{
		"https://example.com/hush":                         "",
		"HTTPS://me:hush@example.com:8443/a?b=hush":        "",
		"http://example.com/hush":                          "unencrypted",
		"https://10.0.0.1/hush":                            "10.0.0.1 is not a public address",
		"https://[::1]:8443/hush":                          "::1 is not a public address",
		"https://LocalHost/hush":                           "127.0.0.1 is not a public address",
		"https://example.com:65536/hush":                   "port",
		"file:///hush":                                     "is not of the form",
		"example.com/hush":                                 "is not of the form",
		"https:///hush":                                    "is not of the form",
		"https://example.com/hush\r\nHost: x":              "is not of the form",
		"https://example.com/?a=hush b":                    "is not of the form",
		"":                                                 "is not of the form",
		"https://a.example" + strings.Repeat("/hush", 410): "up to 2048 bytes",
	} {
		err := allowing().checkURL(url)
		if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush")) {
			t.Errorf("%.50q: %v", url, err)
		}
	}
}
