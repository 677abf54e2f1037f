package autoexport

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
)

// entry is a metric or a workout. The app writes members in any order, so a metric's name may
// follow its points, and entries are gathered before they are mapped.
type entry struct {
	line   int
	fields map[string]gjson.Result
	lists  map[string][]point
}

type point struct {
	gjson.Result
	line int
}

var containers = []string{
	"data", "data.metrics", "data.metrics.#", "data.metrics.data",
	"data.workouts", "data.workouts.#", "data.workouts.route", "data.workouts.heartRateData",
}

func readEntries(out *adapters.Emitter, text []byte) (metrics, workouts []*entry, err error) {
	entries := map[string][]*entry{}
	foreign := false
	err = scan.JSON(bufio.NewReader(bytes.NewReader(text)), containers, out.Damaged, func(path string, line int, v gjson.Result) {
		out.At(line)
		rest, inData := strings.CutPrefix(path, "data.")
		kind, member, _ := strings.Cut(rest, ".")
		all := entries[kind]

		switch {
		case !inData:
			foreign = true
		case kind != "metrics" && kind != "workouts":
			for range v.ForEach {
				out.Skip("an entry of " + scan.Quote(kind) + ", which has no event type")
			}
		case member == "#":
			entries[kind] = append(all, &entry{line, map[string]gjson.Result{}, map[string][]point{}})
		case member == "" || len(all) == 0:
			out.Fail("%s: %s is not an object", kind, scan.Quote(v.Raw))
		case member == "data" || member == "route" || member == "heartRateData":
			lists := all[len(all)-1].lists
			lists[member] = append(lists[member], point{v, line})
		case !v.IsArray():
			all[len(all)-1].fields[member] = v
		}
	})

	if len(entries) == 0 && (foreign || !bytes.Contains(text, []byte(`"data"`))) {
		err = cmp.Or(err, errors.New(`not from Health Auto Export: there is no "data" object`))
	}
	return entries["metrics"], entries["workouts"], err
}
