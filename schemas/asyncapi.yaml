asyncapi: 3.0.0
info:
  title: Weft over NATS
  version: "1"
  description: |
    Gateways publish events, and assistants hear scenes, episodes, facts, states and alerts as they change.
    The topics are core NATS and keep nothing. To miss nothing, pull the same messages from your token's
    durable JetStream consumer (`NAME`, of the stream `WEFT_FEED_NAME`), or use `GET stream` (openapi.json).
    Those also send `stream.reset`, and the second `stream.current`.
defaultContentType: application/json

servers:
  local:
    host: 127.0.0.1:4222
    protocol: nats
    description: What `weft up` listens on by default.
    security:
      - type: apiKey
        in: user
        description: A Weft token, as the NATS token.

operations:
  ingest:
    action: receive
    summary: Publish with any JetStream client. The acknowledgement means that the events are on disk.
    channel: {$ref: "#/channels/ingest"}
    reply: {channel: {$ref: "#/channels/inbox"}}
  ingestAs:
    action: receive
    summary: The same for a gateway's or an assistant's token, which awaits replies under its own inbox prefix.
    channel: {$ref: "#/channels/ingestAs"}
    reply: {channel: {$ref: "#/channels/inbox"}}
  scenes: {action: send, channel: {$ref: "#/channels/scenes"}}
  episodes: {action: send, channel: {$ref: "#/channels/episodes"}}
  facts: {action: send, channel: {$ref: "#/channels/facts"}}
  states: {action: send, channel: {$ref: "#/channels/states"}}
  alerts: {action: send, channel: {$ref: "#/channels/alerts"}}
  privateScenes: {action: send, channel: {$ref: "#/channels/privateScenes"}}
  privateEpisodes: {action: send, channel: {$ref: "#/channels/privateEpisodes"}}
  privateFacts: {action: send, channel: {$ref: "#/channels/privateFacts"}}
  privateStates: {action: send, channel: {$ref: "#/channels/privateStates"}}
  privateAlerts: {action: send, channel: {$ref: "#/channels/privateAlerts"}}
  resets: {action: send, channel: {$ref: "#/channels/resets"}}

