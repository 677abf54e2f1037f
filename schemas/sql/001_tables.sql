-- No table is partitioned: a row's time can be revised, FINAL does not look across partitions,
-- and an insert is atomic only within one.
--
-- A forget waits until replaced parts are off the disk. So they are removed at once, which is safe
-- because merges are synced.

CREATE TABLE IF NOT EXISTS weft_store.evidence (
    household    LowCardinality(String),
    time         DateTime64(9, 'UTC') CODEC(Delta, LZ4),
    source       LowCardinality(String),
    id           String,
    type         LowCardinality(String),
    person       LowCardinality(String),
    private      Bool,
    duration     Int64 COMMENT 'Nanoseconds; zero for an instant.',
    utc_offset   Int32,
    received     Int64 COMMENT 'Unix nanoseconds.' CODEC(Delta, LZ4),
    position     UInt64 CODEC(Delta, LZ4),
    item         String,
    revision     Int64,
    deleted      Bool,
    track        LowCardinality(String) COMMENT 'The stream by which scenes hold it.',
    value_number Nullable(Float64),
    unit         LowCardinality(String),
    event        String COMMENT 'The JSON as it was published.'
) ENGINE = ReplacingMergeTree
ORDER BY (household, time, source, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 2048,
    min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 1, cleanup_delay_period = 1, max_cleanup_delay_period = 2, cleanup_delay_period_random_add = 0;

CREATE TABLE IF NOT EXISTS weft_store.items (
    household LowCardinality(String),
    viewer    LowCardinality(String) COMMENT 'Empty for what the whole household sees.',
    class     LowCardinality(String),
    id        String,
    version   UInt64 COMMENT 'The position of the last change.',
    removed   Bool,
    kind      LowCardinality(String),
    start     Int64 COMMENT 'Unix nanoseconds, as are end and closes.',
    end       Int64,
    closes    Int64,
    people    Array(String),
    body      String COMMENT 'The item as JSON or, if it is removed, the ids that replaced it.'
) ENGINE = ReplacingMergeTree(version)
ORDER BY (household, viewer, class, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, index_granularity = 512,
    min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 1, cleanup_delay_period = 1, max_cleanup_delay_period = 2, cleanup_delay_period_random_add = 0;

CREATE TABLE IF NOT EXISTS weft_store.checkpoints (
    service   LowCardinality(String),
    partition UInt16,
    seq       UInt64,
    hash      String
) ENGINE = ReplacingMergeTree(seq)
ORDER BY (service, partition)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, old_parts_lifetime = 30;

-- Positions only, for deleting evidence and for checking again that it stayed deleted.
CREATE TABLE IF NOT EXISTS weft_store.forgotten (
    household LowCardinality(String),
    position  UInt64 CODEC(Delta, LZ4),
    at        DateTime('UTC')
) ENGINE = ReplacingMergeTree(at)
ORDER BY (household, position)
TTL at + INTERVAL 1 DAY;
