package chdb

import (
	"slices"
	"strconv"
	"strings"
)

const (
	maxAnalystQueries      = 2 // More wait their turn, so that analysts cannot starve the services.
	maxAnalystRequestBytes = 1 << 20
)

// ceilings bound an analyst's query. A client may lower one, and may not raise or lift it.
var ceilings = map[string]int64{
	"max_execution_time": 60,
	"max_memory_usage":   2 << 30,
	"max_result_bytes":   256 << 20,
	"max_result_rows":    10_000_000,
	"max_threads":        4,
}

// harmless settings shape a result and nothing else. There are well over a thousand others,
// some of which name files and URLs, so anything not listed is refused.
var (
	harmless = []string{
		"aggregate_functions_null_for_empty", "cast_keep_nullable", "cast_string_to_dynamic_use_inference",
		"count_distinct_implementation", "enable_positional_arguments", "extremes", "final", "group_by_use_nulls",
		"join_algorithm", "join_default_strictness", "join_use_nulls", "limit", "low_cardinality_allow_in_native_format",
		"max_block_size", "max_bytes_to_read", "max_rows_to_read", "offset", "prefer_column_name_to_alias", "priority",
		"read_overflow_mode", "result_overflow_mode", "session_timezone", "timeout_overflow_mode", "transform_null_in",
		"union_default_mode", "use_client_time_zone",
	}
	harmlessPrefixes = []string{
		"date_time_", "format_csv_", "format_tsv_", "output_format_arrow_", "output_format_binary_", "output_format_csv_",
		"output_format_decimal_", "output_format_json_", "output_format_markdown_", "output_format_native_",
		"output_format_parquet_", "output_format_pretty_", "output_format_tsv_", "output_format_write_statistics",
	}
)

// ignored settings come from drivers with every request. They concern inserts and replicas, which an analyst
// does not have here, or would lift the rule that analysts only read.
var ignored = []string{"async_insert", "wait_for_async_insert", "select_sequential_consistency", "readonly"}

func analystSettings() []string {
	// Level 2 forbids writes and lets the harmless settings be set. With spilling off, a query writes no file.
	settings := []string{"--readonly=2", "--allow_ddl=0", "--max_bytes_ratio_before_external_group_by=0", "--max_bytes_ratio_before_external_sort=0"}
	// The engine would colour tables whenever the server itself runs in a terminal, whoever asks.
	settings = append(settings, "--output_format_pretty_color=0")
	for name, ceiling := range ceilings {
		settings = append(settings, "--"+name+"="+strconv.FormatInt(ceiling, 10))
	}
	return settings
}

// admitSettings checks the settings in a URL. Clients send limits of their own accord,
// so one that asks for more than it may have is dropped, which leaves ours in force.
func admitSettings(settings map[string]string) error {
	for _, name := range ignored {
		delete(settings, name)
	}
	for name, value := range settings {
		err := admitSetting(name, value)
		if _, limit := ceilings[name]; limit && err != nil {
			delete(settings, name)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func admitSetting(name, value string) error {
	if ceiling, ok := ceilings[name]; ok {
		// Zero means no limit, and a fraction may be rounded down to it.
		if n, err := strconv.ParseFloat(value, 64); err == nil && n >= 1 && n <= float64(ceiling) {
			return nil
		}
		return readOnly.errorf("Setting %s must be between 1 and %d", name, ceiling)
	}

	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if slices.Contains(harmless, name) || slices.ContainsFunc(harmlessPrefixes, hasPrefix) {
		return nil
	}
	return readOnly.errorf("Cannot modify the setting %s in readonly mode", name)
}
