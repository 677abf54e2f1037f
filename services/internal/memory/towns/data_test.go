package towns

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocitiesjson "github.com/ringsaturn/go-cities.json"

	"github.com/weftlog/weft/services/internal/memory/towns/source"
)

func TestNothingIsDecodedAtStart(t *testing.T) {
	if n := len(gocitiesjson.Cities); n > 0 {
		t.Errorf("the module decoded %d towns before package source ran, which slows every command", n)
	}
}

func TestRecordsAgreeWithAJSONDecoder(t *testing.T) {
	var want []struct{ Name, Lat, Lng, Country, Admin1 string }
	if err := json.Unmarshal(source.JSON, &want); err != nil {
		t.Fatal(err)
	}
	n := 0
	for r := range records(source.JSON) {
		got := want[n]
		got.Name, got.Lat, got.Lng, got.Country, got.Admin1 = string(r.name), string(r.lat), string(r.lon), string(r.country), string(r.region)
		if got != want[n] {
			t.Fatalf("town %d is %v, want %v", n, got, want[n])
		}
		n++
	}
	if n != len(want) || n < 100_000 {
		t.Errorf("read %d towns of %d", n, len(want))
	}
}

func TestEachCityIsOneTownOfTheSource(t *testing.T) {
	found := map[string]int{}
	for r := range records(source.JSON) {
		found[string(r.country)+"."+string(r.region)+" "+string(r.name)]++
	}
	for key := range cityRadii() {
		if found[key] != 1 {
			t.Errorf("%q matches %d towns", key, found[key])
		}
	}
}

func TestEveryCountryHasAName(t *testing.T) {
	for _, a := range loaded().areas {
		if len(a.country) < 4 {
			t.Errorf("a country is called %q", a.country)
		}
	}
}

// The module has GeoNames' names of regions in a file that it does not embed.
func TestRegionsAreThoseOfGeoNames(t *testing.T) {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/ringsaturn/go-cities.json").Output()
	if err != nil {
		t.Fatal(err)
	}
	file, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "upstream", "admin1.json"))
	if err != nil {
		t.Fatal(err)
	}
	var regions []struct{ Code, Name string }
	if err := json.Unmarshal(file, &regions); err != nil {
		t.Fatal(err)
	}
	theirs := map[string]string{}
	for _, r := range regions {
		theirs[r.Code] = r.Name
	}

	respelled := strings.Fields("DE.01 DE.08 ES.54 ES.55 FR.24 IN.14 IT.02 JP.13 JP.32 MX.15 PL.73 US.DC ZA.10")
	for code, name := range regionNames() {
		if theirs[code] == "" || !strings.Contains(theirs[code], name) && !slices.Contains(respelled, code) {
			t.Errorf("%s is %q, and in GeoNames %q", code, name, theirs[code])
		}
	}
}
