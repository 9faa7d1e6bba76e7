/** Names a partner's share of the memory budget. It has two, so that its stalled uploads do not hold up its polls. */
export function shareOf(bpId: string, traffic: 'uploads' | 'reads'): string {
  return `${traffic} ${bpId}`;
}

/** An application has two as well, so that its large payloads do not hold up the rest. */
export function shareOfApplication(subject: string, traffic: 'large' | 'small'): string {
  return `${traffic} ${subject}`;
}
