-- The released views gain the offsets that they lacked. offset_of reads that of an RFC 3339 time.
CREATE OR REPLACE VIEW weft.scenes (
    household           String COMMENT 'The household that it belongs to.',
    id                  String COMMENT 'Stays the same as the scene grows.',
    kind                String COMMENT 'Such as drive, stay, activity or sleep.',
    activity            String COMMENT 'Refines the kind, such as cooking or run.',
    start               DateTime64(9, 'UTC') COMMENT 'When it began.',
    end                 DateTime64(9, 'UTC') COMMENT 'When it ended, or its latest evidence.',
    utc_offset          Int32 COMMENT 'The local offset at its start, in seconds east of UTC.',
    open                Bool COMMENT 'Whether more evidence is expected.',
    people              Array(String) COMMENT 'Who took part.',
    summary             String COMMENT 'One readable sentence.',
    sources             Array(String) COMMENT 'The devices that saw it.',
    place               String COMMENT 'Where it happened, or where a journey ended; empty if unnamed.',
    origin              String COMMENT 'Where a journey began; empty if unnamed.',
    lat                 Nullable(Float64) COMMENT 'The latitude of place.',
    lon                 Nullable(Float64) COMMENT 'The longitude of place.',
    room                String COMMENT 'The room of an activity at home.',
    confidence          Float64 COMMENT 'From 0 to 1.',
    events              UInt64 COMMENT 'How many events it holds.',
    duration_s          Float64 COMMENT 'Its length in seconds.',
    distance_m          Nullable(Float64) COMMENT 'Metres travelled.',
    steps               Nullable(Float64) COMMENT 'Steps, counted once across devices.',
    mean_heart_rate_bpm Nullable(Float64) COMMENT 'Mean heart rate.',
    figures             String COMMENT 'All its measurements, as JSON.',
    links               String COMMENT 'Its links, as JSON; see the links view.',
    conflicts           String COMMENT 'Where sources disagreed, as JSON.',
    why                 String COMMENT 'What made these events one scene.',
    position            String COMMENT 'Where in the log it last changed.',
    town                String COMMENT 'The town that place is in or nearest to; empty if none is within 200 km.',
    region              String COMMENT 'The state or province of town, where known.',
    country             String COMMENT 'The country of town, in English.',
    town_distance_m     Float64 COMMENT 'Metres from the centre of town; 0 within it.',
    origin_town         String COMMENT 'The town that origin is in or nearest to.',
    origin_region       String COMMENT 'The state or province of origin_town, where known.',
    origin_country      String COMMENT 'The country of origin_town, in English.',
    mode_confidence     Nullable(Float64) COMMENT 'How sure the kind of a trip is, from 0 to 1. Under 0.8 it is only a guess.',
    inferred            Bool COMMENT 'Whether nothing saw the trip, which took place at some time between start and end.',
    end_utc_offset      Int32 COMMENT 'The local offset at its end, which differs after a flight or a change of clocks.',
    zone_unknown        Bool COMMENT 'Whether the offsets are 0 only because nothing gave the local time.'
) AS WITH stamp -> if(endsWith(stamp, 'Z'), 0, if(substring(stamp, -6, 1) = '-', -60, 60)
    * (60 * toInt32OrZero(substring(stamp, -5, 2)) + toInt32OrZero(right(stamp, 2)))) AS offset_of
SELECT household, id, kind, JSONExtractString(body, 'activity') AS activity, start, end,
    offset_of(JSONExtractString(body, 'start')) AS utc_offset,
    open, people, summary, sources, names[1] AS place, names[2] AS origin,
    JSONExtract(body, 'place', 'lat', 'Nullable(Float64)') AS lat,
    JSONExtract(body, 'place', 'lon', 'Nullable(Float64)') AS lon,
    JSONExtractString(body, 'room') AS room,
    JSONExtractFloat(body, 'confidence') AS confidence,
    JSONExtractUInt(body, 'figures', 'events') AS events,
    JSONExtractFloat(body, 'figures', 'duration_s') AS duration_s,
    JSONExtract(body, 'figures', 'distance_m', 'Nullable(Float64)') AS distance_m,
    JSONExtract(body, 'figures', 'steps', 'Nullable(Float64)') AS steps,
    JSONExtract(body, 'figures', 'mean_heart_rate_bpm', 'Nullable(Float64)') AS mean_heart_rate_bpm,
    JSONExtractRaw(body, 'figures') AS figures,
    if(JSONHas(body, 'links'), JSONExtractRaw(body, 'links'), '[]') AS links,
    if(JSONHas(body, 'conflicts'), JSONExtractRaw(body, 'conflicts'), '[]') AS conflicts,
    JSONExtractString(body, 'why') AS why, position,
    points[1].town AS town, points[1].region AS region, points[1].country AS country,
    points[1].town_distance_m AS town_distance_m, points[2].town AS origin_town, points[2].region AS origin_region,
    points[2].country AS origin_country,
    if(kind IN ('walk', 'ride', 'drive', 'transit'), JSONExtractFloat(body, 'mode_confidence'), NULL) AS mode_confidence,
    toBool(JSONExtractBool(body, 'inferred')) AS inferred,
    offset_of(JSONExtractString(body, 'end')) AS end_utc_offset, toBool(JSONExtractBool(body, 'zone_unknown')) AS zone_unknown
FROM weft_store.stretches
WHERE class = 'scene';

CREATE OR REPLACE VIEW weft.episodes (
    household String COMMENT 'The household that it belongs to.',
    id        String COMMENT 'Stays the same as the episode grows.',
    kind      String COMMENT 'Such as outing, home, night or conversation.',
    start     DateTime64(9, 'UTC') COMMENT 'When it began.',
    end       DateTime64(9, 'UTC') COMMENT 'When it ended, or its latest evidence.',
    open      Bool COMMENT 'Whether more evidence is expected.',
    people    Array(String) COMMENT 'Who took part.',
    title     String COMMENT 'A few words.',
    summary   String COMMENT 'A few sentences, taken from its scenes or turns.',
    keywords  Array(String) COMMENT 'What it was about.',
    sources   Array(String) COMMENT 'The devices that saw it.',
    place     String COMMENT 'Its main place; empty if unnamed.',
    scenes    Array(String) COMMENT 'The ids of the scenes that it was made from.',
    position  String COMMENT 'Where in the log it last changed.',
    town      String COMMENT 'The town that place is in or nearest to; empty if none is within 200 km.',
    region    String COMMENT 'The state or province of town, where known.',
    country   String COMMENT 'The country of town, in English.',
    town_distance_m Float64 COMMENT 'Metres from the centre of town; 0 within it.',
    utc_offset Int32 COMMENT 'The local offset at its start, in seconds east of UTC.',
    end_utc_offset Int32 COMMENT 'The local offset at its end.',
    zone_unknown Bool COMMENT 'Whether the offsets are 0 only because nothing gave the local time.'
) AS WITH stamp -> if(endsWith(stamp, 'Z'), 0, if(substring(stamp, -6, 1) = '-', -60, 60)
    * (60 * toInt32OrZero(substring(stamp, -5, 2)) + toInt32OrZero(right(stamp, 2)))) AS offset_of
SELECT household, id, kind, start, end, open, people, title,
    summary, JSONExtract(body, 'keywords', 'Array(String)') AS keywords, sources, names[1] AS place,
    JSONExtract(body, 'scenes', 'Array(String)') AS scenes, position,
    points[1].town AS town, points[1].region AS region, points[1].country AS country,
    points[1].town_distance_m AS town_distance_m,
    offset_of(JSONExtractString(body, 'start')) AS utc_offset, offset_of(JSONExtractString(body, 'end')) AS end_utc_offset,
    toBool(JSONExtractBool(body, 'zone_unknown')) AS zone_unknown
