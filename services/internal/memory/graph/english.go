package graph

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/text"
)

// verb is a way to continue "I ..." or "my sister ...".
type verb struct {
	rest     string // The words after the first.
	property string
	object   func(tokens) []string
	ended    bool
}

// verbs is indexed by first word. The third person is reduced to the first before it is looked up.
var verbs = func() map[string][]verb {
	index := map[string][]verb{}
	add := func(property string, object func(tokens) []string, ended bool, phrases string) {
		for phrase := range strings.SplitSeq(phrases, ", ") {
			first, rest, _ := strings.Cut(phrase, " ")
			index[first] = append(index[first], verb{rest, property, object, ended})
		}
	}
	add("lives_in", tokens.properName, false, "live in, am living in, moved to, have moved to, relocated to")
	add("lives_in", tokens.properName, true, "no longer live in, do not live in")
	add("hometown", tokens.properName, false, "am originally from, grew up in, was born in")
	add("employer", tokens.properName, false, "work at, work for, am working at, am working for, started working at, got a job at, started a new job at")
	add("employer", tokens.properName, true, "no longer work at, no longer work for, do not work at, do not work for, quit my job at, lost my job at, left my job at")
	add("school", tokens.properName, false, "study at, am studying at, am a student at, go to school at")
	add("occupation", tokens.nouns, false, "work as a, work as an, am working as a, am working as an, got a job as a, got a job as an")
	add("occupation", tokens.trade, false, "am a, am an")
	add("allergy", tokens.nouns, false, "am allergic to, have an allergy to")
	add("allergy", tokens.nouns, true, "am no longer allergic to, am not allergic to")
	add("diet", tokens.diet, false, "am, am a, went, became a")
	add("diet", tokens.diet, true, "am no longer, am no longer a, am not, am not a")
	add("likes", tokens.liking, false, "love, like, enjoy, adore, have always loved, am a fan of, am a big fan of, am a huge fan of, am passionate about")
	add("likes", tokens.liking, true, "no longer like, no longer enjoy")
	add("dislikes", tokens.liking, false, "hate, dislike, do not like, do not enjoy, can not stand, am not a fan of")
	add(propGaveUp, tokens.doing, false, "stopped, have stopped, quit, have quit, gave up, have given up")
	add("speaks", tokens.properName, false, "speak")
	add("plays", tokens.pastime, false, "play")
	add("owns", tokens.nouns, false, "own a, own an, drive a, drive an")
	return index
}()

var (
	firstPerson = table("am: is are", "have: has", "do: does", "live: lives", "work: works", "study: studies", "go: goes",
		"love: loves", "like: likes", "enjoy: enjoys", "adore: adores", "hate: hates", "dislike: dislikes",
		"speak: speaks", "play: plays", "own: owns", "drive: drives")

	adverbs = text.WordSet("really also just still now currently recently actually absolutely totally finally truly definitely both severely very")

	// hedges, earlier in a sentence, make the rest supposed or someone else's words.
	hedges = text.WordSet(`if unless whether wish suppose supposing imagine imagined pretend pretending assume assuming hypothetically
		say says said saying told tell tells asked wrote writes claims claimed thinks thought dreamt dreamed dream maybe perhaps
		lie lied untrue false translate example roleplay character`)
	// retractions, later in a sentence, take it back.
	retractions = text.WordSet("kidding joking jk if unless")
	// openers may come just before a clause's subject.
	openers = text.WordSet("and but so because since well yeah yes oh actually anyway btw fyi also plus now personally honestly")

	pets        = text.WordSet("dog cat puppy kitten pup rabbit hamster parrot turtle snake horse 狗 狗狗 小狗 猫 猫咪 小猫")
	kinAdjuncts = text.WordSet("little big older younger elder eldest oldest youngest best good close new baby twin dear lovely")
)

// readEnglish finds the statements that begin with "I", "we" or "my".
func readEnglish(body string) []statement {
	var found []statement
	var buffer tokens
	for at, matches := 0, 0; at < len(body) && matches < maxStatements; at++ {
		if !startsSubject(body, at) {
			continue
		}
		// Most subjects lead nowhere, so the sentence is examined only after a match.
		if buffer == nil {
			buffer = make(tokens, 0, maxTokens)
		}
		said, presupposed := readClause(tokenize(buffer, body[at:]))
		if len(said) == 0 {
			continue
		}
		matches++

		before, rest, ok := sentenceAt(body, at)
		lead := withoutReminder(wordsOf(before))
		if !ok || slices.ContainsFunc(lead, func(w string) bool { return hedges[w] }) {
			continue
		}
		before = strings.TrimSpace(before)
		opens := len(lead) == 0 || openers[lead[len(lead)-1]] || strings.TrimRight(before, ",;-–—") != before
		plain := opens && !strings.HasSuffix(before, ":") && !strings.HasSuffix(rest, "?") &&
			!slices.ContainsFunc(wordsOf(rest), func(w string) bool { return retractions[w] })
		if !plain {
			// "Have you met my sister Ana?" still says who the sister is.
			said = said[:presupposed]
		}
		found = append(found, said...)
	}
	return found
}

