package main_test

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/simulator"
)

// cookbookAnswers holds, for each question, rows that its answer must have. They follow from how
// the simulated family lives. A cell is a regular expression, or a range of numbers such as 7..9.
var cookbookAnswers = [][][]string{
	{{"mei", "drive", "40..80", "400..800"}, {"jun", "ride", "15..22", "70..120"}, {"ethan", "walk"}},
	{{"Home", "Science Park", "10..15", "15..35", "15..45"}, {"Riverside Sports Centre", "Home", "3"}},
	{{"mei", "Home", "200..450", "55..85"}, {"ethan", "Hillside School", "90..140"}, {"jun", "Design Studio", "70..100"}},
	{{"ethan", "20..21", "8..10", `21:\d\d`}, {"mei", "20..21", "7..9", `2[23]:\d\d`}, {"jun", "20..21", "7..9", `2[23]:\d\d`}},
	{{"18..19", "10..30", "5..60"}, {"6..7", "5..30"}},
	{{"Science Park", "10..15", "20..60", "5..50"}},
	{{"Basketball training", "3..6", "10..60"}},
	{{"Ethan Chen", `going to Riverside Sports Centre on Fridays at 1[78]:\d\d`, "3"}, {"Mei Lin", "going to Science Park on weekdays at 08:.*", "12..15"}},
	{{"mei", "mother", "Lan Lin", `\['\+\d+'\]`}, {"mei", "son", "Ethan Chen", `\[\]`}},
	{{"car/family-ev", "1000..100000", "8..72"}, {"wearable/mei-watch", "1000..100000", "0..2"}},
	{{"mei", "2025-05-12", "7", "2000..4500", "7..9"}, {"jun", "2025-05-19", "7", "4000..9000", "7..9", "10..40"}},
	{{"ethan", "12..15", "7..9", "13..16"}, {"mei", "8..15", "7..10", "12..16"}},
	{{"front door", "off", "", "2025-05-29 .*"}, {"Vehicle.Powertrain.TractionBattery.StateOfCharge.Current", "20..100", "percent"}},
	{{"front door", "60..200", "3..60", "3..300"}, {"fridge door", "40..200"}},
	{{"mei", "50..65", "68..90"}, {"ethan", "65..85", "85..105"}},
	{{"Science Park", "8..15", "10..14", "1..5"}},
	{{"Team stand-up", "mei", "15", "3.8"}, {"Basketball training", "mei", "3", "4.5"}},
	{{"drive", "Botanical Garden", "Home", "12000..18000", `LINESTRING\((121\.\d+ 3[01]\.\d+,){20,}121\.\d+ 3[01]\.\d+\)`}},
}

func TestCookbookAnswersItsQuestions(t *testing.T) {
	page, err := os.ReadFile(peer.Root(t, "docs", "cookbook.md"))
	if err != nil {
		t.Fatal(err)
	}
	recipes := regexp.MustCompile("(?s)\n## ([^\n]+).*?```sql\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(recipes) != len(cookbookAnswers) {
		t.Fatalf("the cookbook has %d questions, and this test %d answers", len(recipes), len(cookbookAnswers))
	}

	// A neighbour with the same devices and event ids would inflate any join that forgot the household.
	server := wefttest.Start(t)
	for household, days := range map[string]int{"demo": 21, "neighbour": 1} {
		server.Publish(household, wefttest.Simulate(simulator.Config{Days: days})...)
		server.Digest(household)
	}

	for i, recipe := range recipes {
		answer := server.Query(recipe[2])
		for _, want := range cookbookAnswers[i] {
			if !slices.ContainsFunc(strings.Split(answer, "\n"), func(row string) bool { return rowFits(row, want) }) {
				t.Errorf("%s\nwant a row like %q in:\n%s", recipe[1], want, answer)
			}
		}
	}
}

func rowFits(row string, want []string) bool {
	cells := strings.Split(row, "\t")
	return len(cells) >= len(want) && slices.EqualFunc(cells[:len(want)], want, func(cell, pattern string) bool {
		low, high, isRange := strings.Cut(pattern, "..")
		if !isRange {
			return regexp.MustCompile("^" + pattern + "$").MatchString(cell)
		}
		n, err := strconv.ParseFloat(cell, 64)
		lo, _ := strconv.ParseFloat(low, 64)
		hi, _ := strconv.ParseFloat(high, 64)
		return err == nil && lo <= n && n <= hi
	})
}