FROM weft_store.stretches
WHERE class = 'episode';

CREATE OR REPLACE VIEW weft.facts (
    household     String COMMENT 'The household that it belongs to.',
    id            String COMMENT 'Comes from its content.',
    kind          String COMMENT 'Where it came from, such as stated, contact or habit.',
    entity        String COMMENT 'The id of the entity that it is about.',
    property      String COMMENT 'What it says of the entity.',
    value         String COMMENT 'The value as text.',
    value_number  Nullable(Float64) COMMENT 'The value, if it is a number.',
    object        String COMMENT 'The entity that the value names, if any.',
    valid_from    DateTime64(9, 'UTC') COMMENT 'When it began to hold.',
    valid_to      Nullable(DateTime64(9, 'UTC')) COMMENT 'When it ceased to hold; NULL while it holds.',
    known         Nullable(DateTime64(9, 'UTC')) COMMENT 'When its first evidence arrived.',
    superseded_by String COMMENT 'The id of the fact that ended it.',
    people        Array(String) COMMENT 'The members of the household that it concerns.',
    summary       String COMMENT 'One readable sentence.',
    confidence    Float64 COMMENT 'From 0 to 1.',
    evidence      Array(Tuple(source String, id String)) COMMENT 'The events that it rests on.',
    position      String COMMENT 'Where in the log it last changed.',
    utc_offset    Int32 COMMENT 'The local offset at valid_from, in seconds east of UTC.',
    end_utc_offset Nullable(Int32) COMMENT 'The local offset at valid_to.'
) AS WITH stamp -> if(endsWith(stamp, 'Z'), 0, if(substring(stamp, -6, 1) = '-', -60, 60)
    * (60 * toInt32OrZero(substring(stamp, -5, 2)) + toInt32OrZero(right(stamp, 2)))) AS offset_of
SELECT household, id, kind,
    JSONExtractString(body, 'entity') AS entity,
    JSONExtractString(body, 'property') AS property,
    if(JSONType(body, 'value') = 'String', JSONExtractString(body, 'value'), JSONExtractRaw(body, 'value')) AS value,
    toFloat64OrNull(JSONExtractRaw(body, 'value')) AS value_number,
    JSONExtractString(body, 'object') AS object,
    fromUnixTimestamp64Nano(start_ns, 'UTC') AS valid_from,
    if(JSONHas(body, 'valid_to'), fromUnixTimestamp64Nano(end_ns, 'UTC'), NULL) AS valid_to,
    parseDateTime64BestEffortOrNull(JSONExtractString(body, 'known'), 9, 'UTC') AS known,
    JSONExtractString(body, 'superseded_by') AS superseded_by, people,
    JSONExtractString(body, 'summary') AS summary,
    JSONExtractFloat(body, 'confidence') AS confidence,
    JSONExtract(body, 'evidence', 'Array(Tuple(source String, id String))') AS evidence, position,
    offset_of(JSONExtractString(body, 'valid_from')) AS utc_offset,
    if(JSONHas(body, 'valid_to'), offset_of(JSONExtractString(body, 'valid_to')), NULL) AS end_utc_offset
FROM weft_store.shared_items
WHERE class = 'fact';

CREATE OR REPLACE VIEW weft.edges (
    household  String COMMENT 'The household that it belongs to.',
    fact       String COMMENT 'The id of the fact that makes the edge.',
    entity     String COMMENT 'The entity that it starts from.',
    property   String COMMENT 'The relation.',
    object     String COMMENT 'The entity that it leads to.',
    valid_from DateTime64(9, 'UTC') COMMENT 'When it began to hold.',
    valid_to   Nullable(DateTime64(9, 'UTC')) COMMENT 'When it ceased to hold; NULL while it holds.',
    confidence Float64 COMMENT 'From 0 to 1.',
    utc_offset Int32 COMMENT 'The local offset at valid_from, in seconds east of UTC.',
    end_utc_offset Nullable(Int32) COMMENT 'The local offset at valid_to.'
) AS SELECT household, id AS fact, entity, property, object, valid_from, valid_to, confidence,
    utc_offset, end_utc_offset
FROM weft.facts
WHERE object != '';

-- Weft writes these columns itself. They came with a change of rules, which archives every event again.
ALTER TABLE weft_store.evidence
    ADD COLUMN IF NOT EXISTS lat Float64 COMMENT 'With lon, where the event was made; both are zero if it does not say.',
    ADD COLUMN IF NOT EXISTS lon Float64,
    ADD COLUMN IF NOT EXISTS accuracy_m Nullable(Float64),
    ADD COLUMN IF NOT EXISTS local_offset Int32 COMMENT 'Its own offset or, if that is zero, that of the zone at lat and lon.',
    ADD COLUMN IF NOT EXISTS clock String COMMENT 'If it would set the household''s zone, that zone''s changes of offset, as JSON.',
    ADD COLUMN IF NOT EXISTS schedule String COMMENT 'A calendar entry''s instances, as JSON.',
    ADD COLUMN IF NOT EXISTS sensor_name LowCardinality(String),
    ADD COLUMN IF NOT EXISTS sensor_room LowCardinality(String),
    ADD COLUMN IF NOT EXISTS sensor_kind LowCardinality(String),
    ADD INDEX IF NOT EXISTS types type TYPE set(0) GRANULARITY 1,
    ADD INDEX IF NOT EXISTS items item TYPE minmax GRANULARITY 1;

-- These views join where a subquery would be shorter, because a reader's filter on household then reaches both sides.
-- Each join is made without NULLs, whatever the reader's settings.
CREATE OR REPLACE VIEW weft_store.shared_evidence AS
SELECT e.* FROM weft_store.evidence AS e FINAL
LEFT JOIN (
    SELECT household, source, item, argMax(id, (revision, id)) AS winner
    FROM weft_store.evidence WHERE item != '' GROUP BY household, source, item
) AS w ON e.household = w.household AND e.source = w.source AND e.item = w.item
WHERE NOT e.private AND NOT e.deleted AND (e.item = '' OR e.id = w.winner)
SETTINGS join_use_nulls = 0;

-- The events that shared feedback retracts, as model.RetractedEvents lists them.
CREATE OR REPLACE VIEW weft_store.retractions AS
WITH JSONExtract(if(JSONHas(event, 'data'), JSONExtractRaw(event, 'data'), tryBase64Decode(JSONExtractString(event, 'data_base64'))),
    'Tuple(action String, target String, scope String, `when` String, anchors Array(Tuple(source String, id String)))') AS f
SELECT household, arrayJoin(f.anchors) AS anchor
FROM weft_store.shared_evidence
WHERE type = 'memory.feedback' AND f.action = 'retract' AND f.target = 'event' AND f.when = '' AND f.scope != 'task';

CREATE OR REPLACE VIEW weft_store.unretracted_evidence AS
SELECT e.* FROM weft_store.shared_evidence AS e
LEFT ANTI JOIN weft_store.retractions AS r ON e.household = r.household AND e.source = r.anchor.source AND e.id = r.anchor.id;

-- One row for each time that a household's zone keeps one offset. The zone is chosen as in memory.SettingOf.
-- A household with no zone has no row. Nearby is the change before, this one and the next two, in Unix seconds.
CREATE OR REPLACE VIEW weft_store.household_clocks AS
SELECT household, nearby[2].1 AS since, nearby[2].2 AS utc_offset, nearby
FROM (
    SELECT household,
        JSONExtract(argMax(clock, (type = 'fact.stated', time, source, id)), 'Array(Tuple(Int64, Int32))') AS changes,
        (toInt64(1e11), changes[-1].2) AS never
    FROM weft_store.shared_evidence
    WHERE type IN ('fact.stated', 'location.zone') AND clock != ''
    GROUP BY household
)
ARRAY JOIN arrayShingles(arrayConcat([changes[1]], changes, [never, never]), 4) AS nearby;

