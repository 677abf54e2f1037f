package dates

import (
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/services/internal/memory/text"
)

func TestReadDates(t *testing.T) {
	at := time.Date(2025, 3, 12, 0, 30, 0, 0, time.FixedZone("", 8*3600)) // A Wednesday, but Tuesday in UTC.
	for question, want := range map[string]string{
		"what did I do today?":              "2025-03-12 00 2025-03-13 00",
		"yesterday afternoon":               "2025-03-11 12 2025-03-11 18",
		"how did I sleep last night":        "2025-03-11 18 2025-03-12 07",
		"last week":                         "2025-03-03 00 2025-03-10 00",
		"last weekend":                      "2025-03-08 00 2025-03-10 00",
		"last Wednesday":                    "2025-03-05 00 2025-03-06 00",
		"where was I on Friday":             "2025-03-07 00 2025-03-08 00",
		"what do I have on Friday":          "2025-03-14 00 2025-03-15 00",
		"three days ago":                    "2025-03-09 00 2025-03-10 00",
		"in the last 2 days":                "2025-03-10 00 2025-03-12 00",
		"on 8 May, 2023":                    "2023-05-08 00 2023-05-09 00",
		"on Dec. 3rd":                       "2024-12-03 00 2024-12-04 00",
		"2024-02-29":                        "2024-02-29 00 2024-03-01 00",
		"at the end of February":            "2025-02-21 00 2025-03-01 00",
		"in May":                            "2024-05-01 00 2024-06-01 00",
		"what will happen in May":           "2025-05-01 00 2025-06-01 00",
		"from March to May 2022":            "2022-03-01 00 2022-06-01 00",
		"between January 3 and February 2":  "2025-01-03 00 2025-02-03 00",
		"since January":                     "2025-01-01 00 2025-03-12 00",
		"on 17 January last year":           "2024-01-17 00 2024-01-18 00",
		"in May this year":                  "2025-05-01 00 2025-06-01 00",
		"last summer":                       "2024-06-01 00 2024-09-01 00",
		"in 2021":                           "2021-01-01 00 2022-01-01 00",
		"January 2 or January 9":            "2025-01-02 00 2025-01-03 00 2025-01-09 00 2025-01-10 00",
		"2024年12月25日":                       "2024-12-25 00 2024-12-26 00",
		"去年十一月底":                            "2024-11-21 00 2024-12-01 00",
		"1月到2月":                             "2025-01-01 00 2025-03-01 00",
		"昨晚":                                "2025-03-11 18 2025-03-12 07",
		"上周一共开了多少公里":                        "2025-03-03 00 2025-03-10 00",
		"上个礼拜一起吃饭":                          "2025-03-03 00 2025-03-10 00",
		"上周日均步数":                            "2025-03-03 00 2025-03-10 00",
		"上周一一共走了多少步":                        "2025-03-03 00 2025-03-04 00",
		"上周一起床":                             "2025-03-03 00 2025-03-04 00",
		"上周日":                               "2025-03-09 00 2025-03-10 00",
		"上个月":                               "2025-02-01 00 2025-03-01 00",
		"两天前":                               "2025-03-10 00 2025-03-11 00",
		"2024年下半年":                          "2024-07-01 00 2025-01-01 00",
		"may I ask what April and June ate": "",
		"2025-13-45, or 99月99日":             "",
	} {
		periods, _ := Read(text.Fold(question), at)
		var got []string
		for _, p := range periods {
			got = append(got, p.From.Format("2006-01-02 15"), p.To.Format("2006-01-02 15"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %v, want %s", question, got, want)
		}
	}
}
