const [EXCHANGE, CONTRACTS, HOST] = ['message-exchange', 'contract-service', 'search-item-host'];

const gauge = (series, bad, good) => ({ bad: { [series]: () => bad }, good: { [series]: () => good } });
/** `harmless` is a series of the same counter that may grow. */
const counter = (series, harmless) => ({
  bad: { [series]: (step) => step },
  good: { [series]: () => 7, ...(harmless && { [harmless]: (step) => step }) },
});
const problem = (status, code) =>
  counter(`waypost_problems_total{status="${status}",code="${code}"}`, 'waypost_problems_total{status="404",code="A"}');
const index = (metric, state) => `search_index_${metric}{index="a",type="A",state="${state}"}`;
const gitTaking = (seconds) =>
  Object.fromEntries(
    ['1', '5', '20', '+Inf'].map((le) => [
      `contract_registry_operation_seconds_bucket{le="${le}",command="fetch",outcome="success"}`,
      (step) => (Number(le) < seconds ? 0 : step),
    ]),
  );

/**
 * Each way for an alert to fire. `bad` and `good` give, for each series, its value at the nth scrape: `bad` must fire the
 * alert, and `good`, which is as near to that as possible, must not.
 */
export const FAULTS = [
  ...[EXCHANGE, CONTRACTS, HOST].map((job) => ['WaypostDown', job, gauge('up', 0, 1)]),
  ['WaypostInternalErrors', HOST, problem(500, 'INTERNAL_ERROR')],
  ['WaypostUnavailable', CONTRACTS, problem(503, 'DATABASE_UNAVAILABLE')],
  ...['received', 'sent', 'status', 'received_avro', 'sent_avro'].map((event) => [
    'ExchangeEventsLate',
    EXCHANGE,
    gauge(`exchange_${event}_event_backlog_age_seconds`, 301, 300),
  ]),
  ['ExchangeScansLate', EXCHANGE, gauge('exchange_scan_backlog_age_seconds', 601, 600)],
  [
    'ExchangeMessagesBlocked',
    EXCHANGE,
    counter(
      'exchange_scan_verdicts_total{status="THREATS_FOUND"}',
      'exchange_scan_verdicts_total{status="NO_THREATS_FOUND"}',
    ),
  ],
  ['ExchangeMessagesOverdue', EXCHANGE, gauge('exchange_overdue_messages{direction="outbound"}', 1, 0)],
  ['ExchangeMessagesUnanswered', EXCHANGE, gauge('exchange_unanswered_messages{direction="inbound"}', 1, 0)],
  ['ExchangePayloadDamaged', EXCHANGE, counter('exchange_damaged_payloads_total{direction="inbound"}')],
  [
    'ExchangeMessagesExpired',
    EXCHANGE,
    counter(
      'exchange_status_changes_total{direction="outbound",status="EXPIRED"}',
      'exchange_status_changes_total{direction="outbound",status="DOWNLOADED"}',
    ),
  ],
  ['ExchangePartnerLimited', EXCHANGE, problem(429, 'QUOTA_EXCEEDED')],
  ['ExchangeSnapshotOld', EXCHANGE, gauge('exchange_oldest_snapshot_age_transactions', 20_001, 20_000)],
  ['ContractRegistrySlow', CONTRACTS, { bad: gitTaking(6), good: gitTaking(4) }],
  [
    'ContractUpdatesWithheld',
    CONTRACTS,
    counter(
      'contract_fail_closed_total{reason="UNKNOWN_CONTRACTS"}',
      'contract_fail_closed_total{reason="NO_COUNTERPART"}',
    ),
  ],
  [
    'SearchEventsMalformed',
    HOST,
    counter('search_events_total{outcome="malformed"}', 'search_events_total{outcome="stored"}'),
  ],
  ['SearchConsumerStopped', HOST, gauge('kafka_consumer_running', 0, 1)],
  ['SearchIndexBehind', HOST, gauge(index('lag_seconds', 'LIVE'), 301, 300)],
  ['SearchIndexBehind', HOST, gauge(index('lag_seconds', 'FILLING'), 21_601, 21_600)],
  ['SearchDocumentsFailing', HOST, gauge(index('failed_documents', 'LIVE'), 1, 0)],
  [
    'SearchDocumentsFailing',
    HOST,
    {
      bad: { [index('failed_documents', 'HELD')]: () => 0 },
      good: { [index('failed_documents', 'RETIRED')]: () => 1 },
    },
  ],
].map(([alert, job, values], number) => ({ alert, job, number, series: Object.keys(values.bad)[0], ...values }));
