# The rules assume that Weft's processes are scraped as the job "weft".
groups:
  - name: weft
    rules:
      - alert: WeftDown
        expr: up{job="weft"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not answer."}
      - alert: WeftEngineDown
        expr: min by (engine) (weft_engine_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "A process cannot reach {{ $labels.engine }}."}
      - alert: WeftRefusingEvents
        expr: sum(rate(weft_ingest_failures_total[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Ingest cannot write the log. Check the disks and NATS."}
      - alert: WeftLogHasGaps
        expr: max(weft_log_open_gaps) > 0
        labels: {severity: critical}
        annotations: {summary: "The log has lost records. weft verify names them, and weft repair restores them from a backup."}
      - alert: WeftOverloaded
        expr: sum(rate(weft_ingest_overloads_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Gateways are being told to wait."}
      - alert: WeftRejectingEvents
        expr: sum(rate(weft_ingest_events_total{outcome="rejected"}[15m])) > 0.05 * sum(rate(weft_ingest_events_total[15m]))
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Over 5% of events are invalid. GET refusals says why."}
      - alert: WeftStalled
        expr: >-
          max by (service) (weft_lag_records{service!="index"}) > 0
          unless on (service) sum by (service) (rate(weft_read_delay_seconds_count[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.service }} has records to read, and reads none."}
      - alert: WeftBehind
        expr: histogram_quantile(0.99, sum by (le, service) (rate(weft_read_delay_seconds_bucket[5m]))) > 30
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.service }} reads records over 30 s late. Add workers, unless it is replaying."}
      - alert: WeftIndexBehind
        expr: min_over_time(max(weft_lag_records{service="index"})[1h:1m]) > 10000
        labels: {severity: warning}
        annotations: {summary: "Vectors are behind, so recall finds new memory by its words alone."}
      - alert: WeftDeriveFault
        expr: increase(weft_derive_faults_total[1h]) > 0
        labels: {severity: critical}
        annotations: {summary: "A fault stopped a household's memory. The process's log names it."}
      - alert: WeftWebhookFailing
        expr: sum(weft_webhooks{state!="ok"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "A webhook is failing or disabled. The log of api names it, and weft webhook list says why."}