-- What each person's clock read, by their scenes, as in memory.Clocks. The person '' is nobody in particular, and
-- '*' is anyone. A reading is the nearest one from since on. Times are Unix nanoseconds.
CREATE OR REPLACE VIEW weft_store.scene_clocks AS
WITH 16 * 3600 * 1000000000 AS reach, 31 * 86400 * 1000000000 AS longest,
    stamp -> if(endsWith(stamp, 'Z'), 0, if(substring(stamp, -6, 1) = '-', -60, 60)
        * (60 * toInt32OrZero(substring(stamp, -5, 2)) + toInt32OrZero(right(stamp, 2)))) AS offset_of
SELECT household, person, at, utc_offset,
    greatest(at - reach, at - intDiv(at - lagInFrame(at, 1, at - 4 * reach) OVER own - 1, 2)) AS since
FROM (
    SELECT household, person, at, toInt32(min(if(at - start_ns <= end_ns - at AND at < end_ns, start_offset, end_offset))) AS utc_offset
    FROM (
        SELECT household, people, start_ns, end_ns, offset_of(simpleJSONExtractString(body, 'start')) AS start_offset,
            offset_of(simpleJSONExtractString(body, 'end')) AS end_offset
        FROM weft_store.shared_items WHERE class = 'scene' AND NOT simpleJSONHas(body, 'zone_unknown')
    )
    ARRAY JOIN arrayPushBack(if(empty(people), [''], people), '*') AS person
    ARRAY JOIN arrayPushBack(range(start_ns, least(end_ns, start_ns + longest + 1), toInt64(reach)), end_ns) AS at
    GROUP BY household, person, at
)
WINDOW own AS (PARTITION BY household, person ORDER BY at ROWS 1 PRECEDING);

-- Unretracted evidence with its local offset, as memory.Clocks.OfEvent gives it.
CREATE OR REPLACE VIEW weft_store.local_evidence AS
WITH s.person_known AND abs(toUnixTimestamp64Nano(e.time) - s.at) <= 16 * 3600 * 1000000000 AS scene_near,
    multiIf(s.at / 1e9 < h.since, h.nearby[1].2, s.at / 1e9 < h.nearby[3].1, h.utc_offset, h.nearby[3].2) AS household_then,
    e.local_offset != 0 OR e.lat != 0 OR e.lon != 0 AS says
SELECT e.household AS household, e.source AS source, e.id AS id, e.type AS type, e.person AS person, e.time AS time,
    fromUnixTimestamp64Nano(toUnixTimestamp64Nano(e.time) + e.duration, 'UTC') AS end,
    multiIf(says, e.local_offset, scene_near AND s.utc_offset != household_then, s.utc_offset, h.utc_offset) AS utc_offset,
    toBool(NOT says AND NOT scene_near AND empty(h.nearby)) AS zone_unknown,
    e.entity AS entity, e.state AS state, e.value_number AS value_number, e.unit AS unit, e.lat AS lat, e.lon AS lon,
    e.sensor_name AS name, e.sensor_room AS room, e.sensor_kind AS sensor_kind,
    if(JSONHas(e.event, 'data'), JSONExtractRaw(e.event, 'data'), tryBase64Decode(JSONExtractString(e.event, 'data_base64'))) AS data
FROM weft_store.unretracted_evidence AS e
ASOF LEFT JOIN weft_store.household_clocks AS h ON e.household = h.household AND toUnixTimestamp64Second(e.time) >= h.since
ASOF LEFT JOIN (SELECT *, true AS person_known FROM weft_store.scene_clocks) AS s
    ON e.household = s.household AND if(e.person = '' AND empty(h.nearby), '*', e.person) = s.person AND toUnixTimestamp64Nano(e.time) >= s.since
SETTINGS join_use_nulls = 0;

CREATE OR REPLACE VIEW weft.fixes (
    household   String COMMENT 'The household that it belongs to.',
    source      String COMMENT 'The device, as FAMILY/DEVICE.',
    id          String COMMENT 'With the source, the identity of its event.',
    person      String COMMENT 'Whose position it is; empty if unknown.',
    time        DateTime64(9, 'UTC') COMMENT 'When it was taken.',
    utc_offset  Int32 COMMENT 'The local offset at time, in seconds east of UTC.',
    lat         Float64 COMMENT 'The latitude, in degrees.',
    lon         Float64 COMMENT 'The longitude, in degrees.',
    accuracy_m  Nullable(Float64) COMMENT 'How far off it may be, in metres.',
    speed_mps   Nullable(Float64) COMMENT 'The speed that the device gave, in metres a second.',
    heading_deg Nullable(Float64) COMMENT 'The heading, in degrees from north.',
    altitude_m  Nullable(Float64) COMMENT 'The altitude, in metres.'
) AS WITH JSONExtract(if(JSONHas(event, 'data'), JSONExtractRaw(event, 'data'), tryBase64Decode(JSONExtractString(event, 'data_base64'))),
    'Tuple(speed_mps Nullable(Float64), heading_deg Nullable(Float64), altitude_m Nullable(Float64))') AS data
SELECT household, source, id, person, time, local_offset AS utc_offset, lat, lon, accuracy_m,
    data.speed_mps AS speed_mps, data.heading_deg AS heading_deg, data.altitude_m AS altitude_m
FROM weft_store.unretracted_evidence
WHERE type = 'location.fix';

CREATE OR REPLACE VIEW weft.health_samples (
    household    String COMMENT 'The household that it belongs to.',
    source       String COMMENT 'The device, as FAMILY/DEVICE.',
    id           String COMMENT 'With the source, the identity of its event.',
    person       String COMMENT 'Whom it is about; empty if unknown.',
    time         DateTime64(9, 'UTC') COMMENT 'When it was measured, or the start of its interval.',
    end          DateTime64(9, 'UTC') COMMENT 'The end of its interval; equal to time for an instant.',
    utc_offset   Int32 COMMENT 'The local offset at time, in seconds east of UTC.',
    zone_unknown Bool COMMENT 'Whether utc_offset is 0 only because nothing gave the local time.',
    metric       String COMMENT 'Such as heart_rate, steps or body_mass. Two devices may count the same steps; the view daily counts them once.',
    value_number Nullable(Float64) COMMENT 'The value, if it is a number.',
    value        Nullable(String) COMMENT 'The value as text, such as a stage of sleep; NULL if it was unavailable.',
    unit         String COMMENT 'The unit of value_number.'
) AS SELECT household, source, id, person, time, end, utc_offset, zone_unknown, entity AS metric, value_number,
    coalesce(toString(value_number), JSONExtract(state, 'Nullable(String)')) AS value, unit
FROM weft_store.local_evidence
WHERE type = 'health.sample';

CREATE OR REPLACE VIEW weft.health_sessions (
    household    String COMMENT 'The household that it belongs to.',
    source       String COMMENT 'The device, as FAMILY/DEVICE.',
    id           String COMMENT 'With the source, the identity of its event.',
    person       String COMMENT 'Whose it is; empty if unknown.',
    time         DateTime64(9, 'UTC') COMMENT 'When it began.',
    end          DateTime64(9, 'UTC') COMMENT 'When it ended.',
    utc_offset   Int32 COMMENT 'The local offset at time, in seconds east of UTC.',
    zone_unknown Bool COMMENT 'Whether utc_offset is 0 only because nothing gave the local time.',
    kind         String COMMENT 'Such as sleep, run or yoga. Two devices may record the same one; scenes has it once.',
    duration_s   Float64 COMMENT 'Its length in seconds.',
    distance_m   Nullable(Float64) COMMENT 'The metres that the device gave.',
    energy_kcal  Nullable(Float64) COMMENT 'The energy that the device gave.'
) AS SELECT household, source, id, person, time, end, utc_offset, zone_unknown, JSONExtractString(data, 'kind') AS kind,
    (toUnixTimestamp64Nano(end) - toUnixTimestamp64Nano(time)) / 1e9 AS duration_s,
    JSONExtract(data, 'distance_m', 'Nullable(Float64)') AS distance_m,
    JSONExtract(data, 'energy_kcal', 'Nullable(Float64)') AS energy_kcal
