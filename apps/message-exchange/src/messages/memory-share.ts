import { CallerKey } from '@waypost/concurrency';

/** A partner has two shares of the memory budget, so that its stalled uploads do not hold up its polls. */
export function shareOf(bpId: string, traffic: 'incoming' | 'outgoing'): CallerKey {
  return CallerKey.lane(CallerKey.partner(bpId), traffic);
}

/** An application has two as well, so that its large payloads do not hold up the rest. */
export function shareOfApplication(application: CallerKey, isLarge: boolean): CallerKey {
  return isLarge ? CallerKey.lane(application, 'large') : application;
}
