package graph

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// node is a card, or the key of a name, handle, phone or email. Joined nodes are one entity.
type node struct {
	parent *node

	// These are kept up to date at a root only.
	size   int
	member string  // The household handle, of which an entity has at most one.
	apart  []*node // What it must never be joined to.
	id     string
}

func (n *node) root() *node {
	for n.parent != nil {
		n = n.parent
	}
	return n
}

// join makes two entities one, unless they are known to differ.
func join(a, b *node) {
	a, b = a.root(), b.root()
	if a.size < b.size {
		a, b = b, a
	}
	if a == b || a.member != "" && b.member != "" || slices.ContainsFunc(b.apart, func(n *node) bool { return n.root() == a }) {
		return
	}
	b.parent = a
	a.size += b.size + 1
	a.member += b.member
	a.apart = append(a.apart, b.apart...)
}

// card is the keys by which one contact is known, or that one stated fact gives an entity.
type card struct {
	node
	handle, name string
	addresses    []string // Phones and emails.
	aliases      []string
}

// directory says which entity each name refers to.
type directory struct {
	phones phoneBook
	keys   map[string]*node
	cards  map[event.Ref]*card
}

// newDirectory merges names. Claims are in time order, which makes the outcome repeatable.
func newDirectory(claims []Claim, members map[string]bool) *directory {
	d := &directory{phones: phoneBook{}, keys: map[string]*node{}, cards: map[event.Ref]*card{}}
	for member := range members {
		d.keys[member] = &node{member: member, id: member}
	}
	for _, c := range claims {
		if contact := contactOf(c); contact != nil {
			for _, phone := range contact.Phones {
				d.phones.learn(phone)
			}
		}
	}

	var cards []*card
	for _, c := range claims {
		if contact := contactOf(c); contact != nil {
			cards = append(cards, d.newCard(c, contact))
		}
	}
	d.joinCards(cards, d.applyVerdicts(claims))
	d.chooseIDs(claims)
	return d
}

// contactOf returns a claim's card, or the card that a stated phone, email or alias amounts to.
func contactOf(c Claim) *event.ContactCard {
	s := c.statement
	if s == nil || s.kind != kindStated {
		return c.card
	}
	value, ok := s.value.(string)
	switch {
	case ok && s.property == propPhone:
		return &event.ContactCard{Person: s.subject, Phones: []string{value}}
	case ok && s.property == propEmail:
		return &event.ContactCard{Person: s.subject, Emails: []string{value}}
	case ok && (s.property == propAlias || s.property == propName):
		return &event.ContactCard{Person: s.subject, Aliases: []string{value}}
	}
	return nil
}

func (d *directory) newCard(c Claim, contact *event.ContactCard) *card {
	k := &card{handle: d.phones.key(contact.Person), name: d.phones.key(contact.Name)}
	if relations[k.name] != "" && c.person != "" {
		// Two people's "Mom" are two people.
		k.aliases, k.name = []string{k.name}, roleKey(c.person, k.name)
	}
	for _, phone := range contact.Phones {
		if phoneDigits(phone) != "" {
			k.addresses = append(k.addresses, d.phones.key(phone))
		}
	}
	for _, email := range contact.Emails {
		k.addresses = append(k.addresses, keyOf(email))
	}
	for _, alias := range contact.Aliases {
		k.aliases = append(k.aliases, d.phones.key(alias))
	}
	d.cards[c.ref] = k
	return k
}

func (d *directory) node(key string) *node {
	if d.keys[key] == nil {
		d.keys[key] = &node{}
	}
	return d.keys[key]
}

// applyVerdicts follows the latest same_as or distinct_from of each pair of names, and returns the
// keys that are to be kept apart.
func (d *directory) applyVerdicts(claims []Claim) map[string]bool {
	var pairs [][2]string
	same := map[[2]string]bool{}
	for _, c := range claims {
		s := c.statement
		if s == nil || s.property != propSameAs && s.property != propDistinct {
			continue
		}
		if value, ok := s.value.(string); ok && keyOf(value) != "" {
			a, b := d.phones.key(s.subject), d.phones.key(value)
			pair := [2]string{min(a, b), max(a, b)}
			pairs = append(pairs, pair)
			same[pair] = s.property == propSameAs
		}
	}

	split := map[string]bool{}
	for _, pair := range pairs {
		if a, b := d.node(pair[0]), d.node(pair[1]); !same[pair] {
			a.apart = append(a.apart, b)
			b.apart = append(b.apart, a)
			split[pair[0]], split[pair[1]] = true, true
		}
	}
	for _, pair := range pairs {
		if same[pair] {
			join(d.node(pair[0]), d.node(pair[1]))
		}
	}
	return split
}

// joinCards ties cards to their keys, the surest ties first, so that a split cuts the weakest.
func (d *directory) joinCards(cards []*card, split map[string]bool) {
	tie := func(keysOf func(*card) []string, only map[string]bool) {
		for _, k := range cards {
			for _, key := range keysOf(k) {
				if key != "" && (only == nil || only[key]) {
					join(&k.node, d.node(key))
				}
			}
		}
	}
	names := func(k *card) []string { return []string{k.name} }
	addresses := func(k *card) []string { return k.addresses }
	aliases := func(k *card) []string { return k.aliases }

	tie(func(k *card) []string { return []string{k.handle} }, nil)
	tie(names, split)
	tie(addresses, split)
	tie(names, nil)
	tie(addresses, nil)

	// An alias that two entities answer to ("Boss") refers to neither.
	owners, unique := map[string]*node{}, map[string]bool{}
	for _, k := range cards {
		for _, alias := range k.aliases {
			if owners[alias] == nil {
				owners[alias], unique[alias] = k.root(), true
			} else if owners[alias] != k.root() {
				unique[alias] = false
			}
		}
	}
	tie(aliases, unique)
}

// chooseIDs gives each entity one of its own keys: its household handle, or else the first handle
// that a fact was stated of, the name on its first card, or any.
func (d *directory) chooseIDs(claims []Claim) {
	offer := func(key string) {
		if n := d.keys[key]; n != nil && n.root().id == "" {
			n.root().id = key
		}
	}
	for key, n := range d.keys {
		if n.root().member == key {
			n.root().id = key
		}
	}
	for _, c := range claims {
		if s := c.statement; s != nil && s.kind == kindStated && isHandle(s.subject) {
			offer(s.subject)
		}
	}
	for _, c := range claims {
		if k := d.cards[c.ref]; k != nil {
			offer(k.handle)
			offer(k.name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(d.keys)) {
		offer(key)
	}
	for _, c := range claims {
		if k := d.cards[c.ref]; k != nil && k.root().id == "" {
			k.root().id = model.NewID(person, c.ref.Source, c.ref.ID)
		}
	}
}

// idOf returns the id of the entity that a name, handle, phone or email refers to.
func (d *directory) idOf(name string) string {
	key := d.phones.key(name)
	if n := d.keys[key]; n != nil {
		return n.root().id
	}
	if isHandle(name) {
		return name
	}
	return key
}