FROM weft_store.local_evidence
WHERE type = 'health.session';

CREATE OR REPLACE VIEW weft.sensor_readings (
    household    String COMMENT 'The household that it belongs to.',
    source       String COMMENT 'The device or hub, as FAMILY/DEVICE.',
    id           String COMMENT 'With the source, the identity of its event.',
    person       String COMMENT 'Whom it is about; empty if unknown.',
    time         DateTime64(9, 'UTC') COMMENT 'When it was reported.',
    utc_offset   Int32 COMMENT 'The local offset at time, in seconds east of UTC.',
    zone_unknown Bool COMMENT 'Whether utc_offset is 0 only because nothing gave the local time.',
    entity       String COMMENT 'The sensor, as its source knows it.',
    name         String COMMENT 'What the event calls the sensor; may be empty.',
    room         String COMMENT 'The room that the event gives; may be empty.',
    kind         String COMMENT 'Its Home Assistant device class, such as door or temperature; may be empty.',
    value_number Nullable(Float64) COMMENT 'The state, if it is a number.',
    value        String COMMENT 'The state as it was published, such as on, 21.5 or unavailable.',
    unit         String COMMENT 'The unit of value_number.'
) AS SELECT household, source, id, person, time, utc_offset, zone_unknown, entity, name, room,
    sensor_kind AS kind, value_number, state AS value, unit
FROM weft_store.local_evidence
WHERE type = 'sensor.state';

CREATE OR REPLACE VIEW weft.car_readings (
    household    String COMMENT 'The household that it belongs to.',
    source       String COMMENT 'The car, as FAMILY/DEVICE. Its positions are in fixes.',
    id           String COMMENT 'With the source, the identity of its event.',
    person       String COMMENT 'Whom it is about; empty if unknown.',
    time         DateTime64(9, 'UTC') COMMENT 'When it was reported.',
    utc_offset   Int32 COMMENT 'The local offset at time, in seconds east of UTC.',
    zone_unknown Bool COMMENT 'Whether utc_offset is 0 only because nothing gave the local time.',
    path         String COMMENT 'The signal, as a COVESA VSS path such as Vehicle.Speed.',
    value_number Nullable(Float64) COMMENT 'The value, if it is a number.',
    value        Nullable(String) COMMENT 'The value as text, such as true; NULL if it was unavailable.',
    unit         String COMMENT 'The unit of value_number, if the car gave one.'
) AS SELECT household, source, id, person, time, utc_offset, zone_unknown, entity AS path, value_number,
    coalesce(toString(value_number), JSONExtract(state, 'Nullable(String)')) AS value, unit
FROM weft_store.local_evidence
WHERE type = 'vehicle.signal';

-- One row for each instance that an entry's rule gives, with the zone that it is in and what may remove it.
-- The column schedule is a calendar.Schedule, whose fields are explained there.
CREATE OR REPLACE VIEW weft_store.instances AS
SELECT e.household AS household, source, id, person, wall, skipped,
    data.title AS title, data.place AS place, data.attendees AS attendees, data.status AS status, data.description AS description, data.uid AS uid,
    s.recurs AS recurs, s.moved AS moved, s.all_day AS all_day, s.length_s AS length_s, s.first AS first, s.first_wall AS first_wall,
    s.until AS until, s.local AS local, s.clock AS own_zone,
    s.all_day OR s.floats AND s.first_wall - s.first = h.utc_offset AS follows_household
FROM (
    SELECT household, source, id, person, first_second, s,
        JSONExtract(if(JSONHas(event, 'data'), JSONExtractRaw(event, 'data'), tryBase64Decode(JSONExtractString(event, 'data_base64'))),
            'Tuple(title String, place String, attendees Array(String), status String, description String, uid String)') AS data,
        if(s.recurs, groupArrayIf(s.replaces, s.moved) OVER (PARTITION BY household, source, s.series), []) AS replaced,
        arrayMap(r -> r.day, arrayFilter(r -> r.is_date OR s.all_day, replaced)) AS skipped_days,
        arrayConcat(s.skipped, arrayMap(r -> r.at, arrayFilter(r -> NOT r.is_date AND NOT s.all_day, replaced))) AS skipped
    FROM (
        SELECT household, source, id, person, event, s.first AS first_second,
            JSONExtract(schedule, 'Tuple(series String, moved Bool, replaces Tuple(at Int64, day Int64, is_date Bool), recurs Bool, all_day Bool, steps Array(Int64), length_s Int64, first Int64, first_wall Int64, until Nullable(Int64), skipped Array(Int64), clock Array(Tuple(Int64, Int32)), floats Bool, local Bool)') AS s
        FROM weft_store.unretracted_evidence
        WHERE type = 'calendar.entry' AND schedule != ''
    )
) AS e
ASOF LEFT JOIN weft_store.household_clocks AS h ON e.household = h.household AND e.first_second >= h.since
ARRAY JOIN arrayCumSum(s.steps) AS wall
WHERE NOT has(skipped_days, toInt64(floor(wall / 86400)))
SETTINGS join_use_nulls = 0;

-- A zone is a list of changes. time_of is calendar's timeOf: a time that happens twice is the first, and one that is
-- skipped takes the offset from before the change. An hourly series can then name one instant twice.
CREATE OR REPLACE VIEW weft.calendar_occurrences (
    household      String COMMENT 'The household that it belongs to.',
    source         String COMMENT 'The device that holds the calendar, as FAMILY/DEVICE.',
    id             String COMMENT 'With the source, the identity of the entry. A series has many rows.',
    person         String COMMENT 'Whose calendar it is in; empty if unknown.',
    start          DateTime64(9, 'UTC') COMMENT 'When it begins; the household''s midnight if it lasts all day.',
    end            DateTime64(9, 'UTC') COMMENT 'When it ends; equal to start if the entry gives no end.',
    utc_offset     Int32 COMMENT 'The local offset at its start, in seconds east of UTC.',
    end_utc_offset Int32 COMMENT 'The local offset at its end.',
    zone_unknown   Bool COMMENT 'Whether the offsets are 0 only because nothing gave the local time.',
    all_day        Bool COMMENT 'Whether the entry gives dates, and no times.',
    recurring      Bool COMMENT 'Whether it is an instance of a series, moved or not.',
    title          String COMMENT 'Its title.',
    place          String COMMENT 'Its place, as the entry words it.',
    attendees      Array(String) COMMENT 'Who is invited.',
    status         String COMMENT 'Such as confirmed or tentative; may be empty. What is cancelled has no row.',
    description    String COMMENT 'Its notes.',
    uid            String COMMENT 'What the calendar calls its series; may be empty.'
) AS WITH (changes, instant) -> arrayLast(c -> c.1 <= instant, changes).2 AS offset_at,
    (changes, reading) -> reading - arrayLast((c, before) -> c.1 + greatest(c.2, before.2) <= reading,
        changes, arrayShiftRight(changes, 1, changes[1])).2 AS time_of,
    if(follows_household, h.nearby, own_zone) AS zone,
    instant -> if(local OR offset_at(zone, instant) != 0, offset_at(zone, instant), offset_at(h.nearby, instant)) AS shown_at,
    if(wall = first_wall AND NOT all_day, first, time_of(zone, wall)) AS start_s,
    if(all_day, time_of(zone, wall + length_s), start_s + length_s) AS end_s
