package scan

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

func TestNumbers(t *testing.T) {
	for _, c := range []struct {
		mark       Decimal
		text, want string
	}{
		{AnyDecimal, "1.234", "1.234"}, {AnyDecimal, "12,5", "12.5"}, {AnyDecimal, "0,321", "0.321"},
		{AnyDecimal, "1,234.567", "1234.567"}, {AnyDecimal, "1.234,567", "1234.567"}, {AnyDecimal, "1.234.567", "1.234567e+06"},
		{AnyDecimal, "1\u202f234,5", "1234.5"}, {AnyDecimal, "1 234,567", "1234.567"}, {AnyDecimal, "1’234.5", "1234.5"},
		{AnyDecimal, " −４.５ ", "-4.5"}, {AnyDecimal, "(3.5)", "-3.5"}, {AnyDecimal, "3.5-", "-3.5"}, {AnyDecimal, "1,5E-03", "0.0015"},
		{DecimalComma, "1,234", "1.234"}, {DecimalComma, "1.234", "1234"}, {DecimalPoint, "1,234", "1234"},
		{AnyDecimal, "1,234", "thousands comma"}, {AnyDecimal, "1,2,3", "not a number"}, {AnyDecimal, "0x1p2", "not a number"},
		{AnyDecimal, "1_0", "not a number"}, {AnyDecimal, "1e999", "not a number"}, {AnyDecimal, "about 3", "not a number"},
		{AnyDecimal, "-", "no value"}, {AnyDecimal, "NaN", "no value"}, {AnyDecimal, "-∞", "no value"},
	} {
		v, err := c.mark.Parse(c.text)
		if err == nil && fmt.Sprint(v) != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q with mark %q: %v, %v; want %s", c.text, c.mark, v, err, c.want)
		}
	}
}

func TestTimes(t *testing.T) {
	for want, texts := range map[string][]string{
		"2021-10-28T13:55:00+09:00": {
			"2021-10-28 13:55", "28.10.21, 13:55", "10/28/2021 1:55\u202fPM", "28-oct.-2021 13:55:00.000", "28. Okt. 2021 13:55",
			"28-окт.-2021 13:55:00", "28-paź-2021 13:55", "28-10月-2021 13:55", "2021年10月28日 下午1:55", "2021:10:28 13:55:00",
			"٢٨/١٠/٢٠٢١ ١:٥٥ م", "October 28th, 2021 at 1:55 p.m.", "mar. 28 oct. 2021 13:55", "28/10/2564 13:55", "28/10/2021 1:55 da tarde",
		},
		"2021-10-28T13:55:00+02:00":    {"Thu Oct 28 13:55:00 GMT+02:00 2021", "Thu Oct 28 13:55:00 CEST 2021", "2021-10-28T13:55:00+0200", "2021-10-28 13:55:00+02"},
		"2021-10-28T13:55:00.25-03:30": {"2021-10-28 13:55:00,250 -0330"},
		"2021-10-28T00:10:00+09:00":    {"10/28/21 12:10 AM", "2021/10/28 晚上12:10"},
		"2021-07-01T00:00:00+09:00":    {"1 juil. 2021", "01.07.2021"},
		"2021-10-28T11:55:00.5Z":       {"1635422100.5", "1635422100500", "1635422100500000"},
		"error": {
			"", "01/02/2021 10:00", "31/31/2021", "2021-02-30T10:00:00Z", "2021-10-28 25:00", "44497.58", "13:55", "28-xyz-2021",
			"2026-07-10T09:00:xxZ", "2026-07-1xT09:00:00Z", "2026-07-x1T09:00:00Z", "2026-07-10T0x:00:00Z", "2026-07-10T09:00:00+", "2026-07-10T09:00:00Q", "2026-07-10T09:00:0",
		},
	} {
		for _, text := range texts {
			clock := In(time.FixedZone("", 9*3600), "")
			got := "error"
			if parsed, err := clock.Parse(text); err == nil {
				got = parsed.Format(time.RFC3339Nano)
			}
			if got != want {
				t.Errorf("%q is %s, want %s", text, got, want)
			}
		}
	}
}

func TestClockChanges(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	clock := In(zone, "")
	for _, c := range [][2]string{
		{"2025-03-09 02:30", "03:30-04"}, // Skipped.
		{"2025-11-02 01:50", "01:50-04"},
		{"2025-11-02 01:49", "01:49-04"}, // Only out of order.
		{"2025-11-02 01:10", "01:10-05"},
		{"2025-11-02 01:55", "01:55-05"},
	} {
		if got, err := clock.Parse(c[0]); err != nil || got.Format("15:04-07") != c[1] {
			t.Errorf("%s is %v, %v; want %s", c[0], got, err, c[1])
		}
	}
}

