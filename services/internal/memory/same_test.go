package memory_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// eachLeaf visits every plain value within a and b, which it gives one element to each list.
func eachLeaf(a, b reflect.Value, path string, visit func(path string, leaf reflect.Value)) {
	switch {
	case a.Type() == reflect.TypeFor[*model.Evidence]():
		a.Set(reflect.ValueOf(new(model.Evidence)))
		b.Set(reflect.ValueOf(new(model.Evidence)))
		visit(path, b.Elem().FieldByName("ID"))
	case a.Kind() == reflect.Slice:
		a.Set(reflect.MakeSlice(a.Type(), 1, 1))
		b.Set(reflect.MakeSlice(a.Type(), 1, 1))
		eachLeaf(a.Index(0), b.Index(0), path, visit)
	case a.Kind() == reflect.Struct && a.Type() != reflect.TypeFor[time.Time]():
		for i := range a.NumField() {
			eachLeaf(a.Field(i), b.Field(i), path+"."+a.Type().Field(i).Name, visit)
		}
	default:
		visit(path, b)
	}
}

func TestDiffNoticesEveryField(t *testing.T) {
	others := []any{"x", 1, true, time.Unix(1, 0), time.Time{}.In(time.FixedZone("", 3600))}
	for _, a := range []memory.Output{new(model.Scene), new(model.Episode), new(event.Day), new(event.Entity), new(event.Fact)} {
		of := reflect.TypeOf(a).Elem()
		b := reflect.New(of)
		differ := func() bool { return len(memory.Diff([]memory.Output{a}, []memory.Output{b.Interface()})) > 0 }
		eachLeaf(reflect.ValueOf(a).Elem(), b.Elem(), of.Name(), func(path string, leaf reflect.Value) {
			tried := false
			for _, other := range others {
				if value := reflect.ValueOf(other); value.CanConvert(leaf.Type()) {
					leaf.Set(value.Convert(leaf.Type()))
					tried = true
					if !differ() {
						t.Errorf("setting %s to %v goes unnoticed", path, other)
					}
				}
			}
			leaf.SetZero()
			if !tried || differ() {
				t.Errorf("%s was not tried, or differs from itself", path)
			}
		})
	}
}
