package question

import (
	"strings"
	"sync"
)

// lexicon gives the token of each phrase.
//
// A line of its source is a part, a value, a colon, and phrases separated by commas. In a phrase, | separates the
// choices for one word, _ is the choice of none, and walk/s/ed stands for walk, walks and walked.
var lexicon = sync.OnceValue(func() map[string]token {
	phrases := map[string]token{}
	for line := range strings.Lines(english + chinese) {
		head, list, ok := strings.Cut(line, ":")
		if !ok {
			continue
		}
		name, value, _ := strings.Cut(strings.TrimSpace(head), " ")
		for pattern := range strings.SplitSeq(list, ",") {
			for _, words := range expand(strings.Fields(pattern)) {
				phrases[phraseOf(words)] = token{part: part(name), value: value}
			}
		}
	}
	relationWords(phrases)
	return phrases
})

func expand(pattern []string) (phrases []string) {
	if len(pattern) == 0 {
		return []string{""}
	}
	for choice := range strings.SplitSeq(pattern[0], "|") {
		forms := strings.Split(choice, "/")
		for i, suffix := range forms {
			word := forms[0]
			if i > 0 {
				word += suffix
			}
			for _, tail := range expand(pattern[1:]) {
				phrases = append(phrases, strings.TrimPrefix(word+" "+tail, "_ "))
			}
		}
	}
	return phrases
}