SELECT DISTINCT i.household AS household, source, id, person,
    toDateTime64(start_s, 9, 'UTC') AS start, toDateTime64(end_s, 9, 'UTC') AS end,
    shown_at(start_s) AS utc_offset, shown_at(end_s) AS end_utc_offset,
    toBool(utc_offset = 0 AND NOT local AND empty(h.nearby)) AS zone_unknown, all_day, toBool(recurs OR moved) AS recurring,
    title, place, attendees, status, description, uid
FROM weft_store.instances AS i
ASOF LEFT JOIN weft_store.household_clocks AS h ON i.household = h.household AND i.wall >= h.since
WHERE NOT has(skipped, start_s)
    AND (until IS NULL OR wall = first_wall OR wall <= assumeNotNull(until) + offset_at(zone, assumeNotNull(until)))
SETTINGS join_use_nulls = 0;

-- Each trip's fixes, from the one device that saw most of its minutes. Mixing devices would zigzag between their clocks.
-- A device's span may outlast the trip, as a phone's does that is carried on from the car.
CREATE OR REPLACE VIEW weft_store.trip_fixes AS
SELECT household, trip, argMax((source, points), (minutes, length(points), source)) AS best
FROM (
    SELECT e.household AS household, s.trip AS trip, e.source AS source, uniqExact(intDiv(e.at, 60000000000)) AS minutes,
        groupArray((e.at, e.lon, e.lat)) AS points
    FROM (
        SELECT household, track, source, toUnixTimestamp64Nano(time) AS at, lat, lon FROM weft_store.unretracted_evidence
        WHERE type = 'location.fix' AND ifNull(accuracy_m, 0) <= 200 AND (lat != 0 OR lon != 0)
    ) AS e
    ASOF JOIN (
        SELECT household, id AS trip, span.track AS track, greatest(span.`from`, start_ns) AS first, least(span.`to`, end_ns) AS last
        FROM weft_store.shared_items ARRAY JOIN JSONExtract(body, 'spans', 'Array(Tuple(track String, `from` Int64, `to` Int64))') AS span
        WHERE class = 'scene' AND kind IN ('walk', 'ride', 'drive', 'transit') AND first <= last
    ) AS s ON e.household = s.household AND e.track = s.track AND e.at >= s.first
    WHERE e.at <= s.last
    GROUP BY household, trip, source
)
GROUP BY household, trip;

-- A path is cut into runs wherever it leaps 200 m. As in fusion's withoutJumps, a run is a receiver's mistake if the
-- path leaps to it and straight back within 6 minutes. The true run between two mistakes looks like one too, so of
-- several in a row, every second is kept. A point is its time, longitude and latitude.
-- The cast lets a reader select path.lon, which the list of columns alone does not.
CREATE OR REPLACE VIEW weft.trips (
    household           String COMMENT 'The household that it belongs to.',
    id                  String COMMENT 'The id of its scene.',
    kind                String COMMENT 'The best guess: walk, ride, drive or transit.',
    activity            String COMMENT 'run, bus, train or flight, where that is sure.',
    mode                String COMMENT 'What it counts for in the view daily: its kind, or run.',
    mode_confidence     Float64 COMMENT 'How sure its kind is, from 0 to 1. Under 0.8 it is only a guess.',
    inferred            Bool COMMENT 'Whether nothing saw it. It took place at some time between start and end.',
    people              Array(String) COMMENT 'Who travelled.',
    start               DateTime64(9, 'UTC') COMMENT 'When it began.',
    end                 DateTime64(9, 'UTC') COMMENT 'When it ended, or its latest evidence.',
    utc_offset          Int32 COMMENT 'The local offset at its start, in seconds east of UTC.',
    end_utc_offset      Int32 COMMENT 'The local offset at its end.',
    zone_unknown        Bool COMMENT 'Whether the offsets are 0 only because nothing gave the local time.',
    duration_s          Float64 COMMENT 'Its length in seconds.',
    distance_m          Nullable(Float64) COMMENT 'Metres travelled.',
    max_speed_mps       Nullable(Float64) COMMENT 'Its top speed, in metres a second.',
    origin              String COMMENT 'The name of where it began; empty if unnamed.',
    origin_town         String COMMENT 'The town that origin is in or nearest to.',
    origin_lat          Nullable(Float64) COMMENT 'The latitude of origin.',
    origin_lon          Nullable(Float64) COMMENT 'The longitude of origin.',
    destination         String COMMENT 'The name of where it ended; empty if unnamed.',
    destination_town    String COMMENT 'The town that destination is in or nearest to.',
    destination_lat     Nullable(Float64) COMMENT 'The latitude of destination.',
    destination_lon     Nullable(Float64) COMMENT 'The longitude of destination.',
    summary             String COMMENT 'One readable sentence.',
    path_source         String COMMENT 'The device whose fixes make the path; empty if the path is only its ends.',
    path                Array(Tuple(lon Float64, lat Float64)) COMMENT 'The origin, the fixes in order without their jumps, and the destination.',
    wkt                 Nullable(String) COMMENT 'The path as a LINESTRING; NULL with under two points.',
    geojson             Nullable(String) COMMENT 'The path as a GeoJSON LineString; NULL with under two points.'
) AS WITH stamp -> if(endsWith(stamp, 'Z'), 0, if(substring(stamp, -6, 1) = '-', -60, 60)
    * (60 * toInt32OrZero(substring(stamp, -5, 2)) + toInt32OrZero(right(stamp, 2)))) AS offset_of,
    (p, degrees) -> if(p.lat != 0 OR p.lon != 0, degrees, NULL) AS if_located,
    (a, b) -> geoDistance(a.2, a.3, b.2, b.3) AS apart_m,
    arrayFilter(p -> p.2 != 0 OR p.3 != 0, arrayConcat([(toUnixTimestamp64Nano(start), points[2].lon, points[2].lat)],
        arraySort(f.best.2), [(toUnixTimestamp64Nano(end), points[1].lon, points[1].lat)])) AS reported,
    arraySplit((p, before) -> apart_m(p, before) > 200, reported, arrayRotateRight(reported, 1)) AS runs,
    arrayMap((run, before, after) -> after.1 - before.1 <= 6 * 60 * 1000000000
            AND 2 * apart_m(before, after) < least(apart_m(before, run[1]), apart_m(run[-1], after)),
        runs, arrayShiftRight(arrayMap(run -> run[-1], runs), 1, reported[1]),
        arrayShiftLeft(arrayMap(run -> run[1], runs), 1, reported[-1])) AS comes_back,
    arrayCumSumNonNegative(arrayMap(back -> if(back, 1, -1e9), comes_back)) AS in_a_row,
    arrayFilter((run, n) -> n % 2 = 0, runs, in_a_row) AS believed
