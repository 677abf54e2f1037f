package fusion

import (
	"strings"
	"unicode"

	"github.com/weftlog/weft/services/internal/memory/text"
)

// The words by which a sensor's name says where it is and what it is for. Each list is separated
// by commas. Rooms are also known in the languages in which hubs are most often set up.

const (
	kitchen    = "kitchen"
	bathroom   = "bathroom"
	bedroom    = "bedroom"
	livingRoom = "living room"
	diningRoom = "dining room"
	hall       = "hall"
	study      = "study"
)

var roomWords = map[string]string{
	kitchen:        "kitchen,kitchenette,厨房,keuken,kuche,kueche,cocina,cuisine",
	bathroom:       "bathroom,bath room,washroom,restroom,lavatory,ensuite,wc,卫生间,洗手间,浴室,厕所,主卫,次卫,客卫,badkamer,badezimmer,bano",
	bedroom:        "bedroom,bed room,nursery,kids room,kid room,child room,guest room,卧室,主卧,次卧,儿童房,slaapkamer,schlafzimmer,dormitorio,chambre",
	livingRoom:     "living,livingroom,lounge,den,family room,客厅,起居室,woonkamer,huiskamer,wohnzimmer,salon",
	diningRoom:     "dining,diningroom,餐厅,eetkamer,esszimmer,comedor",
	study:          "study,office,书房,kantoor,buro,arbeitszimmer",
	"laundry room": "laundry room,utility,洗衣房",
	"garage":       "garage,车库",
	"garden":       "garden,yard,patio,balcony,terrace,花园,院子,阳台,balkon,tuin",
	"basement":     "basement,cellar,地下室",
	hall:           "hall,hallway,foyer,corridor,entry,entryway,entrance,porch,mudroom,玄关,走廊,门厅,过道,门口,flur",
}

// The activities that rules refer to.
const (
	passing  = "using the front door"
	resting  = "resting"
	relaxing = "relaxing"
	cooking  = "cooking"
	eating   = "eating"
	washing  = "washing"
	toilet   = "using the toilet"
	medicine = "taking medicine"
)

// use is what touching a thing suggests.
type use struct {
	activity string
	// room is where such a thing usually is, if it has a usual place.
	room  string
	words string
}

var uses = []use{
	{cooking, kitchen, "stove,cooktop,cooker,hob,burner,oven,microwave,magnetron,toaster,kettle,coffee,fridge,refrigerator," +
		"freezer,pantry,cupboard,pan,pot,plate,cup,bowl,cutlery,grocery,groceries,food,cereal,spice,herb,blender,fryer,hood,water bottle," +
		"灶,烤箱,微波炉,电饭煲,电磁炉,冰箱,水壶,咖啡机,油烟机,锅,碗柜,橱柜"},
	{"washing dishes", kitchen, "dishwasher,dish washer,garbage disposal,洗碗机"},
	{"doing laundry", "", "washing machine,washingmachine,washer,dryer,laundry,iron,洗衣机,烘干机,脏衣篮"},
	{medicine, "", "medicine,medication,pill,pillbox,药"},
	{toilet, bathroom, "toilet,flush,cistern,马桶"},
	{"bathing", bathroom, "shower,bathtub,tub,bath,淋浴,花洒,浴缸,浴霸"},
	{washing, bathroom, "toothbrush,basin,washbasin,shaver,razor,hair dryer,hairdryer,牙刷,洗手池,洗脸盆,吹风机"},
	{"dressing", bedroom, "wardrobe,dresser,closet,pyjama,pajama,jewelry,jewellery,clothes,衣柜,衣帽间"},
	{resting, bedroom, "bed,mattress,床垫,床"},
	{"watching TV", livingRoom, "tv,television,dvd,projector,chromecast,roku,电视,投影"},
	{"playing games", livingRoom, "game,xbox,playstation,游戏机"},
	{relaxing, livingRoom, "sofa,couch,armchair,seat,book,沙发"},
	{"listening to music", "", "stereo,radio,speaker,sonos,音箱,音响"},
	{"working", study, "desk,computer,laptop,printer,电脑,书桌,打印机"},
	{eating, "", "dining table,餐桌"},
	{"exercising", "", "treadmill,跑步机"},
	{passing, hall, "front door,frontdoor,main door,maindoor,entrance door,entry door,back door,backdoor,outside door," +
		"garage door,door lock,key,voordeur,haustur,大门,前门,入户门,后门,门锁"},
}

