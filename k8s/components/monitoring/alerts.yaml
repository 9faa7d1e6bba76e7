# The rules expect each service to be scraped as a job of its own name.
# What follows the line `spec:` is also a rule file for a Prometheus without the Operator.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: waypost
  labels: { app.kubernetes.io/part-of: waypost }
spec:
  groups:
    - name: waypost
      rules:
        - alert: WaypostDown
          # Remove the `absent` line of a service that you do not run.
          expr: |
            max by (namespace, job) (up{job=~"message-exchange|contract-service|search-item-host"}) == 0
            or absent(up{job="message-exchange"})
            or absent(up{job="contract-service"})
            or absent(up{job="search-item-host"})
          for: 2m
          labels: { severity: critical }
          annotations:
            summary: '{{ $labels.job }} has no replica that answers.'
            runbook: docs/operation/reference/runbook.md#waypostdown
        - alert: WaypostInternalErrors
          expr: sum by (namespace, job) (increase(waypost_problems_total{status="500"}[10m])) > 0
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.job }} has answered with status 500.'
            runbook: docs/operation/reference/runbook.md#waypostinternalerrors
        - alert: WaypostUnavailable
          expr: sum by (namespace, job, code) (rate(waypost_problems_total{status="503"}[2m])) > 0
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: '{{ $labels.job }} keeps answering {{ $labels.code }}.'
            runbook: docs/operation/reference/runbook.md#waypostunavailable
        - alert: ExchangeEventsLate
          expr: |
            max by (namespace, job) (exchange_received_event_backlog_age_seconds) > 300
            or max by (namespace, job) (exchange_sent_event_backlog_age_seconds) > 300
            or max by (namespace, job) (exchange_status_event_backlog_age_seconds) > 300
            or max by (namespace, job) (exchange_received_avro_event_backlog_age_seconds) > 300
            or max by (namespace, job) (exchange_sent_avro_event_backlog_age_seconds) > 300
          for: 2m
          labels: { severity: critical }
          annotations:
            summary: An event has waited over five minutes for the broker.
            runbook: docs/operation/reference/runbook.md#exchangeeventslate
        - alert: ExchangeScansLate
          expr: max by (namespace, job) (exchange_scan_backlog_age_seconds) > 600
          for: 2m
          labels: { severity: critical }
          annotations:
            summary: A message has waited over ten minutes for its malware scan.
            runbook: docs/operation/reference/runbook.md#exchangescanslate
        - alert: ExchangeMessagesBlocked
          expr: sum by (namespace, job, status) (increase(exchange_scan_verdicts_total{status!="NO_THREATS_FOUND"}[15m])) > 0
          labels: { severity: warning }
          annotations:
            summary: A message is blocked as {{ $labels.status }}.
            runbook: docs/operation/reference/runbook.md#exchangemessagesblocked
        - alert: ExchangeMessagesOverdue
          expr: max by (namespace, job, direction) (exchange_overdue_messages) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: '{{ $value }} {{ $labels.direction }} messages are overdue.'
            runbook: docs/operation/reference/runbook.md#exchangemessagesoverdue
        - alert: ExchangeMessagesUnanswered
          expr: max by (namespace, job, direction) (exchange_unanswered_messages) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: '{{ $value }} {{ $labels.direction }} messages were downloaded, and lack their receipt.'
            runbook: docs/operation/reference/runbook.md#exchangemessagesunanswered
        - alert: ExchangePayloadDamaged
          expr: sum by (namespace, job, direction) (increase(exchange_damaged_payloads_total[1h])) > 0
          labels: { severity: critical }
          annotations:
            summary: The stored payload of an {{ $labels.direction }} message differs from its SHA-256.
            runbook: docs/operation/reference/runbook.md#exchangepayloaddamaged
        - alert: ExchangeMessagesExpired
          expr: sum by (namespace, job, direction) (increase(exchange_status_changes_total{status="EXPIRED"}[1h])) > 0
          labels: { severity: critical }
          annotations:
            summary: An {{ $labels.direction }} message has expired without being collected.
            runbook: docs/operation/reference/runbook.md#exchangemessagesexpired
        - alert: ExchangePartnerLimited
          expr: sum by (namespace, job, code) (rate(waypost_problems_total{status="429"}[5m])) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: A partner keeps meeting {{ $labels.code }}.
            runbook: docs/operation/reference/runbook.md#exchangepartnerlimited
        - alert: ExchangeSnapshotOld
          expr: max by (namespace, job) (exchange_oldest_snapshot_age_transactions) > 20000
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: An open snapshot of the database is {{ $value }} transactions old, and slows down writes.
            runbook: docs/operation/reference/runbook.md#exchangesnapshotold
        - alert: ContractRegistrySlow
          expr: histogram_quantile(0.9, sum by (namespace, job, le) (rate(contract_registry_operation_seconds_bucket[15m]))) > 5
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: A tenth of the git operations take over five seconds.
            runbook: docs/operation/reference/runbook.md#contractregistryslow
        - alert: ContractUpdatesWithheld
          expr: sum by (namespace, job, reason) (increase(contract_fail_closed_total{reason!~"NO_DEPLOYED_CONTRACTS|APP_NOT_DEPLOYED|NO_COUNTERPART"}[6h])) > 0
          for: 6h
          labels: { severity: warning }
          annotations:
            summary: Updates are withheld because of {{ $labels.reason }}.
            runbook: docs/operation/reference/runbook.md#contractupdateswithheld
        - alert: SearchEventsMalformed
          expr: sum by (namespace, job) (increase(search_events_total{outcome="malformed"}[15m])) > 0
          labels: { severity: warning }
          annotations:
            summary: The search item host has passed over a malformed event.
            runbook: docs/operation/reference/runbook.md#searcheventsmalformed
        - alert: SearchConsumerStopped
          expr: max by (namespace, job) (avg_over_time(kafka_consumer_running[10m])) < 0.9
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: The search item host is not consuming events.
            runbook: docs/operation/reference/runbook.md#searchconsumerstopped
        - alert: SearchIndexBehind
          expr: >-
            max by (namespace, job, type) (search_index_lag_seconds{state="LIVE"}) > 300
            or max by (namespace, job, type) (search_index_lag_seconds{state="FILLING"}) > 6 * 3600
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: An index of {{ $labels.type }} does not keep up with its objects.
            runbook: docs/operation/reference/runbook.md#searchindexbehind
        - alert: SearchDocumentsFailing
          expr: >-
            max by (namespace, job, type) (search_index_failed_documents{state!="RETIRED"}) > 0
            or max by (namespace, job, type) (search_index_failed_documents{state="HELD"})
          for: 30m
          labels: { severity: warning }
          annotations:
            summary: Objects of {{ $labels.type }} cannot be found, or a new index is held back.
            runbook: docs/operation/reference/runbook.md#searchdocumentsfailing
