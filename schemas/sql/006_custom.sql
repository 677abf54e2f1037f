-- The latest registration of each custom type, as in custom.Types.
CREATE OR REPLACE VIEW weft.custom_types (
    household  String COMMENT 'The household that it belongs to.',
    type       String COMMENT 'The custom type, such as x.pet.meal.',
    name       String COMMENT 'What its registration calls it; may be empty.',
    entity     String COMMENT 'The field that names the thing that an event is about; may be empty.',
    per_person Bool COMMENT 'Whether each person has values and states of their own.',
    fields     String COMMENT 'What its fields are read as, as JSON.',
    schema     String COMMENT 'Its JSON Schema.'
) AS SELECT household, registered AS type, JSONExtractString(latest, 'name') AS name, JSONExtractString(latest, 'entity') AS entity,
    toBool(JSONExtractBool(latest, 'per_person')) AS per_person,
    if(JSONHas(latest, 'fields'), JSONExtractRaw(latest, 'fields'), '[]') AS fields, JSONExtractRaw(latest, 'schema') AS schema
FROM (
    WITH if(JSONHas(event, 'data'), JSONExtractRaw(event, 'data'), tryBase64Decode(JSONExtractString(event, 'data_base64'))) AS data
    SELECT household, JSONExtractString(data, 'type') AS registered, argMax(data, (time, source, id)) AS latest
    FROM weft_store.evidence
    WHERE type = 'memory.type'
    GROUP BY household, registered
)
WHERE NOT JSONExtractBool(latest, 'removed');

-- One row for each registered field that an event has, as custom.Types reads them. raw is the field's JSON.
CREATE OR REPLACE VIEW weft_store.custom_reports AS
WITH arrayFold((json, key) -> JSONExtractRaw(json, key), splitByChar('.', t.entity), e.data) AS named,
    toString(JSONType(raw)) AS holds, holds IN ('Int64', 'UInt64', 'Double') AS is_number
SELECT e.household AS household, e.source AS source, e.id AS id, e.type AS type, e.person AS person, e.time AS time,
    e.utc_offset AS utc_offset, e.zone_unknown AS zone_unknown,
    f.1 AS field, f.2 AS read_as, f.3 AS name, f.4 AS unit, f.5 AS sensor_kind, f.6 AS room,
    multiIf(t.entity = '', '', toString(JSONType(named)) IN ('Int64', 'UInt64', 'Double'), toString(JSONExtractFloat(named)),
        if(startsWith(named, '"'), JSONExtractString(named), '')) AS thing,
    if(read_as = 'text', '', concat(type, '/', field, if(t.entity = '', '', concat('/', if(thing = '', '_', thing))),
        if(t.per_person, concat('/', if(person = '', '_', toString(person))), ''))) AS entity,
    if(t.per_person, toString(person), '') AS whose,
    arrayFold((json, key) -> JSONExtractRaw(json, key), splitByChar('.', field), e.data) AS raw,
    if(is_number, JSONExtractFloat(raw), NULL) AS value_number,
    arrayStringConcat(arrayFilter(s -> trimBoth(s) != '',
        arrayMap(one -> if(startsWith(one, '"'), JSONExtractString(one), ''), if(holds = 'Array', JSONExtractArrayRaw(raw), [raw]))), '\n') AS written
FROM (SELECT * FROM weft_store.local_evidence WHERE startsWith(type, 'x.')) AS e
INNER JOIN weft.custom_types AS t ON e.household = t.household AND e.type = t.type
ARRAY JOIN JSONExtract(t.fields, 'Array(Tuple(field String, `as` String, name String, unit String, kind String, room String))') AS f
WHERE multiIf(read_as = 'text', written != '', raw = 'null' OR is_number, true, read_as = 'state' AND holds IN ('String', 'Bool'));

CREATE OR REPLACE VIEW weft.custom_fields (
    household    String COMMENT 'The household that it belongs to.',
    source       String COMMENT 'The device, as FAMILY/DEVICE.',
    id           String COMMENT 'With the source, the identity of its event.',
    type         String COMMENT 'The registered type of its event.',
    person       String COMMENT 'Whom it is about; empty if unknown.',
    time         DateTime64(9, 'UTC') COMMENT 'When it was reported.',
    utc_offset   Int32 COMMENT 'The local offset at time, in seconds east of UTC.',
    zone_unknown Bool COMMENT 'Whether utc_offset is 0 only because nothing gave the local time.',
    field        String COMMENT 'The field, with dots between nested keys.',
    read_as      String COMMENT 'What it is registered as: text, value or state.',
    thing        String COMMENT 'What the event''s entity field names; may be empty.',
    entity       String COMMENT 'Its series, as in latest_states; empty for text.',
    value_number Nullable(Float64) COMMENT 'The value, if it is a number.',
    value        Nullable(String) COMMENT 'The value as text, with a line for each element of a list; NULL if it is unavailable.',
    unit         String COMMENT 'The unit of value_number.'
) AS SELECT household, source, id, type, person, time, utc_offset, zone_unknown, field, read_as, thing, entity, value_number,
    if(read_as = 'text', written, coalesce(toString(value_number), JSONExtract(raw, 'Nullable(String)'))) AS value, unit
FROM weft_store.custom_reports;

-- Registered values and states join the series of latest_states and state_intervals.
CREATE OR REPLACE VIEW weft_store.reports AS
SELECT household, source, type, entity, if(type = 'health.sample', toString(person), '') AS whose, id, time, utc_offset, zone_unknown,
    name, room, sensor_kind, state, value_number, unit, lat, lon
FROM weft_store.local_evidence
WHERE entity != ''
UNION ALL
SELECT household, source, type, entity, whose, id, time, utc_offset, zone_unknown,
    name, room, sensor_kind, if(value_number IS NULL, raw, '') AS state, value_number, unit, 0 AS lat, 0 AS lon
FROM weft_store.custom_reports
WHERE read_as != 'text';
