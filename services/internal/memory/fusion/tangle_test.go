package fusion_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/testkit/householdtest"
	"github.com/weftlog/weft/services/internal/testkit/story"
)

// tangle is a story of one round of places, in which each device sees only some of each stay and trip, late,
// coarsely or wrongly. Unlike a muddle's, its devices mostly agree, so that people share trips and part.
func tangle(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 3))
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	clock := func(m int) string { return strings.Repeat("+", m/1440) + fmt.Sprintf("%02d:%02d", m%1440/60, m%60) }
	devices := []string{"phone/a@ann", "wearable/w@ann", "phone/b@bo", "phone/c@cy", pick("car/ev", "car/ev@bo"), "phone/nobody"}
	places := []string{"0,0", "0,0", "350,0", "1500,0", "4000,0", "4000,5000", "30000,0"}

	// The weeks of stays turn on Thursday at 13:00, and those of trips on Monday at 03:00.
	now, here := []int{480, 2*1440 + 600, 6 * 1440}[seed%3], "0,0"
	lines := []string{pick("home", "# no home")}
	tell := func(length int, line func(device, during string) string) {
		for _, device := range devices {
			from, to := now+r.IntN(2)*r.IntN(1+length/3), now+length-r.IntN(2)*r.IntN(1+length/3)
			if r.IntN(4) > 0 {
				every := pick("30s", "30s", "1m", "6m", "20m")
				if length > 60 {
					every = pick("10m", "50m", "5h")
				}
				lines = append(lines, line(device, clock(from)+"-"+clock(to)+" every="+every+" skew="+pick("0s", "0s", "40s", "-70s")))
			}
		}
		now += length
	}
	for range 9 {
		there, length := pick(places...), []int{3, 8, 15, 40}[r.IntN(4)]
		from, to := clock(now), clock(now+length)
		lines = append(lines, pick("", "", "",
			fmt.Sprintf(`send %s %s motion.activity {"mode": "%s", "end": "T%s"}`, pick(devices[:4]...), from, pick("walk", "drive"), to),
			fmt.Sprintf(`send %s %s motion.activity {"mode": "%s"}`, pick(devices[:4]...), from, pick("walk", "drive", "still")),
			fmt.Sprintf(`send %s %s health.session {"kind": "%s", "end": "T%s", "distance_m": 3000}`, pick(devices[:4]...), from, pick("walk", "run", "ski"), pick(to, clock(now+900)))))
		tell(length, func(device, during string) string {
			return pick("go "+device+" "+during+" via="+here+";"+there, "go "+device+" "+during+" via="+here+";"+there,
				"go "+device+" "+during+" via="+here+";"+there+";"+pick(places...), "still "+device+" "+during+" at="+here)
		})

		here, length = there, []int{1, 4, 7, 30, 200, 800, 1500}[r.IntN(7)]
		lines = append(lines, pick("", "", fmt.Sprintf(`send %s %s location.visit {"end": "T%s", "at": [%s]}`,
			pick(devices[:4]...), clock(now-r.IntN(9)), clock(now+length+r.IntN(30)), strings.Replace(here, ",", ", ", 1))))
		tell(length, func(device, during string) string {
			return "still " + device + " " + during + " at=" + pick(here, here, here, here, "0,0") + " noise=" + pick("5", "5", "90")
		})
	}
	return strings.Join(lines, "\n")
}

// For more stories, pass -seeds.
func TestNobodyIsInTwoPlacesAtOnce(t *testing.T) {
	for seed := range uint64(30 * *householdtest.Seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			evidence := story.Tell(t, tangle(seed))
			view := memory.Derive(evidence).View
			checkInvariants(t, view)
			checkInvariants(t, memory.DeriveView(evidence, "", extremeStrategy(seed)))
			if seed%10 < 2 {
				checkPieces(t, view)
				checkAnyOrder(t, evidence, view.Scenes, 1)
			}
		})
	}
}
