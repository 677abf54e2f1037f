package question

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// sortWords gives the words by which a place's name shows that it is of a sort.
var sortWords = map[string]string{
	"office": "office bureau buro 办公", "gym": "gym fitness crossfit 健身", "pool": "pool piscine piscina lido schwimmbad hallenbad aquatic 游泳",
	"school": "school ecole schule escuela academy 学校 小学 中学", "sports": "sports leisure 体育", "garden": "garden jardin garten 植物园 花园",
	"market": "market supermarket marche mercado markt grocery grocer mart store 超市 市场", "park": "park parc parque 公园",
	"airport": "airport aeroport flughafen 机场", "station": "station gare bahnhof 车站", "hospital": "hospital clinic hopital 医院",
	"library": "library bibliotheque bibliothek 图书馆", "cafe": "cafe coffee 咖啡", "bakery": "bakery boulangerie backerei 面包",
	"cinema": "cinema kino 影院 影城", "museum": "museum musee museo 博物馆", "beach": "beach plage playa strand 海滩",
}

// notAPark finds the parks that nobody means by "the park".
var notAPark = text.WordSet("science business industrial technology tech car retail office")

// readPlaces turns a sort of place, or a part of a name, into the one place that it can be.
func (p *parse) readPlaces() {
	v := p.memory.Vocabulary()
	for _, run := range p.unknownRuns() {
		words := wordsOf(run)
		named := func(name string) bool { return hasWords(name, words) }
		// A word that follows a name or a subject is more likely a verb that is not known, such as "park" or "train".
		before := p.beside(run[0], -1)
		if isLatin(run[0]) && (before.is(partMember) || before.is(partContact) || before.is(partSelf, "i", "we")) && !p.possesses(before) {
			continue
		}
		places := model.Filter(slices.Concat(v.Places, v.Areas), named)
		switch sorted := run[0].is(partSort); {
		case len(places) == 1 && (len(run) > 1 || !sorted):
			p.merge(run, partPlace, places[0])
		case len(places) == 0 && !sorted && slices.ContainsFunc(v.Titles, named):
			p.merge(run, partTitle, words)
		}
	}
	for _, t := range p.all(partSort) {
		places := model.Filter(v.Places, func(name string) bool { return isOfSort(name, t.value) })
		switch {
		case t.value == "park" && (p.ask == "where" || p.has(partThing, "car")):
			t.part = partVerb
		case len(places) == 1:
			t.part, t.value = partPlace, places[0]
		case t.value == "office" && len(places) == 0:
			t.part, t.value = partPlace, "work"
		}
	}
}

// possesses reports whether a token is followed by 's.
func (p *parse) possesses(t *token) bool {
	i := slices.Index(p.tokens, t)
	return i+1 < len(p.tokens) && p.tokens[i+1].text == "s"
}

// unknownRuns lists each run of words that have no meaning yet, with any sort of place that ends it.
func (p *parse) unknownRuns() (runs [][]*token) {
	inRun := false
	for _, t := range p.tokens {
		unknown := t.is(partUnknown) && !t.taken
		switch {
		case inRun && (unknown || t.is(partSort)):
			runs[len(runs)-1] = append(runs[len(runs)-1], t)
		case unknown, t.is(partSort):
			runs = append(runs, []*token{t})
		}
		inRun = unknown || t.is(partSort)
	}
	return runs
}

// wordsOf writes tokens as text again.
func wordsOf(run []*token) string {
	var words strings.Builder
	for _, t := range run {
		if isLatin(t) {
			words.WriteString(" " + t.text + " ")
		} else {
			words.WriteString(strings.ReplaceAll(t.text, " ", ""))
		}
	}
	return strings.Join(strings.Fields(words.String()), " ")
}

// hasWords reports whether a name has all of some words, none of which is a function word such as "not".
func hasWords(name, words string) bool {
	terms, found := text.Terms(name), false
	for w := range text.Words(words) {
		if w.Stop || !slices.Contains(terms, w.Term) {
			return false
		}
		found = true
	}
	return found
}

