package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/querylang"
)

// printResult prints the answer, any groups, the rows that it cites, and what it covered.
func printResult(cmd *cobra.Command, r *event.QueryResult) error {
	say(cmd, "%s\n", plain(r.Text))
	if err := printCells(cmd, []string{strings.ToUpper(r.Query.GroupBy), "VALUE", "ROWS"}, groupCells(r)); err != nil {
		return err
	}
	if err := printCells(cmd, []string{"START", "FOR", "PEOPLE", "VALUE", "SUMMARY", "CITES"}, rowCells(r)); err != nil {
		return err
	}
	for _, remark := range querylang.Remarks(r) {
		say(cmd, "%s", plain(remark))
	}
	return nil
}

// printCells prints a table and a blank line. It leaves out the columns that have only dashes.
func printCells(cmd *cobra.Command, heading []string, rows [][]any) error {
	if len(rows) == 0 {
		return nil
	}
	for column := len(heading) - 1; column >= 0; column-- {
		if slices.ContainsFunc(rows, func(row []any) bool { return row[column] != "-" }) {
			continue
		}
		heading = slices.Delete(heading, column, column+1)
		for i := range rows {
			rows[i] = slices.Delete(rows[i], column, column+1)
		}
	}
	shown := newTable(cmd.OutOrStdout(), heading...)
	for _, row := range rows {
		shown.add(row...)
	}
	err := shown.flush()
	say(cmd, "")
	return err
}

func groupCells(r *event.QueryResult) (cells [][]any) {
	for _, g := range r.Groups {
		cells = append(cells, []any{g.Key, valueCell(g.Value, querylang.GroupUnit(r)), g.Count})
	}
	return cells
}

func rowCells(r *event.QueryResult) (cells [][]any) {
	for _, row := range r.Rows {
		lasted := "-"
		if row.End.After(row.Start) {
			lasted = length(row.End.Sub(row.Start))
		}
		cites := names(row.Cites[:min(len(row.Cites), 1)])
		if len(row.Cites) > 1 {
			cites += " …"
		}
		cells = append(cells, []any{minute(row.Start), lasted, names(row.People), valueCell(row.Value, querylang.RowUnit(r)), row.Summary, cites})
	}
	return cells
}

func valueCell(value any, unit string) string {
	const maxSeconds = float64(math.MaxInt64 / time.Second)
	number, numeric := value.(float64)
	switch {
	case value == nil:
		return "-"
	case !numeric:
		return fmt.Sprint(value)
	case unit == "s" && number >= 0 && number < maxSeconds:
		return length(time.Duration(number * float64(time.Second)))
	case unit == "m" && number >= 1000:
		return fmt.Sprintf("%.1f km", number/1000)
	}
	return querylang.Amount(math.Round(number*100)/100, unit)
}
