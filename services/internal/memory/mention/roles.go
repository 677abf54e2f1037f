package mention

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/graph"
)

// maxRelationRunes is the longest Chinese word for a relation.
const maxRelationRunes = 3

// byRole finds the subject as "my sister" in its owner's words, or as "Jun's sister" in anyone's.
// Unless the text is signed, its author is only a guess.
func (s *Subject) byRole(f field, author string, signed bool) Match {
	var best Match
	words := wordsOf(f.value)
	for at, w := range words {
		owner := w.key
		if w.key == "my" || w.key == "我" {
			owner = author
		} else if !w.possessive {
			continue
		}
		relation, end := relationAt(words, at+1)
		for _, role := range s.roles {
			if role.Relation != relation || !s.isOwner(owner, role) {
				continue
			}
			m := sure("its " + labelOf(f.key) + " says " + quote(spell(words[at:end])))
			// A name that follows is matched by itself, if it is theirs.
			named := end < len(words) && words[end].follows() && words[end].capitalised() && !isOrdinary(words[end])
			switch {
			case named && !role.Unique:
				continue
			case named || !role.Unique:
				m = m.atMostDoubtful("there may be another")
			case !signed && !w.possessive:
				m = m.atMostDoubtful("it does not say who wrote that")
			}
			best = best.Or(m)
		}
	}
	return best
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

// relationAt reads a word for a relation, and returns where it ends.
func relationAt(words []word, at int) (relation string, end int) {
	if at < len(words) && beforeRelations[words[at].key] {
		at++
	}
	if at >= len(words) {
		return "", at
	}
	if !words[at].unspaced {
		compound := at+1 < len(words) && words[at+1].gap == "-" // A sister-in-law is no sister.
		if compound || !words[at].follows() {
			return "", at
		}
		return graph.RelationOf(words[at].key), at + 1
	}
	if words[at].gap != "" {
		return "", at
	}
	for end = min(at+maxRelationRunes, len(words)); end > at; end-- {
		relation = graph.RelationOf(spell(words[at:end]))
		if relation != "" {
			break
		}
	}
	return relation, end
}
