CREATE OR REPLACE VIEW weft_store.current_evidence AS
SELECT * FROM weft_store.evidence FINAL
WHERE NOT deleted AND (item = '' OR (household, source, id) IN (
    SELECT household, source, argMax(id, (revision, id)) FROM weft_store.evidence
    WHERE item != '' GROUP BY household, source, item));

CREATE OR REPLACE VIEW weft_store.shared_items AS
SELECT household, class, id, kind, people, body, closes, start AS start_ns, end AS end_ns,
    concat('p', leftPad(lower(hex(version)), 16, '0')) AS position
FROM weft_store.items FINAL
WHERE viewer = '' AND NOT removed;

-- Places are named as they are read, because a name depends on the whole history. Element 1 of
-- points, names and labels is the place, and element 2 the origin.
CREATE OR REPLACE VIEW weft_store.stretches AS
SELECT household, class, id, kind, people, body, position,
    fromUnixTimestamp64Nano(start_ns, 'UTC') AS start,
    fromUnixTimestamp64Nano(end_ns, 'UTC') AS end,
    toBool(closes > toUnixTimestamp64Nano(now64(9))) AS open,
    JSONExtract(body, 'sources', 'Array(String)') AS sources,
    [JSONExtract(body, 'place', 'Tuple(name String, lat Float64, lon Float64)'),
     JSONExtract(body, 'origin', 'Tuple(name String, lat Float64, lon Float64)')] AS points,
    arrayMap(p -> arrayFirst(name -> name != '', [
        arrayFirst(c -> c.1 <= c.3 AND (p.2 != 0 OR p.3 != 0),
            arraySort(arrayMap(g -> (geoDistance(p.3, p.2, g.3, g.2), g.1, g.4), places))).2,
        p.1]), points) AS names,
    arrayMap((name, p) -> multiIf(name != '', name, p.2 = 0 AND p.3 = 0, 'an unknown place',
        concat('(', toDecimalString(p.2, 4), ', ', toDecimalString(p.3, 4), ')')), names, points) AS labels,
    replaceAll(replaceAll(JSONExtractString(body, 'summary'), '\x01', labels[1]), '\x02', labels[2]) AS summary
FROM weft_store.shared_items
LEFT JOIN (
    SELECT household, groupArray(JSONExtract(body, 'Tuple(name String, lat Float64, lon Float64, radius_m Float64)')) AS places
    FROM weft_store.shared_items
    WHERE class = 'entity' AND JSONExtractFloat(body, 'radius_m') > 0 AND JSONExtractString(body, 'name') != ''
    GROUP BY household
) AS gazetteer USING household
WHERE class IN ('scene', 'episode');

CREATE OR REPLACE VIEW weft.evidence (
    household    String COMMENT 'The household that it belongs to.',
    source       String COMMENT 'The device, as FAMILY/DEVICE.',
    id           String COMMENT 'With the source, its identity.',
    type         String COMMENT 'The event type, such as location.fix.',
    person       String COMMENT 'Whom it is about; empty if unknown.',
    time         DateTime64(9, 'UTC') COMMENT 'When it was observed, or the start of its interval.',
    end          DateTime64(9, 'UTC') COMMENT 'The end of its interval; equal to time for an instant.',
    utc_offset   Int32 COMMENT 'The offset of the published time, in seconds east of UTC.',
    received     DateTime64(9, 'UTC') COMMENT 'When it entered the log.',
    position     String COMMENT 'Where it entered the log.',
    data         String COMMENT 'Its data, as JSON.',
    value_number Nullable(Float64) COMMENT 'The value or state, if that is a number.',
    unit         String COMMENT 'The unit of value_number.'
) AS SELECT household, source, id, type, person, time,
    fromUnixTimestamp64Nano(toUnixTimestamp64Nano(time) + duration, 'UTC') AS end, utc_offset,
    fromUnixTimestamp64Nano(e.received, 'UTC') AS received,
    concat('p', leftPad(lower(hex(e.position)), 16, '0')) AS position,
    if(JSONHas(event, 'data'), JSONExtractRaw(event, 'data'), tryBase64Decode(JSONExtractString(event, 'data_base64'))) AS data,
    value_number, unit
FROM weft_store.current_evidence AS e
WHERE NOT private;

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
    position            String COMMENT 'Where in the log it last changed.'
) AS SELECT household, id, kind, JSONExtractString(body, 'activity') AS activity, start, end,
    toInt32(toUnixTimestamp64Milli(parseDateTime64BestEffort(left(JSONExtractString(body, 'start'), 19), 3, 'UTC')) / 1000
        - floor(toUnixTimestamp64Milli(start) / 1000)) AS utc_offset,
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
    JSONExtractString(body, 'why') AS why, position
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
    position  String COMMENT 'Where in the log it last changed.'
) AS SELECT household, id, kind, start, end, open, people,
    replaceAll(replaceAll(JSONExtractString(body, 'title'), '\x01', labels[1]), '\x02', labels[2]) AS title,
    summary, JSONExtract(body, 'keywords', 'Array(String)') AS keywords, sources, names[1] AS place,
    JSONExtract(body, 'scenes', 'Array(String)') AS scenes, position
