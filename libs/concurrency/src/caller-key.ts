declare const made: unique symbol;

/** Names who takes turns, or holds a share. Only the functions below make one, so two kinds of caller never share a key. */
export type CallerKey = string & { [made]: true };

const keyOf = (kind: string, name: string): CallerKey => `${kind} ${name}` as CallerKey;

export const CallerKey = {
  partner: (bpId: string): CallerKey => keyOf('partner', bpId),
  /** An application or a person, by the subject of its token or by its user name. */
  client: (name: string): CallerKey => keyOf('client', name),
  /** Work that is done for no single client, such as the sweep or the projections of one type. */
  task: (name: string): CallerKey => keyOf('task', name),
  /** A second share of one caller, so that one kind of its traffic cannot hold up another. */
  lane: (caller: CallerKey, traffic: 'incoming' | 'outgoing' | 'large' | 'refused'): CallerKey =>
    keyOf(traffic, caller),
};
