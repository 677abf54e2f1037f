package rank

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/dates"
)

// maxPhotos bounds the list of photos. The count covers them all.
const maxPhotos = 100

// Photos is the answer from the photos' own records, before any similarity.
type Photos struct {
	// Count is how many photos meet every criterion.
	Count    int      `json:"count"`
	Criteria []string `json:"criteria"`
	// Items are the newest of them.
	Items []Photo `json:"items"`
	// More is how many are not among the items.
	More int `json:"more,omitempty"`
}

// Photo is a photo that was taken, or an image shared in a conversation.
type Photo struct {
	Event   event.Ref `json:"event"`
	Time    time.Time `json:"time"`
	Caption string    `json:"caption,omitempty"`
	// Name is what the conversation called it.
	Name   string   `json:"name,omitempty"`
	People []string `json:"people,omitempty"`
	Place  string   `json:"place,omitempty"`
	Tags   []string `json:"tags,omitempty"`
	URI    string   `json:"uri,omitempty"`
	event.Locality
}

var (
	photoCue = regexp.MustCompile(`\b(?:photo(?:graph)?|picture|pic|image|selfie|snapshot)s?\b|照片|相片|图片|合影|合照`)
	// photoTalk is how one asks for photos, as opposed to what is in them.
	photoTalk = regexp.MustCompile(`\b(?:many|count|number|list|show|find|see|get|give|take|taken|took|shared?|sent|please|called|named|tagged|total)\b|` +
		`一共|总共|多少|[几那这一哪]?张|哪些|所有|全部|列出|找一下|找到|给我看|看看|拍摄|拍过|[拍找的了有在和我]`)
	birthdayCue = regexp.MustCompile(`\b(?:(\d\d?)(?:st|nd|rd|th)|([a-z]+(?:st|nd|rd|th))) birthday\b|` + dates.HanNumber + `周?岁的?生日`)
)

// photos answers from structured records: every person, date and other word that the question
// gives must be in the photo's record.
func (s *search) photos(signal signal) {
	if !photoCue.MatchString(s.folded) {
		return
	}
	found := &Photos{Criteria: []string{}, Items: []Photo{}}
	s.result.Photos = found

	periods, rest := dates.Read(s.folded, s.At)
	if p, words, ok := s.birthday(); ok {
		periods, rest = []dates.Period{p}, strings.Replace(rest, words, " ", 1)
	}
	for _, p := range periods {
		found.Criteria = append(found.Criteria, "from "+p.From.Format(minuteLayout)+" until "+p.To.Format(minuteLayout))
	}
	var wanted [][][]string // Each criterion is met by all the terms of any of its alternatives.
	rest = photoTalk.ReplaceAllString(photoCue.ReplaceAllString(rest, " "), " ")
	asked := text.Terms(rest)
	for len(asked) > 0 && len(wanted) < maxTerms {
		label, alternatives, used := spelling(asked[0], rest), [][]string{asked[:1]}, 1
		for _, m := range s.named {
			if len(m.terms) >= used && slices.Equal(m.terms, asked[:min(len(asked), len(m.terms))]) {
				if len(m.terms) > used {
					alternatives = nil
				}
				label = m.entity.Name
				alternatives = append(alternatives, namesOf(m.entity)...)
				used = len(m.terms)
			}
		}
		found.Criteria = append(found.Criteria, label)
		wanted = append(wanted, alternatives)
		asked = asked[used:]
	}

	var matches []slot
	criteria := s.criteriaOf(wanted)
	for _, image := range s.images {
		i, e := image.slot, &s.entries[image.slot]
		inTime := len(periods) == 0 || slices.ContainsFunc(periods, func(p dates.Period) bool { return closeness(e.from, e.to, p) == 1 })
		if s.allowed[i] && inTime && s.meets(image, criteria) {
			matches = append(matches, i)
			signal[i] = 1
			s.apt[i] = true
			found.Count += imageCount(e)
		}
	}
	for _, i := range s.alive(matches) {
		found.Items = append(found.Items, s.photosOf(i)...)
		if len(found.Items) >= maxPhotos {
			found.Items = found.Items[:maxPhotos]
			break
		}
	}
	found.More = found.Count - len(found.Items)
	s.photoMatches = matches
}

// spelling is the word of a question that a term is the stem of: "italy" for "itali".
func spelling(term, question string) string {
	for word := range text.Words(question) {
		if word.Term == term {
			return word.Surface
		}
	}
	return term
}