func TestDateOrderIsDecidedFromSamples(t *testing.T) {
	for dates, want := range map[string]Order{
		"01/02/24 13/02/24":          DMY,
		"01/02/24 01/13/24":          MDY,
		"11/03/24 12/03/24 01/04/24": DMY, // Month first, it would go backwards.
		"24/03/30 24/03/31 24/04/01": YMD,
		"01/02/24 02/02/24":          "",
	} {
		var clock Clock
		err := clock.Settle(strings.Fields(dates), true)
		if clock.Order != want || errors.Is(err, ErrAmbiguousDate) != (want == "") {
			t.Errorf("%s: %q, %v", dates, clock.Order, err)
		}
	}
}

// transcript collects what a reader visits and reports.
type transcript []string

func (tr *transcript) add(line int, what any) { *tr = append(*tr, fmt.Sprint(line, " ", what)) }

func (tr *transcript) damaged(line int, _ error) { tr.add(line, "damaged") }

func (tr *transcript) expect(t *testing.T, err error, want ...string) {
	t.Helper()
	if err != nil || !slices.Equal(*tr, want) {
		t.Errorf("got %q, %v; want %q", *tr, err, want)
	}
}

// trickle splits every token between reads.
func trickle(text string) *bufio.Reader {
	return bufio.NewReaderSize(iotest.OneByteReader(strings.NewReader(text)), 16)
}

func readTable(text string, tr *transcript) error {
	table, err := NewTable(trickle(text), []string{"a", "b"}, tr.damaged)
	if err != nil {
		return err
	}
	table.Decimal()
	return table.Rows(func(row Row) { tr.add(row.Line, row.Get("a")+"|"+row.Get("b")) })
}

func readJSON(text string, tr *transcript) error {
	return JSON(trickle(text), []string{"list"}, tr.damaged, func(path string, line int, v gjson.Result) { tr.add(line, path+"="+v.Raw) })
}

func readXML(text string, tr *transcript) error {
	return XML(trickle(text), tr.damaged, func(e *Element) bool {
		tr.add(e.Line, e.Name+"="+e.Attr("v")+e.Text())
		return false
	})
}

const (
	tableSample = "Title\nA;b\n\"x;\ny\"; \"say \"\"hi\"\"\"\n1;2;3\n\"open;2\n5 in;6\n;\nb;a\n7;8"
	jsonSample  = "// note\n{\"n\": 12, \"list\": [{\"a\":\"}\\\"\"},\n{\"a\":NaN},\n{\"a\":{\"b\":1}, {\"a\":2,},]}"
	xmlSample   = "<r><a v='1>&#x41;&bad'/><!-- <a/> -->\n<b>x<![CDATA[<&lt;]]>&lt;</b>\n<c><d></c>\n</e></r>"
)

func TestReadersLoseOnlyWhatIsDamaged(t *testing.T) {
	var table, json, xml transcript
	table.expect(t, readTable(tableSample, &table), "6 damaged", "3 x;\ny|say \"hi\"", "5 damaged", "7 5 in|6", "10 8|7")
	json.expect(t, readJSON(jsonSample, &json), "2 n=12", `2 list={"a":"}\""}`, "3 damaged", "4 damaged", `4 list={"a":2 }`)
	xml.expect(t, readXML(xmlSample, &xml), "1 a=1>A&bad", "2 b=x<&lt;<", "3 damaged", "3 c=", "4 damaged", "1 r=")
}

func TestALongLineIsReportedAndPassed(t *testing.T) {
	var tr transcript
	r := bufio.NewReader(strings.NewReader("a\n" + strings.Repeat("x", MaxRecordBytes+1) + "\nb"))
	tr.expect(t, Lines(r, tr.damaged, func(n int, line []byte) { tr.add(n, string(line)) }), "1 a", "2 damaged", "3 b")
}

func fuzzReader(f *testing.F, seed string, read func(string, *transcript) error) {
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		var tr transcript
		_ = read(text, &tr) // Any error will do.
		if len(tr) > len(text) {
			t.Errorf("%d records from %d bytes", len(tr), len(text))
		}
	})
}

func FuzzTable(f *testing.F) { fuzzReader(f, tableSample, readTable) }
func FuzzJSON(f *testing.F)  { fuzzReader(f, jsonSample, readJSON) }
func FuzzXML(f *testing.F)   { fuzzReader(f, xmlSample, readXML) }

func FuzzValues(f *testing.F) {
	f.Add("1.234,5")
	f.Add("Thu Oct 28 1:55:00.5 PM GMT+02:00 2021")
	f.Add("\xff\xfea\x00\r\x00")
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := AnyDecimal.Parse(text); err == nil && (math.IsNaN(v) || math.IsInf(v, 0)) {
			t.Errorf("%q is %v", text, v)
		}
		_, _ = new(Clock).Parse(text) // It must only not panic.

		file, err := Open("a", strings.NewReader(text), nil)
		if err != nil {
			t.Fatal(err)
		}
		if decoded, err := io.ReadAll(file.Reader()); err != nil || !utf8.Valid(decoded) || strings.Contains(string(decoded), "\r") {
			t.Errorf("%q decodes to %q, %v", text, decoded, err)
		}
	})
}
