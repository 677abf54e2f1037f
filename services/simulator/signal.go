package simulator

import (
	"math"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// signal is what a phone takes its position from. Errors come in spells, since one lasts a while.
type signal int

const (
	satellites signal = iota
	wifi
	staleWifi // It gives where the phone last slept, or the old address of a router.
	cellTower
)

func (k *tracker) chooseSignal(t time.Time, m motion) {
	const staleChance, cellChance = 0.015, 0.04
	k.signalUntil = t.Add(k.seconds(20, 100))
	switch {
	case k.chance(staleChance):
		k.signal = staleWifi
	case k.chance(cellChance):
		k.signal = cellTower
	case m.speedMPS > 0 && k.chance(k.satelliteShare):
		k.signal = satellites
	default:
		k.signal = wifi
	}
}

// sendFix sends what the phone makes of a true position, which underground is little or nothing.
func (k *tracker) sendFix(t time.Time, m motion) {
	if !t.Before(k.signalUntil) {
		k.chooseSignal(t, m)
	}
	lost := m.underground && (k.signal == satellites || k.signal == wifi)
	switch {
	case lost && !k.guessesUnderground:
		return
	case lost:
		k.last = &event.LocationFix{Lat: k.last.Lat, Lon: k.last.Lon, AccuracyM: new(round(k.between(300, 4000), 1))}
	case m.speedMPS > 0 && k.chance(k.repeatChance):
		k.last = &event.LocationFix{Lat: k.last.Lat, Lon: k.last.Lon, AccuracyM: k.last.AccuracyM}
	default:
		k.last = k.measure(m)
	}
	k.owner.phone.send(t, k.last)
}

func (k *tracker) measure(m motion) *event.LocationFix {
	const towerSpacingM = 2500
	accuracy := pick(k.random, k.wifiAccuraciesM)
	switch k.signal {
	case satellites:
		return k.world.fix(m, 6, true)
	case cellTower:
		// The grid of towers is shifted, so that none stands on the home.
		nearest := func(x float64) float64 { return (math.Floor(x/towerSpacingM-0.2) + 0.7) * towerSpacingM }
		return k.claim(point{nearest(m.x), nearest(m.y)}, 0, round(k.between(1400, 5000), 0.01))
	case staleWifi:
		if k.asleep && k.world.regionAt(m.point) == &k.world.town {
			return k.claim(k.movedRouter, 10, accuracy)
		}
		return k.claim(k.sleptAt, 10, accuracy)
	}
	return k.claim(m.point, accuracy/3, accuracy)
}

// claim is a fix with no speed or heading, near a point that need not be the true one.
func (k *tracker) claim(p point, errorM, accuracyM float64) *event.LocationFix {
	f := &event.LocationFix{AccuracyM: &accuracyM}
	f.Lat, f.Lon = k.world.degrees(k.blur(p, errorM))
	return f
}
