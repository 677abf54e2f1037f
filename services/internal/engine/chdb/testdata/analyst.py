"""Reads the table that the Go test made, with ClickHouse's official Python client."""

import datetime
import sys

import clickhouse_connect
from clickhouse_connect.driver.exceptions import DatabaseError

url, user, password, database = sys.argv[1:]
client = clickhouse_connect.get_client(dsn=url, username=user, password=password, database=database)

assert client.ping()
assert client.command("SHOW TABLES") == "t"
assert client.query("SELECT n FROM t ORDER BY n", settings={"max_execution_time": 5}).result_rows == [(0,), (1,), (2,)]
assert client.query("SELECT n FROM t LIMIT 0").column_names == ("n",)

many = list(range(2, 20000))
assert client.query("SELECT n FROM t WHERE n IN {many:Array(Int64)}", parameters={"many": many}).result_rows == [(2,)]

text, when, tags = client.query(
    "SELECT toLowCardinality({text:String}), toDateTime64(1.5, 3), ['a', NULL]", parameters={"text": "篮球\t'"}
).first_row
assert (text, when.replace(tzinfo=None), tags) == (
    "篮球\t'",
    datetime.datetime.fromisoformat("1970-01-01T00:00:01.500"),
    ["a", None],
)

with client.query_row_block_stream("SELECT number FROM numbers(200000)") as blocks:
    assert sum(len(block) for block in blocks) == 200000

for write in (lambda: client.command("DROP TABLE t"), lambda: client.insert("t", [[9]])):
    try:
        write()
    except DatabaseError as error:
        assert "READONLY" in str(error) or "only services may insert" in str(error), error
    else:
        sys.exit("a write was accepted")
