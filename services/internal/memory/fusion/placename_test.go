package fusion

import "testing"

func TestMeansPlace(t *testing.T) {
	for _, c := range []struct {
		said, named string
		want        bool
	}{
		{"School", "school", true},
		{"School gym", "School", true},
		{"Dental", "Smile Dental", true},
		{"Room 4, Smile Dental, 12 High Street", "Smile Dental", true},
		{"Clinic https://maps.example/?q=1", "Clinic", true},
		{"上海市第一人民医院门诊楼", "第一人民医院", true},
		{"12 School Lane, Haarlem", "School", false},
		{"Driving School Jansen", "School", false},
		{"Work from home", "Work", false},
		{"Town Hall, Leeds", "Leeds Station", false},
		{"", "School", false},
	} {
		if got := MeansPlace(c.said, c.named); got != c.want {
			t.Errorf("%q means %q: %t", c.said, c.named, got)
		}
	}
}
