// Package photo reads when and where a JPEG was taken, its caption, and who is in it.
package photo

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bep/imagemeta"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
)

// Format maps a photo's EXIF, XMP and IPTC to photo.taken. The image stays where it is.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "jpeg" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool { return bytes.HasPrefix(f.Magic, []byte("\xff\xd8\xff")) }

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	file, err := scan.Whole(f.Raw())
	if err != nil {
		return err
	}

	m := metadata{}
	_, err = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(file), ImageFormat: imagemeta.JPEG, Sources: imagemeta.EXIF | imagemeta.IPTC | imagemeta.XMP,
		ShouldHandleTag: wanted,
		HandleTag:       m.addTag, HandleXMP: m.xmpReader(out),
	})
	if err != nil {
		out.Damaged(0, fmt.Errorf("metadata: %w", err))
	}

	lat, lon := m.coordinate("GPSLatitude"), m.coordinate("GPSLongitude")
	located := lat != nil && lon != nil && (*lat != 0 || *lon != 0)
	if located {
		out.Near(*lat, *lon)
	}
	t, ok := m.taken(out)
	if !ok {
		out.Skip("a photo that does not say when it was taken")
		return nil
	}
	whole, image := sha256.Sum256(file), sha256.Sum256(imageData(file))
	data := &event.PhotoTaken{
		Caption: m.caption(), Place: m.place(),
		Tags: m.all("xmp:subject", "Keywords"), People: m.all("xmp:PersonInImage", "xmp:face"),
		URI: uriOf(f), SHA256: hex.EncodeToString(whole[:]),
	}
	if located {
		data.Lat, data.Lon = lat, lon
	}

	// Adding a caption or a name rewrites the file but not the image, which is therefore the item.
	// Not every editor dates its edit, so among equal dates the fuller description wins.
	edited, _ := new(scan.Clock).Parse(m.first("xmp:MetadataDate", "xmp:ModifyDate", "ModifyDate"))
	detail := min(len(data.Caption)+len(data.Place)+len(data.Tags)+len(data.People), 999)
	out.Observe(adapters.Observation{
		Source: out.Source("phone", cmp.Or(m.first("Model"), "camera")), Time: t, Data: data,
		Identity: data.SHA256, Item: hex.EncodeToString(image[:]), Revision: max(edited.Unix(), 0)*1000 + int64(detail),
	})
	return nil
}

// uriOf says where the file can be opened again, whatever the working folder, or else only names it.
func uriOf(f *scan.File) string {
	if f.Path == "" {
		return (&url.URL{Path: f.Name}).String()
	}
	return (&url.URL{Scheme: "file", Path: f.Path}).String()
}

// imageData returns what follows the segments that hold metadata.
func imageData(file []byte) []byte {
	const startOfScan = 0xda
	rest := file[min(2, len(file)):]
	for len(rest) >= 4 && rest[0] == 0xff && rest[1] != startOfScan {
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if end >= len(rest) {
			return file
		}
		rest = rest[end:]
	}
	return rest
}

// metadata holds the values of EXIF and IPTC tags by name, and of XMP properties by "xmp:" and name.
type metadata map[string][]string

func (m metadata) add(name, value string) {
	value = strings.Trim(value, " \x00\n")
	if value != "" {
		m[name] = append(m[name], value)
	}
}

// wanted leaves out the thumbnail's tags, and those of the interoperability directory, which
// have the same numbers as the GPS tags and so come under their names.
func wanted(tag imagemeta.TagInfo) bool {
	return !strings.HasPrefix(tag.Namespace, "IFD1") && !strings.Contains(tag.Namespace, "Interop")
}

func (m metadata) addTag(tag imagemeta.TagInfo) error {
	values, ok := tag.Value.([]string)
	if !ok {
		values = []string{fmt.Sprint(tag.Value)}
	}
	for _, value := range values {
		m.add(tag.Tag, value)
	}
	return nil
}

func (m metadata) first(names ...string) string {
	if all := m.all(names...); len(all) > 0 {
		return all[0]
	}
	return ""
}

func (m metadata) all(names ...string) (values []string) {
	for _, name := range names {
		for _, value := range m[name] {
			if !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}

// taken goes by the camera's own offset, else by the difference between its clock and the GPS's.
func (m metadata) taken(out *adapters.Emitter) (time.Time, bool) {
	text := m.first("DateTimeOriginal", "xmp:DateTimeOriginal", "xmp:DateCreated", "CreateDate", "xmp:CreateDate")
	if strings.Trim(text, "0: ") == "" {
		return time.Time{}, false
	}
	if text == m.first("DateTimeOriginal") {
		if offset := m.first("OffsetTimeOriginal", "OffsetTime"); strings.ContainsAny(offset, "+-") {
			return out.Time("DateTimeOriginal", text+offset), true
		}

		var utc scan.Clock
		wall, wallErr := utc.Parse(text)
		gps, gpsErr := utc.Parse(m.first("GPSDateStamp") + " " + m.first("GPSTimeStamp"))
		// A position is often some seconds old. One that is much older says nothing of the zone.
		ahead := wall.Sub(gps)
		offset := ahead.Round(30 * time.Minute)
		if wallErr == nil && gpsErr == nil && m.first("GPSTimeStamp") != "" && offset.Abs() <= event.MaxOffset && (ahead-offset).Abs() <= 2*time.Minute {
			return scan.Wall(wall, time.FixedZone("", int(offset.Seconds()))), true
		}
	}
	return out.Time("DateTimeOriginal", text), true
}

func (m metadata) caption() string {
	for _, text := range m.all("xmp:description", "Caption-Abstract", "ImageDescription", "xmp:title") {
		// Some cameras sign every picture in this field.
		key := scan.Key(text)
		if key != "" && key != "default" && key != "sonydsc" && !strings.HasSuffix(key, "digitalcamera") && key != scan.Key(m.first("Model")) {
			return text
		}
	}
	return ""
}

func (m metadata) place() string {
	parts := []string{m.first("xmp:Location", "xmp:Sublocation", "Sub-location"), m.first("xmp:City", "City")}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// coordinate reads EXIF's degrees and hemisphere, or XMP's "48,51.5N".
func (m metadata) coordinate(name string) *float64 {
	text := strings.ToUpper(m.first(name, "xmp:"+name))
	degrees, unit := 0.0, 1.0
	for part := range strings.SplitSeq(strings.TrimRight(text, "NSEW"), ",") {
		v, err := scan.DecimalPoint.Parse(part)
		if err != nil {
			return nil
		}
		degrees = degrees + v/unit
		unit = unit * 60
	}
	if strings.ContainsAny(text+m.first(name+"Ref"), "SW") {
		degrees = -math.Abs(degrees)
	}
	return new(math.Round(degrees*1e7) / 1e7)
}
