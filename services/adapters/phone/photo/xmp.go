package photo

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
)

// properties are the XMP properties that are used. RDF allows each as an attribute or an element.
var properties = []string{
	"description", "title", "subject", "PersonInImage", "Location", "Sublocation", "City", "GPSLatitude", "GPSLongitude",
	"DateTimeOriginal", "DateCreated", "CreateDate", "MetadataDate", "ModifyDate",
}

// xmpReader reads the packet itself, because the library does not look inside face regions.
func (m metadata) xmpReader(out *adapters.Emitter) func(io.Reader) error {
	report := func(_ int, err error) { out.Damaged(0, fmt.Errorf("XMP: %w", err)) }
	return func(r io.Reader) error {
		if err := scan.XML(bufio.NewReader(r), report, m.element); err != nil {
			report(0, err)
		}
		_, err := io.Copy(io.Discard, r)
		return err
	}
}

func (m metadata) element(e *scan.Element) bool {
	field := func(name string) string { return cmp.Or(e.Attr(name), e.Child(name).Text()) }

	// Regions as the Metadata Working Group writes them, and as Microsoft does.
	if e.Above("RegionList") != nil && cmp.Or(field("Type"), "Face") == "Face" {
		m.add("xmp:face", field("Name"))
	}
	m.add("xmp:face", field("PersonDisplayName"))

	if e.Name == "Description" && e.Parent != nil && e.Parent.Name == "RDF" {
		for _, name := range properties {
			m.add("xmp:"+name, field(name))
			if list := e.Child(name); list != nil && len(list.Children) > 0 {
				for _, li := range list.Children[0].All("li") {
					m.add("xmp:"+name, li.Text())
				}
			}
		}
	}
	return false
}
