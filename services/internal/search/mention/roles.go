package mention

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// maxRelationRunes is the longest Chinese word for a relation.
const maxRelationRunes = 3

// byRole finds the subject as "my sister" in its owner's words, or as "Jun's sister" in anyone's.
// Unless the text is signed, its author is only a guess.
func (s *Subject) byRole(f field, author string, signed bool) Match {
	var best Match
	words := wordsOf(f.value)
	for at := range words {
		for _, p := range phrasesAt(words, at, author) {
			for _, role := range s.roles {
				if role.Relation == p.relation && slices.ContainsFunc(p.owners, func(owner string) bool { return s.isOwner(owner, role) }) {
					best = best.Or(p.grade(role, f, words, signed))
				}
			}
		}
	}
	return best
}

// phrase is words, from..to, that may speak of somebody's relative.
type phrase struct {
	// owners are the ways to read whose relative it is.
	owners   []string
	relation string
	from, to int
	// own says that the owner is the text's author, and loose that the words may not mean that at all.
	own, loose bool
}

func phrasesAt(words []word, at int, author string) []phrase {
	w := words[at]
	p := phrase{owners: []string{author}, from: at, own: true}
	switch {
	case w.key == "my" || w.key == "我":
	case w.possessive:
		p.owners, p.own = []string{w.key}, false
	case w.key == "的" && at > 0:
		// Chinese has no spaces, so the owner's name may be any of the last few characters.
		p.owners, p.own, p.from = nil, false, max(at-maxRelationRunes, 0)
		for from := p.from; from < at; from++ {
			p.owners = append(p.owners, text.Fold(spell(words[from:at])))
		}
	default:
		// "Dad called" is usually the author's.
		p.relation, p.to = relationAt(words, at)
		p.loose = true
		possessed := at > 0 && (words[at-1].possessive || beforeNouns[words[at-1].key] || beforeChineseRelations[words[at-1].key])
		if possessed || p.relation != "mother" && p.relation != "father" {
			return nil
		}
		return []phrase{p}
	}

	next := at + 1
	if next < len(words) && beforeRelations[words[next].key] {
		next++
	}
	// As in "my lovely sister".
	further := p
	further.loose = true
	p.relation, p.to = attachedRelationAt(words, next)
	if p.relation == "" && !w.unspaced && next < len(words) && !words[next].possessive {
		further.relation, further.to = attachedRelationAt(words, next+1)
	}
	return []phrase{p, further}
}

func (p phrase) grade(role graph.Role, f field, words []word, signed bool) Match {
	m := sure("its " + labelOf(f.key) + " says " + quote(spell(words[p.from:p.to])))
	// A name that follows is matched by itself, if it is theirs.
	named := p.to < len(words) && words[p.to].follows() && words[p.to].capitalised() && !isOrdinary(words[p.to])
	switch {
	case named && !role.Unique:
		return Match{}
	case named || p.loose || !role.Unique:
		return m.AtMostDoubtful("that may be someone else")
	case p.own && !signed:
		return m.AtMostDoubtful("it does not say who wrote that")
	}
	return m
}

func (s *Subject) isOwner(named string, role graph.Role) bool {
	if named == "" {
		return false
	}
	own := wordsOf(role.Owner.Name)
	return len(own) > 0 && own[0].key == named || slices.ContainsFunc(s.viewers, func(viewer string) bool {
		e := s.graphs[viewer].Resolve(named)
		return e != nil && e.ID == role.Owner.ID
	})
}

// attachedRelationAt is relationAt for a word in the same phrase as the one before.
func attachedRelationAt(words []word, at int) (relation string, end int) {
	if at >= len(words) || !words[at].follows() && words[at].gap != "" {
		return "", at
	}
	return relationAt(words, at)
}

// relationAt reads a word for a relation, and returns where it ends.
func relationAt(words []word, at int) (relation string, end int) {
	if !words[at].unspaced {
		inLaw := at+2 < len(words) && words[at+1].key == "in" && words[at+2].key == "law"
		if inLaw {
			return "", at
		}
		return graph.RelationOf(words[at].key), at + 1
	}
	for end = min(at+maxRelationRunes, len(words)); end > at; end-- {
		relation = graph.RelationOf(spell(words[at:end]))
		if relation != "" {
			break
		}
	}
	return relation, end
}
