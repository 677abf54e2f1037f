package fusion

import "testing"

func TestOnlyPortableThingsAreLuggage(t *testing.T) {
	for _, label := range []string{"bag", "School_Bag", "car keys", "cell phone", "glasses", "lunch box", "书包", "雨伞"} {
		if !IsLuggage(label) {
			t.Errorf("%q is not luggage", label)
		}
	}
	fixtures := []string{"", "bicycle rack", "shoe cabinet", "fire extinguisher", "umbrella stand", "key-box", "trash bag", "书架", "包裹"}
	for _, label := range fixtures {
		if IsLuggage(label) {
			t.Errorf("%q is luggage", label)
		}
	}
}