SELECT s.household AS household, id, kind, JSONExtractString(body, 'activity') AS activity, if(activity = 'run', 'run', kind) AS mode,
    JSONExtractFloat(body, 'mode_confidence') AS mode_confidence, toBool(JSONExtractBool(body, 'inferred')) AS inferred, people, start, end,
    offset_of(JSONExtractString(body, 'start')) AS utc_offset, offset_of(JSONExtractString(body, 'end')) AS end_utc_offset,
    toBool(JSONExtractBool(body, 'zone_unknown')) AS zone_unknown, JSONExtractFloat(body, 'figures', 'duration_s') AS duration_s,
    JSONExtract(body, 'figures', 'distance_m', 'Nullable(Float64)') AS distance_m,
    JSONExtract(body, 'figures', 'max_speed_mps', 'Nullable(Float64)') AS max_speed_mps,
    names[2] AS origin, points[2].town AS origin_town,
    if_located(points[2], points[2].lat) AS origin_lat, if_located(points[2], points[2].lon) AS origin_lon,
    names[1] AS destination, points[1].town AS destination_town,
    if_located(points[1], points[1].lat) AS destination_lat, if_located(points[1], points[1].lon) AS destination_lon,
    summary, f.best.1 AS path_source,
    CAST(arrayCompact(arrayMap(p -> (p.2, p.3), arrayFlatten(believed))), 'Array(Tuple(lon Float64, lat Float64))') AS path,
    if(length(path) < 2, NULL, concat('LINESTRING(', arrayStringConcat(arrayMap(p -> concat(toString(p.1), ' ', toString(p.2)), path), ','), ')')) AS wkt,
    if(length(path) < 2, NULL, concat('{"type":"LineString","coordinates":', toString(arrayMap(p -> [p.1, p.2], path)), '}')) AS geojson
FROM weft_store.stretches AS s
LEFT JOIN weft_store.trip_fixes AS f ON s.household = f.household AND s.id = f.trip
WHERE class = 'scene' AND kind IN ('walk', 'ride', 'drive', 'transit')
SETTINGS join_use_nulls = 0;

-- A series is what GET states has one item for. A car's signal is one whoever drives, but a shared scale has one for each person.
CREATE OR REPLACE VIEW weft_store.reports AS
SELECT household, source, type, entity, if(type = 'health.sample', toString(person), '') AS whose, id, time, utc_offset, zone_unknown,
    name, room, sensor_kind, state, value_number, unit, lat, lon
FROM weft_store.local_evidence
WHERE entity != '';

-- Grouping by value first finds when a series last differed without sorting its history.
CREATE OR REPLACE VIEW weft.latest_states (
    household       String COMMENT 'The household that it belongs to.',
    source          String COMMENT 'The device, as FAMILY/DEVICE.',
    type            String COMMENT 'The type of its events: sensor.state, vehicle.signal, health.sample, or a car''s location.fix.',
    entity          String COMMENT 'The sensor, the VSS path or the metric. Where a car is, is Vehicle.CurrentLocation.',
    person          String COMMENT 'Whose metric it is; otherwise empty.',
    name            String COMMENT 'What a sensor''s latest event calls it; may be empty.',
    room            String COMMENT 'A sensor''s room; may be empty.',
    kind            String COMMENT 'A sensor''s device class; may be empty.',
    value_number    Nullable(Float64) COMMENT 'The value, if it is a number.',
    value           Nullable(String) COMMENT 'The value as text; NULL for a position, or a signal or metric that is unavailable.',
    unit            String COMMENT 'The unit of value_number.',
    lat             Nullable(Float64) COMMENT 'The latitude of a car.',
    lon             Nullable(Float64) COMMENT 'The longitude of a car.',
    since           DateTime64(9, 'UTC') COMMENT 'When it took this value.',
    seen            DateTime64(9, 'UTC') COMMENT 'When it last reported it.',
    utc_offset      Int32 COMMENT 'The local offset at since, in seconds east of UTC.',
    seen_utc_offset Int32 COMMENT 'The local offset at seen.',
    zone_unknown    Bool COMMENT 'Whether seen_utc_offset is 0 only because nothing gave the local time.',
    id              String COMMENT 'With the source, the event that last reported it.'
) AS SELECT household, source, type, entity, whose AS person, about.1 AS name, about.2 AS room, about.3 AS kind, held.2 AS value_number,
    if(type = 'sensor.state', held.1, coalesce(toString(held.2), JSONExtract(held.1, 'Nullable(String)'))) AS value, held.3 AS unit,
    if(type = 'location.fix', about.4, NULL) AS lat, if(type = 'location.fix', about.5, NULL) AS lon,
    began.1 AS since, lasts[1].1 AS seen, began.2 AS utc_offset, about.6 AS seen_utc_offset, about.7 AS zone_unknown, lasts[1].2 AS id
FROM (
    SELECT household, source, type, entity, whose, argMax(one_value, last) AS held, argMax(one_about, last) AS about,
        arrayPartialReverseSort(2, groupArray(last)) AS lasts,
        arrayMin(arrayPushBack(arrayFilter(t -> type != 'location.fix' AND (length(lasts) = 1 OR t.1 > lasts[2].1), argMax(times, last)),
            (lasts[1].1, about.6))) AS began
    FROM (
        SELECT household, source, type, entity, whose, (state, value_number, toString(unit)) AS one_value, max((time, id)) AS last,
            argMax((toString(name), toString(room), toString(sensor_kind), lat, lon, utc_offset, zone_unknown), (time, id)) AS one_about,
            groupArrayIf((time, utc_offset), type != 'location.fix') AS times
        FROM weft_store.reports
        GROUP BY household, source, type, entity, whose, state, value_number, unit
    )
    GROUP BY household, source, type, entity, whose
);

CREATE OR REPLACE VIEW weft.state_intervals (
    household      String COMMENT 'The household that it belongs to.',
    source         String COMMENT 'The device, as FAMILY/DEVICE.',
    type           String COMMENT 'The type of its events: sensor.state, vehicle.signal or health.sample.',
    entity         String COMMENT 'The sensor, the VSS path or the metric.',
    person         String COMMENT 'Whose metric it is; otherwise empty.',
    name           String COMMENT 'What a sensor was called at since; may be empty.',
    room           String COMMENT 'A sensor''s room; may be empty.',
    kind           String COMMENT 'A sensor''s device class; may be empty.',
    value_number   Nullable(Float64) COMMENT 'The value, if it is a number.',
    value          Nullable(String) COMMENT 'The value as text; NULL for a signal or metric that was unavailable.',
    unit           String COMMENT 'The unit of value_number.',
    since          DateTime64(9, 'UTC') COMMENT 'When it took this value.',
    until          Nullable(DateTime64(9, 'UTC')) COMMENT 'When it reported another; NULL for the latest.',
    utc_offset     Int32 COMMENT 'The local offset at since, in seconds east of UTC.',
    end_utc_offset Nullable(Int32) COMMENT 'The local offset at until.',
    zone_unknown   Bool COMMENT 'Whether utc_offset is 0 only because nothing gave the local time.',
    duration_s     Nullable(Float64) COMMENT 'The seconds from since to until, silences included.',
    id             String COMMENT 'With the source, the event that began it.'
) AS SELECT household, source, type, entity, whose AS person, name, room, sensor_kind AS kind, value_number,
    if(type = 'sensor.state', state, coalesce(toString(value_number), JSONExtract(state, 'Nullable(String)'))) AS value, unit,
    time AS since, leadInFrame(toNullable(time)) OVER runs AS until, utc_offset, leadInFrame(toNullable(utc_offset)) OVER runs AS end_utc_offset,
    zone_unknown, (toUnixTimestamp64Nano(until) - toUnixTimestamp64Nano(time)) / 1e9 AS duration_s, id
FROM (
    SELECT *, (true, state, ifNull(value_number, 0), toString(unit)) AS held, lagInFrame(held) OVER series AS before
    FROM weft_store.reports
    WHERE type != 'location.fix'
    WINDOW series AS (PARTITION BY household, source, type, entity, whose ORDER BY time, id ROWS 1 PRECEDING)
)
WHERE held != before
WINDOW runs AS (PARTITION BY household, source, type, entity, whose ORDER BY time, id ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING);

