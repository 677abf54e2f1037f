-- Weft writes these columns itself. Their defaults give the same for rows that were stored without them.
ALTER TABLE weft_store.evidence
    ADD COLUMN IF NOT EXISTS entity LowCardinality(String) DEFAULT multiIf(
        type = 'location.fix', if(startsWith(source, 'car/'), 'Vehicle.CurrentLocation', ''),
        type NOT IN ('sensor.state', 'vehicle.signal', 'health.sample'), '',
        JSONExtractString(if(JSONHas(event, 'data'), JSONExtractRaw(event, 'data'), tryBase64Decode(JSONExtractString(event, 'data_base64'))),
            multiIf(type = 'sensor.state', 'entity', type = 'vehicle.signal', 'path', 'metric')))
        COMMENT 'The sensor, VSS path or metric that it reports on.',
    ADD COLUMN IF NOT EXISTS state String DEFAULT multiIf(
        type = 'sensor.state',
        JSONExtractString(if(JSONHas(event, 'data'), JSONExtractRaw(event, 'data'), tryBase64Decode(JSONExtractString(event, 'data_base64'))), 'state'),
        type NOT IN ('vehicle.signal', 'health.sample') OR value_number IS NOT NULL, '',
        JSONExtractRaw(if(JSONHas(event, 'data'), JSONExtractRaw(event, 'data'), tryBase64Decode(JSONExtractString(event, 'data_base64'))), 'value'))
        COMMENT 'A sensor''s state; or as JSON, a signal''s or sample''s value that is no number.';

-- Readers ask for what came after a position at every new event.
ALTER TABLE weft_store.evidence ADD INDEX IF NOT EXISTS by_position position TYPE minmax GRANULARITY 1;
