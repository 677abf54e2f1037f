package tz

import (
	"testing"
	"time"
)

func TestEveryZoneLoads(t *testing.T) {
	zipFile, err := files()
	if err != nil || len(zipFile.File) < 500 {
		t.Fatalf("the database is incomplete: %v", err)
	}
	for _, file := range zipFile.File {
		if zone, err := Load(file.Name); err != nil || zone.String() != file.Name {
			t.Errorf("%s gave %v, %v", file.Name, zone, err)
		}
	}
	berlin, _ := Load("Europe/Berlin")
	if got := time.Date(2090, 7, 1, 12, 0, 0, 0, berlin).Format("-07:00"); got != "+02:00" {
		t.Errorf("a far summer in Berlin is at %s", got)
	}
}

func TestNamesThatDependOnTheHostAreUnknown(t *testing.T) {
	for _, name := range []string{"", ".", "Local", "localtime", "posixrules", "right/UTC", "Europe", "europe/berlin", "Europe//Berlin", "../UTC", "/etc/localtime"} {
		if zone, err := Load(name); err == nil {
			t.Errorf("%q gave %v", name, zone)
		}
	}
}
