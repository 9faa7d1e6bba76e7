/**
 * Names a share of the memory budget. Each kind of traffic with a partner has its own, so that its stalled uploads hold
 * up neither its polls nor the applications.
 */
export function shareOf(bpId: string, traffic: 'uploads' | 'reads' | 'applications'): string {
  return `${traffic} ${bpId}`;
}
