package memory

import (
	"iter"
	"maps"
	"slices"
)

// Overlay is where a person's view departs from the household's: their own form of an output, or nil where they
// lack one that the household has.
type Overlay map[Key]Output

// OverlayOf compares a person's outputs with the household's.
func OverlayOf(shared map[Key]Output, own []Output) Overlay {
	overlay := Overlay{}
	kept := 0
	for _, output := range own {
		key := KeyOf(output)
		if shared[key] != nil {
			kept++
		}
		if !Same(output, shared[key]) {
			overlay[key] = output
		}
	}
	if kept == len(shared) {
		return overlay
	}
	has := ByKey(own)
	for key := range shared {
		if has[key] == nil {
			overlay[key] = nil
		}
	}
	return overlay
}

// ByKey indexes some outputs of one view.
func ByKey(outputs []Output) map[Key]Output {
	index := make(map[Key]Output, len(outputs))
	for _, output := range outputs {
		index[KeyOf(output)] = output
	}
	return index
}

// Views is some outputs of all of a household's views. A person costs only what their private evidence changes.
type Views struct {
	Shared map[Key]Output
	// Own is by person. One who departs nowhere may be missing.
	Own map[string]Overlay
}

// NewViews makes views without outputs.
func NewViews() Views { return Views{map[Key]Output{}, map[string]Overlay{}} }

// ViewsOf takes each view's outputs in full, by viewer.
func ViewsOf(outputs map[string][]Output) Views {
	v := Views{ByKey(outputs[""]), map[string]Overlay{}}
	for viewer, own := range outputs {
		if viewer != "" {
			v.Own[viewer] = OverlayOf(v.Shared, own)
		}
	}
	return v
}

// Put sets a view's form of an output. In a person's it may be nil.
func (v Views) Put(viewer string, key Key, output Output) {
	if viewer == "" {
		v.Shared[key] = output
		return
	}
	if v.Own[viewer] == nil {
		v.Own[viewer] = Overlay{}
	}
	v.Own[viewer][key] = output
}

// Len counts the household's outputs, and what each person's overlay has.
func (v Views) Len() int {
	n := len(v.Shared)
	for _, own := range v.Own {
		n += len(own)
	}
	return n
}

// Get returns a view's form of an output, or nil, and whether that departs from the household's.
func (v Views) Get(viewer string, key Key) (output Output, departs bool) {
	if own, departs := v.Own[viewer][key]; departs {
		return own, true
	}
	return v.Shared[key], false
}

// Of yields one view's outputs, in no order.
func (v Views) Of(viewer string) iter.Seq[Output] {
	own := v.Own[viewer]
	return func(yield func(Output) bool) {
		for key, output := range v.Shared {
			if _, departs := own[key]; !departs && !yield(output) {
				return
			}
		}
		for _, output := range own {
			if output != nil && !yield(output) {
				return
			}
		}
	}
}

// Where narrows every view to the chosen outputs. A person whose own form is not chosen lacks that output.
func (v Views) Where(chosen func(Output) bool) Views {
	narrow := NewViews()
	for key, output := range v.Shared {
		if chosen(output) {
			narrow.Shared[key] = output
		}
	}
	for viewer, own := range v.Own {
		for key, output := range own {
			if output != nil && chosen(output) {
				narrow.Put(viewer, key, output)
			} else if narrow.Shared[key] != nil {
				narrow.Put(viewer, key, nil)
			}
		}
	}
	return narrow
}

// Add takes in another part of the same memory, as Where would cut it.
func (v Views) Add(part Views) {
	maps.Copy(v.Shared, part.Shared)
	for viewer, own := range part.Own {
		for key, output := range own {
			if output != nil || v.Own[viewer][key] == nil {
				v.Put(viewer, key, output)
			}
		}
	}
}

// people lists, sorted, those who have an overlay in either of two views.
func people(a, b Views) []string {
	all := slices.AppendSeq(slices.Collect(maps.Keys(a.Own)), maps.Keys(b.Own))
	slices.Sort(all)
	return slices.Compact(all)
}
