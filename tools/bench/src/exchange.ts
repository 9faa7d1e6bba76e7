import { LocalService, newDatabase, sql, TestIssuer } from '@waypost/testing';

export const PARTNERS = 50;
export const [PARTNER_API, INTERNAL_API] = ['/api/partner/v4/messages', '/api/internal/v3/messages'];

export interface Exchange {
  service: LocalService;
  databaseUrl: string;
  /** Partners are named `p0`, `p1` and so on. */
  partnerToken: (partner: number) => string;
  applicationToken: string;
}

export async function startExchange(
  settings: Record<string, unknown> = {},
  given?: string,
  workspace?: string,
  environment?: NodeJS.ProcessEnv,
): Promise<Exchange> {
  const [gateway, own, databaseUrl] = [
    await TestIssuer.start(),
    await TestIssuer.start(),
    given ?? (await newDatabase()),
  ];
  if ((await sql(databaseUrl, 'SHOW fsync'))[0]?.fsync !== 'on')
    throw new Error('The benchmarks need a server with fsync on.');
  const service = await LocalService.start(
    'message-exchange',
    {
      'datasource.url': databaseUrl,
      'security.oauth2.resourceserver': {
        systemName: 'b',
        b2bGateway: { issuer: gateway.url },
        authorizationServer: { issuer: own.url },
      },
      ...settings,
    },
    { workspace, environment },
  );
  const partnerToken = (partner: number): string =>
    gateway.bearer({ bproles: { [`p${partner}`]: ['b_@b2bmessagein_#write', 'b_@b2bmessageout_#read'] } });
  return {
    service,
    databaseUrl,
    partnerToken,
    applicationToken: own.bearer({
      userroles: ['b_@b2bmessageout_#write', 'b_@b2bmessagein_#read', 'b_@b2boperations_#read'],
    }),
  };
}

export function seededId(partner: number, position: number): string {
  return `${position.toString(16).padStart(8, '0')}-0000-4000-8000-${partner.toString(16).padStart(12, '0')}`;
}

/**
 * Fills the partners' mailboxes in turn, as traffic would. In each mailbox every value of every filter has ten
 * messages, spread evenly, so a filtered poll gives the same number however many are stored.
 */
export async function seed(databaseUrl: string, perPartner: number, payloadBytes: number): Promise<void> {
  await sql(
    databaseUrl,
    `INSERT INTO mailbox (bp_id, last_position) SELECT 'p' || n, ${perPartner} FROM generate_series(0, ${PARTNERS - 1}) n ORDER BY n;
     INSERT INTO outbound_message (mailbox_id, message_id, position, sent_at, expires_at, size, message_type, content_type,
       topic_name, group_id, partner_topic, partner_external_reference, sha256, payload)
     SELECT partner + 1, (lpad(to_hex(position), 8, '0') || '000040008000' || lpad(to_hex(partner), 12, '0'))::uuid, position,
       now(), now() + interval '14 days', ${payloadBytes}, 'order', 'application/xml', label, label, label, label, sha256(payload), payload
     FROM generate_series(0, ${perPartner * PARTNERS - 1}) n, convert_to(repeat('x', ${payloadBytes}), 'UTF8') payload,
       LATERAL (SELECT n % ${PARTNERS} AS partner, n / ${PARTNERS} + 1 AS position, 'v' || (n / ${PARTNERS}) % ${perPartner / 10} AS label) m`,
  );
  await sql(databaseUrl, 'VACUUM ANALYZE');
}

/** Each value of a filter is on every second message, so `v0` for one filter and `v1` for another match none. */
export async function seedOneMailbox(
  databaseUrl: string,
  partner: number,
  count: number,
  metadata?: string,
): Promise<void> {
  await sql(
    databaseUrl,
    `WITH box AS (INSERT INTO mailbox (bp_id, last_position) VALUES ($1, $2::int) RETURNING id)
     INSERT INTO outbound_message (mailbox_id, message_id, position, sent_at, expires_at, size, message_type, content_type,
       topic_name, group_id, partner_topic, partner_external_reference, metadata, sha256, payload)
     SELECT id, lpad(to_hex(n), 32, '0')::uuid, n, now(), now() + interval '14 days', 1, 'order', 'application/xml',
       label, label, label, label, $3, sha256('x'), 'x'
     FROM box, generate_series(1, $2::int) n, concat('v', n % 2) label`,
    [`p${partner}`, count, metadata],
  );
  await sql(databaseUrl, 'VACUUM ANALYZE outbound_message');
}