-- The view daily repeats the rules of packages measure and answer, and a test compares them.
--
-- To whom what names nobody counts: the one member of a household that has one, and otherwise ''.
CREATE OR REPLACE VIEW weft_store.sole_members AS
SELECT household, if(uniqExact(member) = 1, any(member), '') AS sole
FROM (
    SELECT household, arrayJoin(people) AS member FROM weft_store.shared_items WHERE class IN ('scene', 'day', 'fact')
    UNION ALL
    SELECT household, person AS member FROM weft_store.unretracted_evidence WHERE type IN ('call.logged', 'message.text', 'photo.taken', 'calendar.entry')
)
WHERE member != ''
GROUP BY household;

-- Each person's homes and workplaces, with the time for which they were so and the names that they had.
CREATE OR REPLACE VIEW weft_store.tenures AS
SELECT f.household AS household, f.person AS person, groupArray((f.role, f.start_ns, f.end_ns, e.names.name, e.names.earlier)) AS held
FROM (
    SELECT household, JSONExtractString(body, 'entity') AS person, JSONExtractString(body, 'property') AS role,
        JSONExtractString(body, 'object') AS object, start_ns, end_ns
    FROM weft_store.shared_items WHERE class = 'fact' AND role IN ('home', 'work')
) AS f
JOIN (
    SELECT household, id, JSONExtract(body, 'Tuple(name String, earlier Array(Tuple(name String, until String)))') AS names
    FROM weft_store.shared_items WHERE class = 'entity'
) AS e ON f.household = e.household AND f.object = e.id
GROUP BY household, person;

-- Where each person is known to have been, as answer's sightings lists it: each stay, both ends of each trip, and each
-- door or geofence that is half an hour from all of those. Its other rows, with no bounds_visits, count only as tracked.
CREATE OR REPLACE VIEW weft_store.sightings AS
WITH maxIf(toNullable(end), NOT door AND NOT waits) OVER (PARTITION BY household, person ORDER BY start, end ROWS UNBOUNDED PRECEDING) AS last_seen,
    minIf(toNullable(start), NOT door AND NOT waits) OVER (PARTITION BY household, person ORDER BY start DESC, end DESC ROWS UNBOUNDED PRECEDING) AS next_seen,
    ifNull(last_seen >= subtractMinutes(start, 30), false) OR ifNull(next_seen <= addMinutes(start, 30), false) AS near_another,
    if(stays OR door OR trip_ends, 1, 2) AS which
SELECT household, person, id, start, end, start_text, end_text, stays, door, trip_ends, distance_m,
    toBool(counts AND NOT trip_ends) AS tracked, toBool(NOT waits AND NOT (door AND near_another)) AS bounds_visits,
    toBool(trip_ends OR kind = 'arriving') AS arrives, (names[which], points[which].lon, points[which].lat) AS spot,
    if(trip_ends, end, start) AS since, if(stays, end, since) AS until,
    if(trip_ends, end_text, start_text) AS since_text, if(stays, end_text, since_text) AS until_text
FROM (
    SELECT s.household AS household, arrayJoin(if(empty(people), [sole], people)) AS person, id, CAST(s.kind, 'String') AS kind,
        start, end, names, points, simpleJSONExtractString(body, 'start') AS start_text, simpleJSONExtractString(body, 'end') AS end_text,
        toBool(kind IN ('arriving', 'leaving')) AS door, toBool(kind IN ('stay', 'appointment')) AS stays,
        JSONExtractString(body, 'activity') = 'waiting' AS waits, JSONExtractFloat(body, 'figures', 'distance_m') AS distance_m,
        NOT door AND kind != 'workout' AND NOT JSONExtractBool(body, 'inferred') AS counts,
        arrayJoin(if(stays OR door OR open, [false], [false, true])) AS trip_ends
    FROM weft_store.stretches AS s
    LEFT JOIN weft_store.sole_members AS m ON s.household = m.household
    WHERE class = 'scene' AND (s.kind IN ('stay', 'appointment', 'walk', 'ride', 'drive', 'transit', 'arriving', 'leaving')
        OR s.kind = 'workout' AND JSONHas(body, 'origin'))
)
SETTINGS join_use_nulls = 0;

-- The stays and trips that were seen, and each visit of up to 16 hours in which no stay was. That is all that a car or
-- a geofence sees of a visit. goes_on is answer's goesOnTo, but with the last sighting in place of the whole visit.
CREATE OR REPLACE VIEW weft_store.whereabouts AS
SELECT household, person, part.1 AS since, part.2 AS until, part.3 AS since_text, part.4 AS until_text, site,
    toBool(part.5) AS still, toBool(part.6) AS seen
FROM (
    WITH min((v.since, v.since_text)) OVER whole AS first, max((v.until, v.until_text)) OVER whole AS last,
        begins AND site != '' AND NOT max(stays) OVER whole AND last.1 <= addHours(first.1, 16) AS has_no_stay
    SELECT household, person, if(bounds_visits, argMin(spot.1, (NOT stays, n)) OVER whole, '') AS site,
        arrayFilter((part, kept) -> kept, [(start, end, start_text, end_text, stays, true), (first.1, last.1, first.2, last.2, true, false)],
            [tracked, toBool(has_no_stay)]) AS parts
    FROM (
        SELECT *, sum(begins) OVER (PARTITION BY household, person, bounds_visits ORDER BY n ROWS UNBOUNDED PRECEDING) AS visit
        FROM (
            WITH lagInFrame(spot) OVER own AS before, lagInFrame(arrives) OVER own AS awaited,
                (toUnixTimestamp64Milli(since) - toUnixTimestamp64Milli(lagInFrame(until) OVER own)) / 60000 AS pause_min,
                (spot.2, spot.3) != (0, 0) AND (before.2, before.3) != (0, 0) AS located,
                geoDistance(spot.2, spot.3, before.2, before.3) AS apart_m,
                if(located, spot.1 = before.1 AND apart_m <= if(spot.1 = '', 200, 2000), spot.1 != '' AND lowerUTF8(spot.1) = lowerUTF8(before.1)) AS same,
                NOT stays AND NOT arrives AS leaves,
                multiIf(spot = ('', 0, 0) OR before = ('', 0, 0), false,
                    id = lagInFrame(id) OVER own, same AND pause_min <= 15 AND distance_m <= 500,
                    awaited AND leaves AND pause_min <= 48 * 60 AND spot.1 = '' AND located AND apart_m <= 500, true,
                    NOT same, pause_min <= 1 AND (awaited AND stays OR lagInFrame(stays) OVER own AND leaves),
                    pause_min <= 15 OR awaited AND NOT arrives AND pause_min <= 48 * 60) AS goes_on
            SELECT *, NOT goes_on AS begins, row_number() OVER own AS n
            FROM weft_store.sightings
            WINDOW own AS (PARTITION BY household, person, bounds_visits ORDER BY since, door, start, id, trip_ends ROWS 1 PRECEDING)
        )
    ) AS v
    WINDOW whole AS (PARTITION BY household, person, bounds_visits, visit)
)
ARRAY JOIN parts AS part;

-- What each row of whereabouts adds to a person's date. A date gets the seconds up to its last midnight,
-- less those up to its first, so that each midnight's offset is looked up once. Days count from 1970.
CREATE OR REPLACE VIEW weft_store.daily_times AS
WITH toInt64(midnight * 86400 - start_offset) AS guess,
    c.found AND abs(guess - c.at / 1e9) <= 16 * 3600 AS scene_near,
    multiIf(c.at / 1e9 < h.since, h.nearby[1].2, c.at / 1e9 < h.nearby[3].1, h.utc_offset, h.nearby[3].2) AS household_then,
    multiIf(start_offset = end_offset, start_offset, scene_near AND c.utc_offset != household_then, c.utc_offset, h.utc_offset) AS offset_then,
    multiIf(midnight = first_day, start_s, midnight > last_day, end_s, least(greatest(midnight * 86400 - offset_then, start_s), end_s)) - start_s AS elapsed
