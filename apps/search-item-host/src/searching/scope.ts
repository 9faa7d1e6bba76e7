import type { Caller, ClaimPath } from '@waypost/auth';
import { CallerKey } from '@waypost/concurrency';
import { z } from 'zod';
import { problem } from '../problems.js';

/** The objects that a caller may find: all, or those whose origin has one of these values. */
export type Scope = 'all' | { field: 'tenant' | 'bp_id'; values: string[] };

const PERMISSION = 'search_#read';
const tenants = z.array(z.string().min(1)).min(1);

/** Throws a 403 problem for a caller that may find nothing. */
export function scopeOf(caller: Caller, tenantClaim?: ClaimPath): Scope {
  const role = caller.roleName(PERMISSION);
  const partners = caller.partnersWith(role);
  if (partners.length > 0) return { field: 'bp_id', values: partners };
  if (!caller.userRoles.includes(role)) throw problem('FORBIDDEN', `The token lacks the role ${role}.`);
  if (!tenantClaim) return 'all';
  const { data: values } = tenants.safeParse([caller.claim(tenantClaim)].flat());
  if (values) return { field: 'tenant', values };
  throw problem(
    'FORBIDDEN',
    `The token's claim /${tenantClaim.join('/')} must be a tenant or a list of them, as text.`,
  );
}

/** Whose turn and share a search takes. A gateway may give the tokens of all partners one subject. */
export function searcherOf(caller: Caller): CallerKey {
  const [partner] = caller.partnersWith(caller.roleName(PERMISSION));
  return partner === undefined ? caller.key : CallerKey.partner(partner);
}