// role is how much a sensor says about what someone is doing.
type role uint8

const (
	roleThing    role = iota // Something that a hand moves.
	roleDoor                 // It shows a passage, but not in which direction.
	roleLight                // It may be left on, or be switched by a rule.
	rolePresence             // It chatters, and sees through doorways.
	roleWater                // A tap, whose use depends on its room.
	roleAmbient              // It says nothing of people.
)

var roleWords = map[role]string{
	roleDoor:     "door,swingdoor,门,deur",
	roleLight:    "light,lamp,fan,bulb,灯,风扇,排气扇",
	rolePresence: "motion,pir,occupancy,presence,movement,人体,移动,存在",
	roleWater:    "tap,faucet,sink,水龙头,水槽",
	roleAmbient: "temperature,humidity,illuminance,battery,connectivity,signal,update,firmware,weather,sun,thermostat,climate," +
		"automation,tracker,person,smoke,leak,flood,monoxide,tamper,problem,烟雾,漏水,水浸,温度,湿度,光照,电量,电池",
}

const alwaysOnWords = "fridge,refrigerator,freezer,冰箱"

// term is what one word or phrase says. Several lists may share it.
type term struct {
	room     string
	use      *use
	role     role
	alwaysOn bool
}

var lexicon = buildLexicon()

func buildLexicon() map[string]term {
	terms := map[string]term{}
	add := func(words string, set func(*term)) {
		for word := range strings.SplitSeq(words, ",") {
			t := terms[word]
			set(&t)
			terms[word] = t
		}
	}
	for room, words := range roomWords {
		add(words, func(t *term) { t.room = room })
	}
	for i := range uses {
		add(uses[i].words, func(t *term) { t.use = &uses[i] })
	}
	for role, words := range roleWords {
		add(words, func(t *term) { t.role = role })
	}
	add(alwaysOnWords, func(t *term) { t.alwaysOn = true })
	return terms
}

// readName gathers what the words of a name say. The longest phrase wins at each point.
func readName(s string) term {
	const longestPhrase = 3 // Words, or Chinese characters.

	var found term
	var buffer [16]string
	words := nameWords(buffer[:0], text.Fold(s))
	for i := 0; i < len(words); i++ {
		for n := min(longestPhrase, len(words)-i); n > 0; n-- {
			t, ok := lookUp(words[i : i+n])
			if !ok {
				continue
			}
			// A hall is what other rooms open on to, so "hall-bedroom door" is the bedroom's.
			if t.room != "" && (found.room == "" || found.room == hall) {
				found.room = t.room
			}
			if found.use == nil {
				found.use = t.use
			}
			found.role = max(found.role, t.role)
			found.alwaysOn = found.alwaysOn || t.alwaysOn
			i += n - 1
			break
		}
	}
	return found
}

// nameWords splits a name into runs of letters, and single Chinese characters.
func nameWords(words []string, s string) []string {
	start := -1
	for i, r := range s {
		han := r > unicode.MaxASCII && text.IsHan(r)
		if start >= 0 && (han || !unicode.IsLetter(r)) {
			words = append(words, s[start:i])
			start = -1
		}
		if han {
			words = append(words, s[i:i+len(string(r))])
		} else if start < 0 && unicode.IsLetter(r) {
			start = i
		}
	}
	if start >= 0 {
		words = append(words, s[start:])
	}
	return words
}

func lookUp(words []string) (term, bool) {
	var buffer [64]byte
	phrase := buffer[:0]
	for i, word := range words {
		if i > 0 && word[0] <= unicode.MaxASCII {
			phrase = append(phrase, ' ')
		}
		phrase = append(phrase, word...)
	}
	t, ok := lexicon[string(phrase)]
	if last := len(phrase) - 1; !ok && phrase[last] == 's' {
		t, ok = lexicon[string(phrase[:last])]
	}
	return t, ok
}
