rule_files: [alerts.yaml]
tests:
  - name: a service with lag alerts only if it has stopped reading
    interval: 30s
    input_series:
      - {series: 'weft_lag_records{service="archive"}', values: 5+0x30}
      - {series: 'weft_lag_records{service="derive"}', values: 5+5x30}
      - {series: 'weft_read_delay_seconds_count{service="archive"}', values: 0+10x30}
    alert_rule_test:
      - eval_time: 10m
        alertname: WeftStalled
        exp_alerts:
          - exp_labels: {severity: critical, service: derive}
            exp_annotations: {summary: "derive has records to read, and reads none."}
