package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/pkg/tz"

	"github.com/weftlog/weft/services/internal/configfile"
)

const (
	// DefaultListen is where the apps that post are served.
	DefaultListen = "127.0.0.1:8477"
	// MinTokenLength keeps an app's token from being guessed.
	MinTokenLength = 16
	minInterval    = 100 * time.Millisecond
)

// Config is the gateway's file. docs/gateway.md describes each key.
type Config struct {
	Household string `yaml:"household"`
	// Dir holds the spool, and what the sources must remember across restarts.
	Dir        string `yaml:"dir"`
	MaxSpoolMB int64  `yaml:"max_spool_mb"`
	// Timezone is the zone of times that have none. Empty means this machine's.
	Timezone string   `yaml:"timezone"`
	Listen   string   `yaml:"listen"`
	CertFile string   `yaml:"cert_file"`
	KeyFile  string   `yaml:"key_file"`
	Sources  []Source `yaml:"sources"`
}

// Source is one connection to a device or a service. Its kind decides which of the other keys apply.
type Source struct {
	Kind string `yaml:"kind"`
	// Name tells apart sources of one kind, in logs and in Dir. It defaults to KIND or KIND-PERSON.
	Name       string           `yaml:"name"`
	Person     string           `yaml:"person"`
	Visibility event.Visibility `yaml:"visibility"`
	Device     string           `yaml:"device"`

	URL      string            `yaml:"url"`
	CAFile   string            `yaml:"ca_file"`
	Username string            `yaml:"username"`
	Password string            `yaml:"password"`
	Token    string            `yaml:"token"`
	Topic    string            `yaml:"topic"`
	Interval time.Duration     `yaml:"interval"`
	Signals  map[string]string `yaml:"signals"`
	People   map[string]string `yaml:"people"`
	Include  []string          `yaml:"include"`
	Exclude  []string          `yaml:"exclude"`
}

// Load reads a YAML or JSON file. In its values, ${NAME} is an environment variable, and
// relative paths start at the file's folder.
func Load(path string) (c Config, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if c, err = parseConfig(text); err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	c.Dir = cmp.Or(c.Dir, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))+"-data")
	files := []*string{&c.Dir, &c.CertFile, &c.KeyFile}
	for i := range c.Sources {
		files = append(files, &c.Sources[i].CAFile)
	}
	for _, file := range files {
		if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(filepath.Dir(path), *file)
		}
	}
	return c, nil
}

func parseConfig(text []byte) (c Config, err error) {
	if err := configfile.Decode(text, &c); err != nil {
		return c, err
	}
	return c, c.Validate()
}

// problems gathers all that is wrong with a file.
type problems []error

func (p *problems) check(ok bool, key, format string, args ...any) {
	if !ok {
		*p = append(*p, &event.FieldError{Field: key, Reason: fmt.Sprintf(format, args...)})
	}
}

func (p *problems) handle(key, value string) {
	p.check(value == "" || event.ValidHandle(value), key, "%q is not a handle: use lower-case letters, digits, - and _", value)
}

// Validate reports every problem, each with its key. The household may still be empty.
func (c Config) Validate() error {
	var p problems
	p.handle("household", c.Household)
	_, err := c.zone()
	p.check(err == nil, "timezone", "%q is not an IANA time zone such as Asia/Shanghai", c.Timezone)
	p.check(c.MaxSpoolMB >= 0 && c.MaxSpoolMB < 1<<30, "max_spool_mb", "%d is out of range", c.MaxSpoolMB)
	p.check((c.CertFile == "") == (c.KeyFile == ""), "cert_file", "goes together with key_file")
	p.check(len(c.Sources) > 0, "sources", "list at least one")

	names, tokens := map[string]bool{}, map[string]bool{}
	for i, s := range c.Sources {
		prefix := fmt.Sprintf("sources[%d].", i)
		s.validate(&p, prefix)
		p.check(!names[s.name()], prefix+"name", "another source is also called %q: give each a name", s.name())
		names[s.name()] = true
		if k, _ := s.kind(); k.reply != "" && s.Token != "" {
			p.check(len(s.Token) >= MinTokenLength, prefix+"token", "needs at least %d characters", MinTokenLength)
			p.check(!tokens[s.Token], prefix+"token", "must differ from the other sources', since it says who is posting")
			tokens[s.Token] = true
		}
	}
	return errors.Join(p...)
}

// zone is this machine's unless the file names one, since a gateway runs beside its devices.
func (c Config) zone() (*time.Location, error) {
	if c.Timezone == "" || c.Timezone == "Local" {
		return time.Local, nil
	}
	return tz.Load(c.Timezone)
}

func (s Source) name() string { return cmp.Or(s.Name, strings.TrimSuffix(s.Kind+"-"+s.Person, "-")) }

func (s Source) validate(p *problems, prefix string) {
	k, known := s.kind()
	p.check(known, prefix+"kind", "%q is not one of %s", s.Kind, strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
	if !known {
		return
	}
	for field, value := range reflect.ValueOf(s).Fields() {
		key := field.Tag.Get("yaml")
		needed := slices.Contains(strings.Fields(k.required), key)
		p.check(!needed || !value.IsZero(), prefix+key, "is required for %s", s.Kind)
		p.check(needed || value.IsZero() || slices.Contains(strings.Fields(commonKeys+" "+k.optional), key),
			prefix+key, "has no meaning for this source")
	}

	p.handle(prefix+"name", s.Name)
	p.handle(prefix+"person", s.Person)
	p.handle(prefix+"device", s.Device)
	for _, name := range slices.Sorted(maps.Keys(s.People)) {
		p.handle(prefix+"people."+name, s.People[name])
	}
	p.check(s.Visibility == "" || s.Visibility == event.Household || s.Visibility == event.Private,
		prefix+"visibility", "must be household or private")
	p.check(s.Visibility != event.Private || s.Person != "", prefix+"person", "is required when visibility is private")
	p.check(s.Interval == 0 || s.Interval >= minInterval, prefix+"interval", "must be at least %v", minInterval)
	p.check(!strings.ContainsAny(s.Topic, "#+"), prefix+"topic", "is a prefix, and takes no wildcards")
	for _, pattern := range slices.Concat(s.Include, s.Exclude) {
		_, err := filepath.Match(pattern, "")
		p.check(err == nil, prefix+"include, exclude", "%q is not a pattern", pattern)
	}
	if s.URL != "" && k.schemes != "" {
		// The URL is not repeated, because it may hold a secret.
		u, err := url.Parse(s.URL)
		p.check(err == nil && u.Host != "" && slices.Contains(strings.Fields(k.schemes), u.Scheme),
			prefix+"url", "must be a URL with a host and one of the schemes %s", k.schemes)
	}
}