FROM weft_store.stretches
WHERE class = 'episode';

CREATE OR REPLACE VIEW weft.days (
    household String COMMENT 'The household that it belongs to.',
    date      Date32 COMMENT 'The local date.',
    people    Array(String) COMMENT 'Who appears in it.',
    summary   String COMMENT 'The day in a few sentences.',
    position  String COMMENT 'Where in the log it last changed.'
) AS SELECT household, toDate32OrZero(id) AS date, people, JSONExtractString(body, 'summary') AS summary, position
FROM weft_store.shared_items
WHERE class = 'day';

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
    position      String COMMENT 'Where in the log it last changed.'
) AS SELECT household, id, kind,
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
    JSONExtract(body, 'evidence', 'Array(Tuple(source String, id String))') AS evidence, position
FROM weft_store.shared_items
WHERE class = 'fact';

CREATE OR REPLACE VIEW weft.entities (
    household String COMMENT 'The household that it belongs to.',
    id        String COMMENT 'What facts call it.',
    kind      String COMMENT 'Such as person, place, device or thing.',
    name      String COMMENT 'Its usual name.',
    aliases   Array(String) COMMENT 'Its other names, numbers and addresses.',
    lat       Nullable(Float64) COMMENT 'The latitude of a place.',
    lon       Nullable(Float64) COMMENT 'The longitude of a place.',
    radius_m  Nullable(Float64) COMMENT 'How far a place reaches, in metres.',
    position  String COMMENT 'Where in the log it last changed.'
) AS SELECT household, id, kind, JSONExtractString(body, 'name') AS name,
    JSONExtract(body, 'aliases', 'Array(String)') AS aliases,
    JSONExtract(body, 'lat', 'Nullable(Float64)') AS lat,
    JSONExtract(body, 'lon', 'Nullable(Float64)') AS lon,
    JSONExtract(body, 'radius_m', 'Nullable(Float64)') AS radius_m, position
FROM weft_store.shared_items
WHERE class = 'entity';

CREATE OR REPLACE VIEW weft.edges (
    household  String COMMENT 'The household that it belongs to.',
    fact       String COMMENT 'The id of the fact that makes the edge.',
    entity     String COMMENT 'The entity that it starts from.',
    property   String COMMENT 'The relation.',
    object     String COMMENT 'The entity that it leads to.',
    valid_from DateTime64(9, 'UTC') COMMENT 'When it began to hold.',
    valid_to   Nullable(DateTime64(9, 'UTC')) COMMENT 'When it ceased to hold; NULL while it holds.',
    confidence Float64 COMMENT 'From 0 to 1.'
) AS SELECT household, id AS fact, entity, property, object, valid_from, valid_to, confidence
FROM weft.facts
WHERE object != '';

CREATE OR REPLACE VIEW weft.links (
    household String COMMENT 'The household that it belongs to.',
    scene     String COMMENT 'The id of the scene.',
    relation  String COMMENT 'belong or causal.',
    source    String COMMENT 'The source of the linked event.',
    id        String COMMENT 'The id of the linked event.',
    reason    String COMMENT 'Why they are linked.'
) AS SELECT household, s.id AS scene, JSONExtractString(link, 'relation') AS relation,
    JSONExtractString(link, 'event', 'source') AS source, JSONExtractString(link, 'event', 'id') AS id,
    JSONExtractString(link, 'reason') AS reason
FROM weft_store.shared_items AS s
ARRAY JOIN JSONExtractArrayRaw(body, 'links') AS link
WHERE class = 'scene';

-- A scene holds a dense track's events by spans of time, and other events one by one.
CREATE OR REPLACE VIEW weft.scene_members (
    household String COMMENT 'The household that it belongs to.',
    scene     String COMMENT 'The id of the scene.',
    source    String COMMENT 'The source of the event that it holds.',
    id        String COMMENT 'The id of the event that it holds.'
) AS SELECT e.household AS household, s.scene AS scene, e.source AS source, e.id AS id
FROM (
    SELECT toString(household) AS household, toString(track) AS track, toUnixTimestamp64Nano(time) AS at, source, id
    FROM weft_store.current_evidence WHERE NOT private
) AS e
ASOF JOIN (
    SELECT toString(household) AS household, id AS scene, JSONExtractString(span, 'track') AS track,
        JSONExtractInt(span, 'from') AS first, JSONExtractInt(span, 'to') AS last
    FROM weft_store.shared_items ARRAY JOIN JSONExtractArrayRaw(body, 'spans') AS span
    WHERE class = 'scene'
) AS s ON e.household = s.household AND e.track = s.track AND e.at >= s.first
WHERE e.at <= s.last
UNION ALL
SELECT household, s.id AS scene, JSONExtractString(ref, 'source') AS source, JSONExtractString(ref, 'id') AS id
FROM weft_store.shared_items AS s
ARRAY JOIN JSONExtractArrayRaw(body, 'refs') AS ref
WHERE class = 'scene';
