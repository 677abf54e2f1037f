-- Places are named as they are read, because a name depends on the whole history. Their towns are
-- stored. Element 1 of each array is for the place, and element 2 for the origin. The wording is that
-- of package towns: wheres is its Where, labels Label, ats AtPlace, ends End, and marked Fill.
CREATE OR REPLACE VIEW weft_store.stretches AS
SELECT household, class, id, kind, people, body, position,
    fromUnixTimestamp64Nano(start_ns, 'UTC') AS start,
    fromUnixTimestamp64Nano(end_ns, 'UTC') AS end,
    toBool(closes > toUnixTimestamp64Nano(now64(9))) AS open,
    JSONExtract(body, 'sources', 'Array(String)') AS sources,
    [JSONExtract(body, 'place', 'Tuple(name String, lat Float64, lon Float64, town String, region String, country String, town_distance_m Float64)'),
     JSONExtract(body, 'origin', 'Tuple(name String, lat Float64, lon Float64, town String, region String, country String, town_distance_m Float64)')] AS points,
    -- Each point's nearest covering place is read by the name that it had then, as model.PlaceTime says.
    arrayMap(p -> arrayFirst(c -> c.1 <= c.3 AND (p.2 != 0 OR p.3 != 0),
        arraySort(arrayMap(g -> (geoDistance(p.3, p.2, g.3, g.2), g.1, g.4, g.5), places))), points) AS covering,
    arrayMap((p, c, at) -> arrayFirst(name -> name != '', [
        arrayPushBack(arrayMap(e -> e.1, arrayFilter(e -> at < parseDateTime64BestEffortOrZero(e.2, 9, 'UTC'), c.4)), c.2)[1],
        p.1]), arrayPushBack(points, points[2]), arrayPushBack(covering, covering[2]),
        [if(points[2].2 != 0 OR points[2].3 != 0, end, start), start, end]) AS called,
    -- An origin that hands its name on to the place, as in a move of house, goes by the one that it has afterwards.
    [called[1], if(called[1] != '' AND lowerUTF8(called[1]) = lowerUTF8(called[2]), called[3], called[2])] AS names,
    arrayMap(p -> multiIf(
        p.2 = 0 AND p.3 = 0, '',
        p.4 = '', concat('far from any town (', toDecimalString(p.2, 2), ', ', toDecimalString(p.3, 2), ')'),
        p.7 = 0, concat('in ', p.4),
        p.7 <= 25000, concat('near ', p.4),
        concat(toString(round(p.7 / 1000)), ' km from ', p.4)), points) AS wheres,
    arrayMap((name, w) -> multiIf(name != '', name, w != '', concat('a place ', w), 'an unknown place'), names, wheres) AS labels,
    arrayMap((name, w, label) -> if(name = '' AND w != '', w, concat('at ', label)), names, wheres, labels) AS ats,
    arrayMap((name, label, p, other) -> if(name = '' AND p.4 != '' AND p.7 = 0 AND other.4 != '' AND other.4 != p.4, p.4, label),
        names, labels, points, arrayReverse(points)) AS ends,
    multiIf(names[1] != '' AND names[1] = names[2] AND greatest(abs(points[1].2 - points[2].2), abs(points[1].3 - points[2].3)) <= 0.005,
        concat('from ', names[1], ' and back'),
        names != ['', ''] OR points[1].4 = '' OR wheres[1] != wheres[2], '',
        points[1].7 = 0, concat('within ', points[1].4),
        points[1].7 <= 25000, wheres[1],
        concat('at ', labels[1])) AS locally,
    arrayMap(text -> replaceAll(replaceAll(replaceAll(replaceAll(
            if(locally = '', text, replaceRegexpAll(text, ' from (\x02 to \x01|\x01 to \x02)', ' \x03')),
            ' at \x01', concat(' ', ats[1])), ' at \x02', concat(' ', ats[2])), '\x01', ends[1]), '\x02', ends[2]),
        [JSONExtractString(body, 'summary'), JSONExtractString(body, 'title')]) AS marked,
    replaceAll(marked[1], '\x03', locally) AS summary,
    replaceAll(marked[2], '\x03', locally) AS title
FROM weft_store.shared_items
LEFT JOIN (
    SELECT household, groupArray(JSONExtract(body, 'Tuple(name String, lat Float64, lon Float64, radius_m Float64, earlier Array(Tuple(name String, until String)))')) AS places
    FROM weft_store.shared_items
    WHERE class = 'entity' AND JSONExtractFloat(body, 'radius_m') > 0 AND JSONExtractString(body, 'name') != ''
    GROUP BY household
) AS gazetteer USING household
WHERE class IN ('scene', 'episode');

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
    inferred            Bool COMMENT 'Whether nothing saw the trip, which took place at some time between start and end.'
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
    JSONExtractString(body, 'why') AS why, position,
    points[1].town AS town, points[1].region AS region, points[1].country AS country,
    points[1].town_distance_m AS town_distance_m, points[2].town AS origin_town, points[2].region AS origin_region,
    points[2].country AS origin_country,
    if(kind IN ('walk', 'ride', 'drive', 'transit'), JSONExtractFloat(body, 'mode_confidence'), NULL) AS mode_confidence,
    toBool(JSONExtractBool(body, 'inferred')) AS inferred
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
    town_distance_m Float64 COMMENT 'Metres from the centre of town; 0 within it.'
) AS SELECT household, id, kind, start, end, open, people, title,
    summary, JSONExtract(body, 'keywords', 'Array(String)') AS keywords, sources, names[1] AS place,
    JSONExtract(body, 'scenes', 'Array(String)') AS scenes, position,
    points[1].town AS town, points[1].region AS region, points[1].country AS country,
    points[1].town_distance_m AS town_distance_m
FROM weft_store.stretches
WHERE class = 'episode';

CREATE OR REPLACE VIEW weft.entities (
    household String COMMENT 'The household that it belongs to.',
    id        String COMMENT 'What facts call it.',
    kind      String COMMENT 'Such as person, place, device or thing.',
    name      String COMMENT 'Its usual name.',
    aliases   Array(String) COMMENT 'Its other names, numbers and addresses.',
    lat       Nullable(Float64) COMMENT 'The latitude of a place.',
    lon       Nullable(Float64) COMMENT 'The longitude of a place.',
    radius_m  Nullable(Float64) COMMENT 'How far a place reaches, in metres.',
    position  String COMMENT 'Where in the log it last changed.',
    town      String COMMENT 'The town that a place is in or nearest to; empty if none is within 200 km.',
    region    String COMMENT 'The state or province of town, where known.',
    country   String COMMENT 'The country of town, in English.',
    town_distance_m Float64 COMMENT 'Metres from the centre of town; 0 within it.'
) AS SELECT household, id, kind, JSONExtractString(body, 'name') AS name,
    JSONExtract(body, 'aliases', 'Array(String)') AS aliases,
    JSONExtract(body, 'lat', 'Nullable(Float64)') AS lat,
    JSONExtract(body, 'lon', 'Nullable(Float64)') AS lon,
    JSONExtract(body, 'radius_m', 'Nullable(Float64)') AS radius_m, position,
    JSONExtractString(body, 'town') AS town, JSONExtractString(body, 'region') AS region,
    JSONExtractString(body, 'country') AS country, JSONExtractFloat(body, 'town_distance_m') AS town_distance_m
FROM weft_store.shared_items
WHERE class = 'entity';
