package rank

import (
	"regexp"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// A tag is a term that says what a scene is, whatever words its summary has: "is:ride", "to:home".
// No word gives such a term, so only the wordings below find one.
const (
	tagIs   = "is:"
	tagTo   = "to:"
	tagFrom = "from:"
)

// tagsOf lists a scene's tags, with commas between them. Its places must have their names.
func tagsOf(scene event.Scene) string {
	tags := []string{tagIs + scene.Kind}
	if scene.Activity != "" {
		tags = append(tags, tagIs+scene.Activity)
	}
	end := func(tag string, place event.Place) {
		tags = append(tags, tag)
		if place.Name == "家" {
			place.Name = "home"
		}
		for _, term := range text.Terms(place.Name) {
			tags = append(tags, tag+term)
		}
	}
	switch {
	case scene.IsTrip():
		tags = append(tags, tagIs+"trip")
		end(tagFrom, scene.Origin)
		end(tagTo, scene.Place)
	case scene.Kind == "arriving":
		end(tagTo, scene.Place)
	case scene.Kind == "leaving":
		end(tagFrom, scene.Place)
	}
	return strings.Join(tags, ",")
}

// unsaidTerms is the terms that find a unit although its text, whose terms are had, lacks them.
func unsaidTerms(u *Unit, had []string) []string {
	terms := whereTerms(u.Where, had)
	if u.tags != "" {
		terms = append(terms, distinct(strings.Split(u.tags, ","))...)
	}
	return terms
}

// wording is how people ask for the scenes that have any of some tags.
type wording struct {
	pattern *regexp.Regexp
	tags    []string
}

func worded(english, chinese string, tags ...string) wording {
	return wording{regexp.MustCompile(`\b(?:` + english + `)\b|` + chinese), tags}
}

const comes = `(?:gets?|getting|got(?:ten)?|comes?|coming|came)`

// wordings are tried in order, and a part of the question is read once.
var wordings = []wording{
	worded(`(?:`+comes+`|go(?:es|ing|ne)?|went|arriv(?:e[sd]?|ing)|return(?:s|ed|ing)?)(?: back)?(?: at)? home|back home|`+
		comes+` (?:back|in)$`, `回到?家|到家`, tagTo+"home"),
	worded(comes+` (?:back(?: to)?|to)|arriv(?:e[sd]?|ing|als?)|return(?:s|ed|ing)? (?:to|from)`, `到达|抵达|回来|回到`, tagTo),
	worded(`(?:leaves?|leaving|left) (?:the|our|my) (?:house|flat|apartment)|(?:go(?:es|ing|ne)?|went|head(?:s|ed)?) out`, `出门|离开?家`, tagFrom+"home"),
	worded(`leaves?|leaving|left|depart(?:s|ed|ing|ures?)?|sets? (?:off|out)`, `离开|出发`, tagFrom),

	worded(`driv(?:e[sn]?|ing)|drove|by car|park(?:ed|ing)|(?:i|we) park`, `开车|驾车|驾驶|自驾|停车`, "is:drive"),
	worded(`(?:bi)?cycl(?:e[sd]?|ing)|bik(?:e[sd]?|ing)|rid(?:es?|ing|den)|rode`, `骑(?:自行车|单车|车|行)|自行车|单车`, "is:ride"),
	worded(`jog(?:s|ged|ging)?|runs?|running|ran`, `跑步|[慢晨夜]跑`, "is:run"),
	worded(`walk(?:s|ed|ing)?|stroll(?:s|ed|ing)?|on foot`, `散步|走路|步行`, "is:walk"),
	worded(`hik(?:e[sd]?|ing)`, `徒步|[爬登]山`, "is:hike"),
	worded(`swims?|swimming|swam|swum`, `游泳`, "is:swim"),
	worded(`ski(?:s|ed|ing)?`, `滑雪`, "is:ski"),
	worded(`yoga`, `瑜伽`, "is:yoga"),
	worded(`work(?:s|ed|ing)? out|workouts?|exercis(?:e[sd]?|ing)`, `锻炼|健身|运动`, "is:workout", "is:exercising"),
	worded(`bus(?:es)?`, `公交车?|巴士`, "is:bus"),
	worded(`trains?|metro|subway`, `火车|地铁|高铁`, "is:train"),
	worded(`public transport|transit`, `公共交通`, "is:transit"),
	worded(`flights?|fl(?:y|ies|ew|own|ying)|planes?`, `飞机|航班`, "is:flight"),
	worded(`trips?|journeys?|commut(?:e[sd]?|ing)|travel(?:s|l?ed|l?ing)?`, `出行|通勤`, "is:trip"),
	worded(`charg(?:e[sd]?|ing)`, `充电`, "is:charging"),

	worded(`nap(?:s|ped|ping)?|doz(?:e[sd]?|ing)|siestas?`, `午睡|午觉|小睡|打盹`, "is:nap"),
	worded(`sleep(?:s|ing)?|slept|asleep|to bed|bedtime|(?:wak(?:es?|ing)|woken?)|(?:gets?|getting|got) up`, `睡[觉眠着]?|起床|醒来?`, "is:sleep"),
	worded(`(?:tele)?phon(?:e[sd]?|ing)|rang|(?:i|we|last) ring`, `打?电话|通话|来电`, "is:call"),
	worded(`cook(?:s|ed|ing)?`, `做饭|做菜|下厨`, "is:cooking"),
	worded(`eat(?:s|en|ing)?|ate|meals?`, `吃饭`, "is:eating"),
	worded(`shower(?:s|ed|ing)?|bath(?:s|e[sd]?|ing)?`, `洗澡|淋浴`, "is:bathing"),
	worded(`tv|television|telly`, `看?电视`, "is:watching TV"),
	worded(`laundry`, `洗衣服`, "is:doing laundry"),
	worded(`pills?|medicines?|medications?`, `[吃服]药`, "is:taking medicine"),
}

// otherSenses are uses of those words that are about no scene.
var otherSenses = regexp.MustCompile(`(?:\b(?:my|your|his|her|our|their|a|new|old|which)|'s) phones?\b|\bphone numbers?\b|电话号|的电话|` +
	`\b(?:in charge|hard drive|(?:is|are|have|has) left|r[au]n(?:s|ning)? (?:out|into|late))\b`)

// synonym says that a term of the question is also met by other terms.
type synonym struct {
	term   string
	others []string
}

// readWordings finds the everyday wordings in a question, and returns it without them.
func (x *Index) readWordings(question string) (found []synonym, rest string) {
	unread := otherSenses.ReplaceAllStringFunc(strings.TrimRight(question, " ?.!"), blank)
	rest = question
	for _, w := range wordings {
		for _, at := range w.pattern.FindAllStringIndex(unread, maxTerms) {
			start, end := at[0], at[1]
			tags := x.heldTags(w.tags, question[end:])
			if len(tags) == 0 {
				continue
			}
			for _, term := range text.Terms(question[start:end]) {
				found = append(found, synonym{term, tags})
			}
			gap := blank(question[start:end])
			unread = unread[:start] + gap + unread[end:]
			rest = rest[:start] + gap + rest[end:]
			// Chinese says a verb again before its measure: 开车开了多远.
			for _, character := range characterTerms(question[start:end]) {
				rest = strings.ReplaceAll(rest, character+"了", blank(character+"了"))
			}
		}
	}
	return found, rest
}

func blank(s string) string { return strings.Repeat(" ", len(s)) }

// heldTags keeps the tags that some unit has. Arriving and leaving take the place that the next words name.
func (x *Index) heldTags(tags []string, next string) (held []string) {
	for _, tag := range tags {
		if tag == tagTo || tag == tagFrom {
			tag = x.withPlace(tag, next)
		}
		if x.having(tag) > 0 {
			held = append(held, tag)
		}
	}
	return held
}

func (x *Index) withPlace(tag, next string) string {
	for w := range text.Words(next) {
		switch {
		case tag == tagFrom && w.Term == "for":
			tag = tagTo // To leave for school is to go there.
		case tag == tagTo && w.Term == "from":
			tag = tagFrom
		case x.having(tag+w.Term) > 0:
			return tag + w.Term
		case !w.Topical() || frameTerms[w.Term]:
		case tag == tagFrom:
			return "" // To leave the keys is to go nowhere.
		default:
			return tag
		}
	}
	return tag
}

// otherForms gives, for a term, the irregular forms of its word that text leaves apart. Text cannot
// gain them without changing what is derived, and some are other words too.
var otherForms = func() map[string][]string {
	forms := map[string][]string{}
	for word := range strings.FieldsSeq(`
		arise,arose,arisen awake,awoke,awoken bear,bore,borne beat,beaten bend,bent bind,bound bite,bitten bleed,bled
		blow,blew,blown breed,bred burn,burnt cling,clung creep,crept deal,dealt dig,dug dream,dreamt drink,drunk
		fall,fell,fallen find,found flee,fled fling,flung forbid,forbade,forbidden forgive,forgave,forgiven
		freeze,froze,frozen hang,hung hide,hid,hidden kneel,knelt lay,laid lead,led lean,leant leap,leapt learn,learnt
		leave,left lend,lent lie,lain light,lit mean,meant mistake,mistook,mistaken overcome,overcame
		oversleep,overslept overtake,overtook,overtaken rebuild,rebuilt repay,repaid rewrite,rewrote,rewritten
		ring,rang,rung rise,rose,risen see,saw seek,sought sew,sewn shake,shook,shaken shine,shone shoot,shot show,shown
		shrink,shrank,shrunk sink,sank,sunk slide,slid smell,smelt speed,sped spell,spelt spill,spilt spin,spun
		spoil,spoilt spring,sprang,sprung stick,stuck sting,stung strike,struck swear,swore,sworn sweep,swept
		swell,swollen swing,swung tear,tore,torn undergo,underwent,undergone understand,understood weave,wove,woven
		weep,wept withdraw,withdrew,withdrawn
		calf,calves goose,geese grandchild,grandchildren half,halves knife,knives loaf,loaves person,people
		scarf,scarves shelf,shelves thief,thieves wolf,wolves`) {
		terms := text.Terms(word)
		for _, term := range terms {
			for _, other := range terms {
				if other != term {
					forms[term] = append(forms[term], other)
				}
			}
		}
	}
	return forms
}()