SELECT s.household AS household, s.person AS person, midnight - (side = 1) AS day, side * elapsed AS seconds, still, seen, at_home, at_work
FROM (
    WITH stamp -> if(endsWith(stamp, 'Z'), 0, if(substring(stamp, -6, 1) = '-', -60, 60)
        * (60 * toInt32OrZero(substring(stamp, -5, 2)) + toInt32OrZero(right(stamp, 2)))) AS offset_of,
        role -> still AND site != '' AND (lower(site) = role OR arrayExists(
            t -> t.1 = role AND t.2 <= toUnixTimestamp64Nano(o.since) AND toUnixTimestamp64Nano(o.since) < t.3
                AND site = arrayPushBack(arrayMap(e -> e.1, arrayFilter(e -> o.since < parseDateTime64BestEffortOrZero(e.2, 9, 'UTC'), t.5)), t.4)[1],
            held)) AS is_at
    SELECT o.household AS household, o.person AS person, still, seen, is_at('home') AS at_home, is_at('work') AS at_work,
        toUnixTimestamp64Second(o.since) AS start_s, toUnixTimestamp64Second(until) AS end_s,
        offset_of(since_text) AS start_offset, offset_of(until_text) AS end_offset,
        toInt64(floor((start_s + least(start_offset, end_offset)) / 86400)) AS first_day,
        toInt64(floor((end_s + greatest(start_offset, end_offset)) / 86400)) AS last_day, arrayJoin(range(first_day, last_day + 2)) AS midnight
    FROM weft_store.whereabouts AS o
    LEFT JOIN weft_store.tenures AS t ON o.household = t.household AND o.person = t.person
) AS s
ASOF LEFT JOIN weft_store.household_clocks AS h ON s.household = h.household AND guess >= h.since
ASOF LEFT JOIN (SELECT *, true AS found FROM weft_store.scene_clocks) AS c
    ON s.household = c.household AND if(s.person = '' AND empty(h.nearby), '*', s.person) = c.person AND guess * 1000000000 >= c.since
ARRAY JOIN [1, -1] AS side
WHERE day BETWEEN first_day AND last_day
SETTINGS join_use_nulls = 0;

-- What counts whole for one date: a day's steps, a sleep, and the distance of a trip or workout.
CREATE OR REPLACE VIEW weft_store.daily_amounts AS
WITH JSONExtractString(body, 'activity') AS activity,
    toUnixTimestamp64Second(toDateTime64OrZero(left(simpleJSONExtractString(body, 'start'), 19), 3, 'UTC')) AS start_wall,
    toUnixTimestamp64Second(toDateTime64OrZero(left(simpleJSONExtractString(body, 'end'), 19), 3, 'UTC')) AS end_wall,
    activity = 'nap' OR intDiv(positiveModulo(start_wall, 86400), 3600) BETWEEN 10 AND 17 AND end_ns - start_ns < 3 * 3600 * 1000000000 AS naps
SELECT household, arrayJoin(if(empty(people), [''], people)) AS whose,
    multiIf(kind = 'sleep', if(naps, 'nap', 'night'), activity = 'run', 'run', kind != 'workout', toString(kind),
        activity IN ('walk', 'hike'), 'walk', activity = 'ride', 'ride', '') AS figure,
    toInt64(floor(if(figure = 'night', end_wall + 6 * 3600, start_wall) / 86400)) AS day,
    JSONExtract(body, 'figures', if(kind = 'sleep', 'asleep_s', 'distance_m'), 'Nullable(Float64)') AS amount
FROM weft_store.shared_items
WHERE class = 'scene' AND kind IN ('sleep', 'workout', 'walk', 'ride', 'drive', 'transit') AND figure != ''
UNION ALL
SELECT household, counted.person AS whose, 'steps' AS figure, toInt64(toDate32OrZero(id)) AS day, toNullable(counted.steps) AS amount
FROM weft_store.shared_items
ARRAY JOIN JSONExtract(body, 'steps', 'Array(Tuple(person String, steps Float64))') AS counted
WHERE class = 'day';

CREATE OR REPLACE VIEW weft.daily (
    household String COMMENT 'The household that it belongs to.',
    person    String COMMENT 'Whose figures they are; empty for what cannot be put down to anyone.',
    date      Date32 COMMENT 'The date on their own clock, from midnight to midnight.',
    steps     Nullable(Int64) COMMENT 'Steps, counted once across devices.',
    sleep_s   Nullable(Float64) COMMENT 'Seconds asleep in the night that ended on this date, without naps.',
    nap_s     Nullable(Float64) COMMENT 'Seconds asleep in the naps that began on this date.',
    walk_m    Nullable(Float64) COMMENT 'Metres walked or hiked, in the trips and workouts that began on this date.',
    run_m     Nullable(Float64) COMMENT 'Metres run.',
    ride_m    Nullable(Float64) COMMENT 'Metres by bicycle or scooter.',
    drive_m   Nullable(Float64) COMMENT 'Metres by car, as driver or passenger. A guessed or inferred trip counts as its kind.',
    transit_m Nullable(Float64) COMMENT 'Metres by bus, train or air.',
    home_s    Nullable(Float64) COMMENT 'Seconds at their home of the time: in stays or, where none was seen, from arriving to leaving.',
    work_s    Nullable(Float64) COMMENT 'Seconds at their workplace or school of the time, likewise.',
    tracked_s Nullable(Float64) COMMENT 'Seconds in any stay, or any trip that was seen. If it is low, the other times and distances may fall short.'
) AS SELECT household, person, toDate32('1970-01-01') + day AS date, toInt64(step_count) AS steps, night AS sleep_s,
    coalesce(nap, night * 0) AS nap_s, coalesce(walk, none) AS walk_m, coalesce(run, none) AS run_m, coalesce(ride, none) AS ride_m,
    coalesce(drive, none) AS drive_m, coalesce(transit, none) AS transit_m,
    if(stayed > 0 AND max(home) OVER own > 0, home, NULL) AS home_s, if(stayed > 0 AND max(work) OVER own > 0, work, NULL) AS work_s,
    nullIf(tracked, 0) AS tracked_s
FROM (
    SELECT household, person, day, maxIf(amount, figure = 'steps') AS step_count, sumIf(amount, figure = 'night') AS night,
        sumIf(amount, figure = 'nap') AS nap, sumIf(amount, figure = 'walk') AS walk, sumIf(amount, figure = 'run') AS run,
        sumIf(amount, figure = 'ride') AS ride, sumIf(amount, figure = 'drive') AS drive, sumIf(amount, figure = 'transit') AS transit,
        sumIf(seconds, seen) AS tracked, sumIf(seconds, still) AS stayed, sumIf(seconds, at_home) AS home, sumIf(seconds, at_work) AS work,
        if(tracked > 0, 0, NULL) AS none
    FROM (
        SELECT a.household AS household, if(whose = '', sole, whose) AS person, day, figure, amount,
            toInt64(0) AS seconds, false AS still, false AS seen, false AS at_home, false AS at_work
        FROM weft_store.daily_amounts AS a
        LEFT JOIN weft_store.sole_members AS m ON a.household = m.household
        UNION ALL
        SELECT household, person, day, '', NULL, seconds, still, seen, toBool(at_home), toBool(at_work) FROM weft_store.daily_times
    )
    GROUP BY household, person, day
    HAVING tracked > 0 OR stayed > 0 OR count(amount) > 0
)
WINDOW own AS (PARTITION BY household, person)
SETTINGS join_use_nulls = 0;