// imaged is an event that has images, and whether it is a photo with coordinates.
type imaged struct {
	slot    slot
	located bool
}

func isLocated(e *model.Evidence) bool {
	photo, ok := e.Data.(*event.PhotoTaken)
	return ok && photo.Lat != nil && photo.Lon != nil
}

// cursor walks a term's postings. It must be asked about slots in ascending order.
type cursor struct {
	term string
	rest []posting
}

func (c *cursor) has(i slot) bool {
	for len(c.rest) > 0 && c.rest[0].slot < i {
		c.rest = c.rest[1:]
	}
	return len(c.rest) > 0 && c.rest[0].slot == i
}

// A criterion is met by all the terms of any of its alternatives.
type criterion [][]*cursor

func (x *Index) criteriaOf(wanted [][][]string) []criterion {
	criteria := make([]criterion, len(wanted))
	for n, alternatives := range wanted {
		for _, terms := range alternatives {
			cursors := make([]*cursor, len(terms))
			for i, term := range terms {
				cursors[i] = &cursor{term: term}
				if p := x.terms[term]; p != nil {
					cursors[i].rest = p.list
				}
			}
			criteria[n] = append(criteria[n], cursors)
		}
	}
	return criteria
}

func (s *search) meets(image imaged, criteria []criterion) bool {
	var beside []string // The name of the place that its coordinates lie in.
	if image.located && len(criteria) > 0 {
		e := s.entries[image.slot].evidence
		beside = text.Terms(s.placeOf(e.Data.(*event.PhotoTaken), e.Time))
	}
	lacks := func(c *cursor) bool { return !c.has(image.slot) && !slices.Contains(beside, c.term) }
	hasAll := func(terms []*cursor) bool { return !slices.ContainsFunc(terms, lacks) }
	return !slices.ContainsFunc(criteria, func(c criterion) bool { return !slices.ContainsFunc(c, hasAll) })
}

func (s *search) placeOf(photo *event.PhotoTaken, taken time.Time) string {
	if photo.Lat == nil || photo.Lon == nil {
		return ""
	}
	return s.places.NameAt(event.Place{Lat: *photo.Lat, Lon: *photo.Lon}, taken)
}

// partyReach is how many days from a birthday its party may be: the weekend before or after.
const partyReach = 3

// birthday resolves "7th birthday" from the birth date of whoever the question names last before
// it, or else of the asker.
func (s *search) birthday() (p dates.Period, words string, ok bool) {
	m := birthdayCue.FindStringSubmatch(s.folded)
	if m == nil || dates.Number(m[1]+m[2]+m[3]) == 0 {
		return p, "", false
	}
	whose := s.Asker
	for _, named := range s.named {
		if named.entity.Kind == "person" {
			whose = named.entity.ID
		}
	}
	for _, i := range s.alive(s.timelines[whose]) {
		if f := s.factAt(i); f.Property == "birth_date" && s.status(i) == "" {
			value := fmt.Sprint(f.Value)
			if born, err := time.Parse(time.DateOnly, value[:min(len(value), len(time.DateOnly))]); err == nil {
				return dates.Days(born.AddDate(dates.Number(m[1]+m[2]+m[3]), 0, -partyReach), 2*partyReach+1), m[0], true
			}
		}
	}
	return p, "", false
}

func imageCount(e *entry) int {
	switch e.Kind {
	case event.TypePhotoTaken:
		return 1
	case event.TypeDialogueTurn:
		if turn, ok := e.evidence.Data.(*event.DialogueTurn); ok {
			return len(turn.Images)
		}
	}
	return 0
}

func (s *search) photosOf(i slot) (photos []Photo) {
	e := s.entries[i].evidence
	switch d := e.Data.(type) {
	case *event.PhotoTaken:
		photos = append(photos, Photo{e.Ref, e.Time, cmp.Or(d.Caption, s.captionOf(e)), "", d.People, cmp.Or(d.Place, s.placeOf(d, e.Time)), d.Tags, d.URI, localityOf(e)})
	case *event.DialogueTurn:
		for _, image := range d.Images {
			photos = append(photos, Photo{Event: e.Ref, Time: e.Time, Caption: image.Caption, Name: image.Name, URI: image.URI})
		}
	}
	return photos
}
