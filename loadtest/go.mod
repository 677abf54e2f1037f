module github.com/weftlog/weft/loadtest

go 1.26.0

require (
	github.com/ClickHouse/clickhouse-go/v2 v2.51.0
	github.com/nats-io/nats-server/v2 v2.15.3
	github.com/nats-io/nats.go v1.56.0
	github.com/nats-io/nkeys v0.4.17
	github.com/prometheus/procfs v0.22.0
	github.com/tidwall/gjson v1.21.3
	golang.org/x/sync v0.25.0
)

// The workspace's graph reaches this version, which holds a second copy of gRPC's status package.
exclude google.golang.org/genproto v0.0.0-20230410155749-daa745c078e1