func startsSubject(body string, at int) bool {
	length := 2
	switch c := body[at] | ' '; {
	case c != 'i' && c != 'm' && c != 'w' || at > 0 && isLetter(body[at-1]) || at+2 >= len(body):
		return false
	case c == 'i':
		length = 1
	case c == 'm' && body[at+1] != 'y' || c == 'w' && body[at+1] != 'e':
		return false
	}
	return !isLetter(body[at+length])
}

// readClause reads from a subject on. The first few statements may be presupposed, not asserted.
func readClause(t tokens) (said []statement, presupposed int) {
	switch {
	case t.is(0, "i"):
		return readPredicate(t[1:]), 0
	case t.is(0, "we"):
		// "We" is as often a team or a shop, but only a family moves house or has a pet.
		return slices.DeleteFunc(readPredicate(t[1:]), func(s statement) bool { return s.property != "lives_in" && s.property != propPet }), 0
	}

	t = t.from(1)
	if kinAdjuncts[t.word(0)] {
		t = t[1:]
	}
	relation := relationOf(t.word(0))
	if relation == "" {
		return readAttribute(t), 0
	}

	t = t[1:]
	for _, intro := range []string{"'s name is", "is called", "is named"} {
		if rest, ok := t.cut(intro); ok {
			return about(relation, false, rest.properName()...), 0
		}
	}
	if name, rest := t.apposition(); name != "" {
		said, presupposed, t = about(relation, false, name), 1, rest
		if relation == propPet {
			return said, presupposed
		}
	} else if !oneOfAKind[relation] {
		return nil, 0 // "My friend" may be anyone.
	}

	more := readPredicate(t)
	if t.is(0, "'s") {
		more = readAttribute(t[1:])
	}
	for _, s := range ofRelative(relation, more) {
		if presupposed > 0 {
			s.relative, s.subject = "", said[0].value.(string)
		}
		said = append(said, s)
	}
	return said, presupposed
}

// readAttribute reads what follows "my" or "my sister's".
func readAttribute(t tokens) []statement {
	if rest, ok := t.cut("birthday is"); ok {
		return rest.birthDate(false)
	}
	if rest, ok := t.cut("name is"); ok {
		return about(propAlias, false, rest.properName()...)
	}
	if rest, ok := t.cut("hometown is"); ok {
		return about("hometown", false, rest.properName()...)
	}

	if t.is(0, "favorite") || t.is(0, "favourite") || t.is(0, "fave") {
		if topic := t.word(1); t.is(2, "is") && !vague[topic] && !functionWords[topic] {
			value := t[3:].properName()
			if value == nil {
				value = t[3:].nouns()
			}
			return about("favorite_"+strings.Replace(topic, "colour", "color", 1), false, value...)
		}
	}
	return nil
}

// readPredicate reads what follows a subject.
func readPredicate(t tokens) []statement {
	for adverbs[t.word(0)] {
		t = t[1:]
	}
	first := t.word(0)
	if base := firstPerson[first]; base != "" {
		first = base
	}

	if rest, ok := t.cut("was born"); ok {
		if found := rest.birthDate(true); found != nil {
			return found
		}
	}
	if age, ok := t.number(1); ok && first == "am" && t.is(2, "years") && t.is(3, "old") {
		return []statement{{property: "age", value: float64(age)}}
	}
	if first == "have" || first == "got" || first == "adopted" {
		if found := t[1:].namedCompanion(); found != nil {
			return found
		}
	}

	for _, v := range verbs[first] {
		if rest, ok := t[1:].cut(v.rest); ok {
			if found := about(v.property, v.ended, v.object(rest)...); found != nil {
				return found
			}
		}
	}
	return nil
}

// namedCompanion reads "a dog named Max" or "a daughter called Ana".
func (t tokens) namedCompanion() []statement {
	if !t.is(0, "a") && !t.is(0, "an") {
		return nil
	}
	for i := 1; i <= 2; i++ {
		if relation := relationOf(t.word(i)); relation != "" && (t.is(i+1, "named") || t.is(i+1, "called")) {
			return about(relation, false, t[i+2:].properName()...)
		}
	}
	return nil
}

func relationOf(word string) string {
	switch {
	case pets[word]:
		return propPet
	case word == "partner":
		return "" // In speech it is as often a partner at work.
	}
	return relations[word]
}
