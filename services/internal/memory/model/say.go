package model

import (
	"strconv"
	"time"
)

// SayDuration writes a length of time for a summary: "40 s", "12 min", "2 h 5 min".
func SayDuration(d time.Duration) string {
	if d < time.Minute {
		return strconv.Itoa(int(d/time.Second)) + " s"
	}
	minutes := int(d.Round(time.Minute) / time.Minute)
	switch {
	case minutes < 60:
		return strconv.Itoa(minutes) + " min"
	case minutes%60 == 0:
		return strconv.Itoa(minutes/60) + " h"
	}
	return strconv.Itoa(minutes/60) + " h " + strconv.Itoa(minutes%60) + " min"
}

// SayIrregular writes a number of things for a summary: "1 entry", "3 entries".
func SayIrregular(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

// SayCount is SayIrregular for a noun whose plural adds an s.
func SayCount(n int, noun string) string { return SayIrregular(n, noun, noun+"s") }