// merge makes one token of a run.
func (p *parse) merge(run []*token, part part, value string) {
	for _, t := range run {
		t.part = partFiller
	}
	run[0].part, run[0].value = part, value
}

func isOfSort(name, sort string) bool {
	words := strings.Fields(phraseOf(name))
	if sort == "park" && slices.ContainsFunc(words, func(word string) bool { return notAPark[word] }) {
		return false
	}
	return slices.ContainsFunc(strings.Fields(sortWords[sort]), func(word string) bool {
		return hasWords(name, word) || word[0] >= 0x80 && strings.Contains(name, word)
	})
}

// otherNames lists what else a town or a country is called, in English or Chinese.
func otherNames(name string) []string { return translations()[name] }

var translations = sync.OnceValue(func() map[string][]string {
	names := map[string][]string{}
	for entry := range strings.SplitSeq(everydayNames, ";") {
		name, others, _ := strings.Cut(entry, "=")
		names[strings.TrimSpace(name)] = strings.Split(others, ",")
	}
	english, chinese := display.English.Regions(), display.SimplifiedChinese.Regions()
	for a := 'A'; a <= 'Z'; a++ {
		for b := 'A'; b <= 'Z'; b++ {
			if region, err := language.ParseRegion(string([]rune{a, b})); err == nil && region.IsCountry() {
				names[english.Name(region)] = append(names[english.Name(region)], chinese.Name(region))
			}
		}
	}
	return names
})

// everydayNames is for large cities, since the gazetteer has one name for each. Countries' names are CLDR's.
const everydayNames = `United States=USA,America,the States;United Kingdom=UK,Britain;Netherlands=Holland;New York City=New York,NYC,纽约;
	Köln=Cologne,科隆;Beijing=北京;Shanghai=上海;Guangzhou=广州;Shenzhen=深圳;Hangzhou=杭州;Nanjing=南京;Suzhou=苏州;Chengdu=成都;
	Chongqing=重庆;Wuhan=武汉;Xi’an=西安;Tianjin=天津;Xiamen=厦门;Qingdao=青岛;Changsha=长沙;Kunming=昆明;Sanya=三亚;Harbin=哈尔滨;
	Dalian=大连;Shenyang=沈阳;Zhengzhou=郑州;Ningbo=宁波;Hong Kong=香港;Macau=澳门;Taipei=台北;Tokyo=东京;Osaka=大阪;Kyoto=京都;
	Seoul=首尔;Busan=釜山;Bangkok=曼谷;Kuala Lumpur=吉隆坡;Dubai=迪拜;Sydney=悉尼;Melbourne=墨尔本;London=伦敦;Paris=巴黎;Lyon=里昂;
	Marseille=马赛;Berlin=柏林;Munich=慕尼黑;Frankfurt am Main=Frankfurt,法兰克福;Rome=罗马;Milan=米兰;Madrid=马德里;Barcelona=巴塞罗那;
	Lisbon=里斯本;Amsterdam=阿姆斯特丹;Vienna=维也纳;Geneva=日内瓦;Zürich=苏黎世;Moscow=莫斯科;Los Angeles=洛杉矶;San Francisco=旧金山;
	Seattle=西雅图;Chicago=芝加哥;Boston=波士顿;Toronto=多伦多;Vancouver=温哥华`

// placeAfter reports whether a place is named by what comes just before it, such as "from" or "leave".
func (p *parse) placeAfter(t *token, part part, values ...string) bool {
	before := p.beside(t, -1)
	if before.is(partSelf, "my", "we") {
		before = p.beside(before, -1)
	}
	return before.is(part, values...)
}

// readWhere takes the place where something happened.
func (p *parse) readWhere(q *event.Query) {
	if t := p.find(partPlace); t != nil {
		q.Place = p.take(partPlace, t.value)
		p.allow(partVerb, "stay", "go")
		p.allow(partKind, "trip")
	}
}
