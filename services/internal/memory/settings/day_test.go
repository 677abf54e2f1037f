package settings

import (
	"testing"
	"time"
)

func TestWhenADayBegins(t *testing.T) {
	if hour := Default().Strategy.Episodes.DayStartHour; hour != DayStartHour {
		t.Errorf("the default strategy begins a day at %d, and everything else at %d", hour, DayStartHour)
	}
	for wall, want := range map[string]int{
		"1969-12-31 03:59:59": -2, "1970-01-01 03:59:59": -1, "1970-01-01 04:00:00": 0,
		"1970-01-02 00:30:00": 0, "1970-01-02 04:00:00": 1,
	} {
		at, err := time.Parse(time.DateTime, wall)
		if got := DayNumber(at.Unix(), DayStartHour); err != nil || got != want {
			t.Errorf("%s is in day %d, want %d: %v", wall, got, want, err)
		}
	}
}
