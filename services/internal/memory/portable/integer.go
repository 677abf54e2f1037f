package portable

// FloorDiv divides by a positive number and rounds down, where Go's / rounds towards zero. It numbers
// the blocks, hours and days of times before 1970 correctly.
func FloorDiv[T ~int | ~int64](a int64, by T) int64 {
	q := a / int64(by)
	if a%int64(by) < 0 {
		q--
	}
	return q
}
