package graph

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// The kinds of entity.
const (
	person = "person"
	place  = "place"
	device = "device"
	thing  = "thing"
)

// The properties that the rules give a meaning.
const (
	propName     = "name"
	propAlias    = "alias"
	propPhone    = "phone"
	propEmail    = "email"
	propSameAs   = "same_as"
	propDistinct = "distinct_from"
	propBirthday = "birthday"
	propHome     = "home"
	propWork     = "work"
	propTimezone = "timezone"
	propOther    = "other"
	propPet      = "pet"
	propGaveUp   = "gave_up"
)

// relations gives the property for each word that names a relative or an acquaintance.
var relations = table(
	"mother: mother mom mum mommy mummy mama 妈 妈妈 母亲 老妈",
	"father: father dad daddy papa 爸 爸爸 父亲 老爸",
	"parent: parent",
	"daughter: daughter 女儿 闺女",
	"son: son 儿子",
	"child: child kid 孩子",
	"wife: wife 妻子 老婆 太太",
	"husband: husband hubby 丈夫 老公",
	"spouse: spouse 爱人",
	"partner: partner fiance fiancee 伴侣 未婚夫 未婚妻",
	"girlfriend: girlfriend 女朋友 女友",
	"boyfriend: boyfriend 男朋友 男友",
	"sister: sister 姐 姐姐 妹 妹妹",
	"brother: brother 哥 哥哥 弟 弟弟",
	"sibling: sibling",
	"grandmother: grandmother grandma granny 奶奶 外婆 姥姥 祖母",
	"grandfather: grandfather grandpa granddad 爷爷 外公 姥爷 祖父",
	"granddaughter: granddaughter 孙女 外孙女",
	"grandson: grandson 孙子 外孙",
	"aunt: aunt auntie 姑姑 姑妈 姨妈 小姨",
	"uncle: uncle 叔叔 舅舅 伯伯",
	"cousin: cousin 表哥 表姐 表弟 表妹 堂哥 堂姐 堂弟 堂妹",
	"niece: niece 侄女 外甥女",
	"nephew: nephew 侄子 外甥",
	"friend: friend buddy 朋友 好友 好朋友 闺蜜",
	"colleague: colleague coworker co-worker 同事",
	"boss: boss manager 老板 上司",
	"neighbor: neighbor neighbour 邻居",
	"roommate: roommate flatmate 室友",
	"doctor: doctor 医生", "dentist: dentist 牙医", "teacher: teacher 老师", "coach: coach 教练",
)

var (
	// oneAtATime are the relations in which a new person replaces the old.
	oneAtATime = text.WordSet("wife husband spouse partner girlfriend boyfriend boss")

	manyValued = text.WordSet(`alias phone phones email emails same_as distinct_from other likes dislikes loves
		hobby hobbies interest interests allergy allergies allergic_to medication medications language
		languages speaks skill skills plays owns pet pets member_of children friends gave_up`)

	objectKinds = table("place: lives_in hometown home work", "thing: employer school owns pet")

	// personal are the properties that only a person has.
	personal = text.WordSet("birth_date birthday birth_year employer occupation lives_in hometown school phone email allergy")
)

// schema says how each property behaves: as the strategy declares it, or else by its name.
type schema struct {
	strategy.Graph
	declared map[string]string // By the key of each declared name and synonym.
}

func newSchema(g strategy.Graph) schema {
	s := schema{g, map[string]string{}}
	names := slices.Sorted(maps.Keys(g.Properties))
	for _, name := range names {
		for _, synonym := range g.Properties[name].Synonyms {
			s.declared[keyOf(synonym)] = name
		}
	}
	for _, name := range names {
		s.declared[keyOf(name)] = name
	}
	return s
}

// lookup returns the name under which a property is filed, and how it behaves.
func (s schema) lookup(property string) (string, strategy.Property) {
	if name, ok := s.declared[keyOf(property)]; ok {
		return name, s.Properties[name]
	}
	if relation := relations[property]; relation != "" {
		return property, strategy.Property{Many: !oneAtATime[relation], Object: person}
	}
	return property, strategy.Property{Many: manyValued[property], Object: objectKinds[property]}
}

// catches reports whether a property goes to the catch-all. Those that steer Weft never do.
func (s schema) catches(property string) bool {
	_, declared := s.declared[keyOf(property)]
	return s.Unlisted == propOther && !declared && !slices.Contains(globalProperties, property)
}

// RelationOf returns the property that a word such as "mom" or "女儿" names, or "".
func RelationOf(word string) string { return relations[word] }

// RelationWords lists the words that RelationOf knows.
func RelationWords() []string { return slices.Sorted(maps.Keys(relations)) }

// Behaviour says how a property behaves under a strategy, whether or not that declares it.
func Behaviour(property string, g strategy.Graph) strategy.Property {
	_, behaviour := newSchema(g).lookup(property)
	return behaviour
}