channels:
  ingest:
    address: weft.ingest.{household}
    parameters:
      household: &household {description: The household's handle.}
    messages: &events
      events: {$ref: "#/components/messages/events"}
  ingestAs:
    address: weft.ingest.{household}.{gateway}
    parameters:
      household: *household
      gateway: {description: The token's name.}
    messages: *events
  inbox:
    address: null
    description: The publisher's reply subject, which must be an inbox.
    messages:
      acknowledgement: {$ref: "#/components/messages/acknowledgement"}

  scenes:
    address: weft.scenes.{household}.{person}.{kind}
    description: A scene is published once for each participant, under one id. A closed scene can reopen.
    parameters: &topic
      household: *household
      person: {description: "A person's handle, or _ when unknown."}
      kind: {description: Its kind. Clients must tolerate new ones.}
    messages: &scene
      scene: {$ref: "#/components/messages/scene"}
      removal: &removal {$ref: "#/components/messages/removal"}
  episodes:
    address: weft.episodes.{household}.{person}.{kind}
    parameters: *topic
    messages: &episode
      episode: {$ref: "#/components/messages/episode"}
      removal: *removal
  facts:
    address: weft.facts.{household}.{person}.{kind}
    parameters: *topic
    messages: &fact
      fact: {$ref: "#/components/messages/fact"}
      removal: *removal
  states:
    address: weft.states.{household}.{person}.{kind}
    description: Changes of what `GET states` lists. A measurement is sent at most once in 5 seconds. Of two messages about one state, the later `seen` wins.
    parameters: &stateTopic
      household: *household
      person: {description: "A person's handle, or _ when the event names nobody."}
      kind: {description: "A sensor's device class, a metric, or a word for a car's signal. Clients must tolerate new ones."}
    messages: &state
      state: {$ref: "#/components/messages/state"}
  alerts:
    address: weft.alerts.{household}.{person}.{kind}
    description: An alert is published once for each person whom it concerns. The clock alone can change it, so positions do not order its messages.
    parameters: &alertTopic
      household: *household
      person: {description: "A person's handle, or _ for the whole household."}
      kind: {description: "hazard, left_open, left_behind, leave_now, late, silent or custom. Clients must tolerate new ones."}
    messages: &alert
      alert: {$ref: "#/components/messages/alert"}
      clearing: {$ref: "#/components/messages/clearing"}

  privateScenes:
    address: weft.private.{household}.{person}.scenes.{kind}
    description: &private What one person's private evidence adds to their own view. Only they and the owner may subscribe.
    parameters: *topic
    messages: *scene
  privateEpisodes:
    address: weft.private.{household}.{person}.episodes.{kind}
    description: *private
    parameters: *topic
    messages: *episode
  privateFacts:
    address: weft.private.{household}.{person}.facts.{kind}
    description: *private
    parameters: *topic
    messages: *fact
  privateStates:
    address: weft.private.{household}.{person}.states.{kind}
    description: *private
    parameters: *stateTopic
    messages: *state
  privateAlerts:
    address: weft.private.{household}.{person}.alerts.{kind}
    description: *private
    parameters: *alertTopic
    messages: *alert

  resets:
    address: weft.stream.{household}.reset
    description: No topic has it. It comes only from a durable consumer, which sends nothing more until it is acknowledged.
    parameters:
      household: *household
    messages:
      reset: {$ref: "#/components/messages/reset"}

components:
  messages:
    events:
      summary: One event, or an array of them. The good events of an array are kept.
      description: With a ce-specversion header, the message is in CloudEvents' binary mode, and its payload is one event's data.
      payload:
        oneOf:
          - $ref: events/event.json
          - {type: array, items: {$ref: events/event.json}}
    acknowledgement:
      summary: JetStream's publish acknowledgement. An error names each rejected index and field; code 503 means try again.
      payload:
        type: object
        required: [stream, seq]
        properties:
          stream: {type: string}
          seq: {type: integer}
          duplicate: {type: boolean}
          accepted: {type: integer}
          rejected: {type: array, items: {$ref: "openapi.json#/components/schemas/IngestRejection"}}
          position: {$ref: "openapi.json#/components/schemas/Position"}
          error:
            type: object
            required: [code, err_code, description]
            properties: {code: {type: integer}, err_code: {type: integer}, description: {type: string}}
    scene:
      payload:
        allOf:
          - $ref: "#/components/schemas/Change"
          - properties:
              type: {enum: [scene.opened, scene.updated, scene.closed]}
              data: {$ref: "openapi.json#/components/schemas/Scene"}
    episode:
      payload:
        allOf:
          - $ref: "#/components/schemas/Change"
          - properties:
              type: {enum: [episode.opened, episode.updated, episode.closed]}
              data: {$ref: "openapi.json#/components/schemas/Episode"}
    fact:
      payload:
        allOf:
          - $ref: "#/components/schemas/Change"
          - properties:
              type: {enum: [fact.opened, fact.updated, fact.closed]}
              data: {$ref: "openapi.json#/components/schemas/Fact"}
    state:
      payload:
        allOf:
          - $ref: "#/components/schemas/Change"
          - properties:
              type: {const: state.changed}
              data: {$ref: "openapi.json#/components/schemas/State"}
    alert:
      payload:
        allOf:
          - $ref: "#/components/schemas/Change"
          - properties:
              type: {enum: [alert.raised, alert.updated]}
              data: {$ref: "openapi.json#/components/schemas/Alert"}
    clearing:
      summary: The alert's last form or, after a forget or a restart, only its id and kind.
      payload:
        allOf:
          - $ref: "#/components/schemas/Change"
          - properties:
              type: {const: alert.cleared}
              data:
                type: object
                required: [id, kind]
                properties: {id: {type: string}, kind: {type: string}}
    removal:
      summary: It was merged, split or forgotten, or has left this subject.
      payload:
        allOf:
          - $ref: "#/components/schemas/Change"
          - properties:
              type: {enum: [scene.removed, episode.removed, fact.removed]}
              data:
                type: object
                required: [id, position, replaced_by]
                properties:
                  id: {type: string}
                  position: {$ref: "openapi.json#/components/schemas/Position"}
                  replaced_by: {type: array, items: {type: string}}
    reset:
      summary: "What changed is no longer known. Discard what you kept: all of memory follows."
      payload:
        allOf:
          - $ref: "#/components/schemas/Notice"
          - properties:
              type: {const: stream.reset}
    current:
      summary: The catch-up is over. It comes once on every connection to `GET stream`, and nowhere else.
      payload:
        allOf:
          - $ref: "#/components/schemas/Notice"
          - properties:
              type: {const: stream.current}

  schemas:
    Notice:
      description: A CloudEvent about the delivery itself.
      type: object
      required: [specversion, id, source, type, time, position, live, data]
      properties:
        specversion: {const: "1.0"}
        id: {type: string}
        source: {type: string, description: weft/HOUSEHOLD}
        time: {type: string, format: date-time, description: When it was published.}
        position: {$ref: "openapi.json#/components/schemas/Position"}
        live: {const: false}
        data: {type: object, description: Empty.}
    Change:
      description: A CloudEvent.
      type: object
      required: [specversion, id, source, type, subject, time, position, live, data]
      properties:
        specversion: {const: "1.0"}
        id: {type: string}
        source: {type: string, description: weft/HOUSEHOLD}
        subject: {type: string, description: "The id of what changed."}
        time: {type: string, format: date-time, description: When it was published.}
        position: {$ref: "openapi.json#/components/schemas/Position"}
        live: {type: boolean, description: False for backfill. The data repeats it.}
