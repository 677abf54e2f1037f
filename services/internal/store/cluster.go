package store

import (
	"regexp"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// quorum makes every replica that answers show all that was acknowledged. Otherwise, after a
// failover, a worker could read a checkpoint without the rows that it covers.
var quorum = clickhouse.Settings{
	"insert_quorum": "auto", "insert_quorum_parallel": 0, "select_sequential_consistency": 1,
	// A block that is written again after a delete must not be taken for a retry.
	"insert_deduplicate": 0,
}

var (
	createDatabase = regexp.MustCompile(`^CREATE DATABASE IF NOT EXISTS (\w+)$`)
	// literal escapes a cluster's name, which cannot be an expression as other text is.
	literal = strings.NewReplacer(`\`, `\\`, `'`, `\'`)
)

// replicated rewrites a statement of the schema for a cluster of one shard. Its databases copy
// every later statement to each replica, and give the tables their paths in Keeper.
func replicated(statement, cluster string) string {
	if cluster == "" {
		return statement
	}
	if match := createDatabase.FindStringSubmatch(statement); match != nil {
		return statement + " ON CLUSTER '" + literal.Replace(cluster) + "' ENGINE = Replicated('/clickhouse/databases/" + match[1] + "', '{shard}', '{replica}')"
	}
	return strings.ReplaceAll(statement, "ENGINE = ReplacingMergeTree", "ENGINE = ReplicatedReplacingMergeTree")
}
