package configfile_test

import (
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/services/internal/configfile"
)

type Limits struct {
	Port  int           `yaml:"port"`
	Every time.Duration `yaml:"every"`
	On    bool          `yaml:"on"`
}

type config struct {
	Limits  `yaml:",inline"`
	Secret  string              `yaml:"secret"`
	List    []string            `yaml:"list"`
	Folders map[string][]string `yaml:"folders"`
	Sources []config            `yaml:"sources"`
}

var secrets = []string{
	"a #b", `it's "so"`, "two\nlines: yes\n", "a: b", `back\slash\n\`, "$1 ${OTHER} $$", "007", "1e3", "0x10", "true", "null", "~",
	"*star", "&amp", "!bang", "- x", "? x", "| x", "> x", "@x", "`x", "%x", "{a, b}", "[a, b]", " padded ", "a@b/c?d", "密码", "\xff\x01", "<<", "---",
}

func TestAnyValueSurvivesInAnyPosition(t *testing.T) {
	for _, secret := range secrets {
		t.Setenv("S", secret)
		for text, want := range map[string]config{
			"secret: ${S} # ${NEVER_SET}":    {Secret: secret},
			`secret: "${S}"`:                 {Secret: secret},
			`secret: '${S}'`:                 {Secret: secret},
			"secret: |-\n  ${S}":             {Secret: secret},
			`{"secret": "${S}"}`:             {Secret: secret},
			"secret: a${S}b${S}":             {Secret: "a" + secret + "b" + secret},
			"{secret: ${S}, port: 1}":        {Secret: secret, Limits: Limits{Port: 1}},
			"list: [${S}, x]":                {List: []string{secret, "x"}},
			"{secret: &s ${S}, list: [*s]}":  {Secret: secret, List: []string{secret}},
			"folders: {${S}: [/a]}":          {Folders: map[string][]string{secret: {"/a"}}},
			"sources:\n- <<: {secret: ${S}}": {Sources: []config{{Secret: secret}}},
		} {
			var got config
			if err := configfile.Decode([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q with %q: got %+v, %v", text, secret, got, err)
			}
		}
	}
}

func TestAPasswordSurvivesInAURL(t *testing.T) {
	passwords := map[string]string{"p%40ss": "p@ss"}
	for _, secret := range secrets {
		passwords[secret] = secret
	}
	t.Setenv("HOST", "db:9000/weft?a=b")
	for secret, want := range passwords {
		t.Setenv("S", secret)
		var got config
		if err := configfile.Decode([]byte("secret: clickhouse://weft:${S}@${HOST}"), &got); err != nil {
			t.Fatal(err)
		}
		address, err := url.Parse(got.Secret)
		if err != nil {
			t.Fatal(err)
		}
		if password, _ := address.User.Password(); password != want || address.Host != "db:9000" || address.RawQuery != "a=b" {
			t.Errorf("%q became %s", secret, got.Secret)
		}
	}
}

func TestAVariableCanGiveAnyType(t *testing.T) {
	for name, value := range map[string]string{"N": "80\n", "M": "5", "ON": "true", "LIST": "[a, b]", "EMPTY": ""} {
		t.Setenv(name, value)
	}
	got := config{Secret: "default"}
	err := configfile.Decode([]byte(`{port: "${N}", every: ${M}m, on: ${ON}, list: ${LIST}, secret: ${EMPTY}}`), &got)
	want := config{Limits: Limits{80, 5 * time.Minute, true}, List: []string{"a", "b"}, Secret: "default"}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestErrorsNameTheCauseAndNeverTheSecret(t *testing.T) {
	t.Setenv("S", "hunter2")
	for text, want := range map[string]string{
		"\nport: ${S}":                "line 2: the value of ${S} is not a valid int",
		"every: ${S}":                 "${S} is not a valid time.Duration",
		"sources: [${S}]":             "${S} is not a valid",
		"${S}: 1":                     "unknown key ${S}",
		"secret: [${S}]":              "line 1: cannot unmarshal !!seq",
		"secret: ${NEVER_SET}":        "${NEVER_SET} is not set",
		"sources:\n- sekret: ${S}":    "line 2: unknown key sekret",
		"secret: \"${S}":              "unexpected end",
		"sources: &a [{sources: *a}]": "contains itself",
	} {
		err := configfile.Decode([]byte(text), new(config))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
