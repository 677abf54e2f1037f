package alert

import (
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// opening is what should not be left as it is in an empty home.
type opening uint8

const (
	none opening = iota
	wayIn
	stove
)

const (
	windowWords = "window,skylight,fenster,raam,fenetre,ventana,窗"
	gateWords   = "garage door,garage,gate,garagentor,车库门"
	doorWords   = "door,frontdoor,backdoor,tur,deur,porte,puerta,门"
	// outerWords tell an outer door from a room's, and outerDoors are such doors in one word.
	outerWords = "front,back,rear,side,main,entrance,entry,outside,outer,exterior,street,porch,patio,balcony,terrace,deck,garden,yard,garage,shed,french," +
		"阳台,玄关,花园"
	outerDoors = "frontdoor,backdoor,voordeur,achterdeur,haustur,haustuer,terrassentur,balkontur,大门,前门,后门,入户门,防盗门"
	// innerWords are things that have doors or windows of their own, or cover one.
	innerWords = "fridge,refrigerator,freezer,oven,microwave,dishwasher,washer,dryer,cabinet,cupboard,closet,wardrobe,drawer,safe,mailbox," +
		"shower,pet,cat,baby,stair,inner,interior,blind,curtain,shade,shutter,car,driver,passenger,trunk,detection,冰箱,柜,窗帘"
	// roomWords make a door a room's, unless it leads on to a balcony.
	roomWords, balconyWords = "bedroom,bathroom,toilet,study,nursery,卧室,卫生间", "balcony,patio,terrace,garden,french,阳台"
	stoveWords              = "stove,stovetop,cooktop,cooker,hob,burner,oven,herd,kochfeld,fornuis,灶,烤箱,电磁炉"
	// notStoveWords are things that are meant to run alone, or only belong to a stove.
	notStoveWords = "slow,rice,pressure,microwave,hood,extractor,door,timer,clock,remote,pellet,wood,油烟机"

	// stoveLull is how long a hob that is on may draw nothing, as its thermostat cycles.
	stoveLull = 90 * time.Second
)

var (
	contactKinds = text.WordSet("door opening")
	stoveKinds   = text.WordSet("power running heat outlet switch plug")
)

func openingOf(s *event.State) opening {
	power := reading.IsPowerMeter(s)
	if !isSensor(s) || s.Unit != "" && !power {
		return none
	}
	switch {
	case s.Kind == "garage_door", s.Kind == "garage", s.Kind == "gate" && !labelOf(s).has(innerWords), s.Kind == "window":
		return wayIn
	case s.Kind != "" && !contactKinds[s.Kind] && !stoveKinds[s.Kind]:
		return none
	}
	words := labelOf(s)
	switch {
	case s.Kind == "" && words.has(housekeeping):
		return none
	case words.has(stoveWords) && !words.has(notStoveWords) && !contactKinds[s.Kind]:
		return stove
	case power || stoveKinds[s.Kind] || strings.HasPrefix(s.Entity, "switch.") || words.has(innerWords):
		return none
	case words.has(windowWords), words.has(outerDoors), contactKinds[s.Kind] && words.has(gateWords):
		return wayIn
	case words.has(roomWords) && !words.has(balconyWords):
		return none
	case (s.Kind == "door" || words.has(doorWords)) && (words.has(outerWords) || label(" "+text.Fold(s.Room)+" ").has(outerWords)):
		return wayIn
	}
	return none
}

func (c *check) checkOpening(s *state) error {
	what := openingOf(&s.State)
	if what == none {
		return nil
	}
	var lull time.Duration
	if reading.IsPowerMeter(&s.State) {
		lull = stoveLull
	}
	on, err := c.runOf(s, s.isActive, lull, believedFor)
	if on == nil {
		return err
	}
	if due := on.since.Add(present.Minutes(c.settings.LeftOpenMinutes)); c.At.Before(due) {
		c.wakeAt(due)
		return nil
	}
	c.outlook.FollowsPeople = true
	home, away := c.whoIsAt(present.HomeName, c.people)
	if len(home) > 0 || len(away) == 0 || c.mayBeShutUnseen(s) {
		return nil
	}

	a := on.alert(event.AlertLeftOpen, s)
	c.restOn(&a, away)
	a.Live = a.Live && !c.isCatchingUp(s.newest.Time, s.newest.Received())
	word := "open"
	if what == stove {
		word = "on"
	}
	a.Summary = saySensor(&event.State{Name: strings.TrimSuffix(s.Name, " power"), Room: s.Room}) + " has been " + word + " since " + c.sayStart(on, "") + ", and " + c.sayPeople(away, "is", "are") + " away from home."
	// It may be one of them, a pet or an intruder.
	if c.wasOpenedUnseen(away, on.since) {
		a.Summary = strings.TrimSuffix(a.Summary, ".") + " as far as is known, but there has been motion indoors."
	}
	c.raise(a, s.Source, s.Entity, on.identity())
	return nil
}
