// What the console's page gets from the service. The page imports these types, so this file imports nothing.

export interface Overview {
  environments: string[];
  apps: string[];
  messageTypes: string[];
  topics: { topic: string; environment: string }[];
}

export interface Difference {
  incompatibilityType: string;
  location: string;
  message: string;
  part: 'key' | 'value';
}

/** A deployed contract. */
export interface Link {
  appName: string;
  appVersion: string;
  role: 'CONSUMER' | 'PRODUCER';
  topic: string;
  messageType: string;
  messageTypeVersion: string;
}

/** A counterpart, with the fields at fault. */
export interface Misfit {
  appName: string;
  messageTypeVersion: string;
  locations: string[];
}

export interface CheckedLink extends Link {
  /** It is only presumed from another version of its app, or was stored without its key. */
  unknown: boolean;
  hasCounterpart: boolean;
  /** Without a counterpart, some topics of nearly the same name on which it would have one. */
  similarTopics: string[];
  conflicts: Misfit[];
  decoderDefects: Misfit[];
}

export interface Waiver {
  appName: string;
  appVersion: string;
  user: string;
  reason: string;
  /** How many it covers. */
  findings: number;
  until: string;
}

export interface EnvironmentView {
  links: CheckedLink[];
  waivers: Waiver[];
}

/** A deployed version whose contracts were not uploaded. */
export interface UnknownApp {
  appName: string;
  appVersion: string;
}

export interface MessageTypeView {
  messageType: string;
  deployed: Link[];
  /** Why there is no matrix. */
  problem?: string;
  commit?: string;
  /** Oldest first. */
  versions: { version: string; problem?: string; key?: string }[];
  omittedVersions: number;
  /** By reader, then by writer: how many differences there are, or null if a schema cannot be read. */
  matrix: (number | null)[][];
  /** Of the cell that was asked for. */
  differences?: Difference[];
  /** Deployed versions whose schema is no longer the registry's. */
  edited: string[];
  /** The pairs of versions that meet on a topic, judged by the schemas that are deployed. */
  inUse: { reader: string; writer: string; differences: Difference[] }[];
}

export type Step = Pick<Link, 'appName' | 'role' | 'topic' | 'messageTypeVersion'>;

/** With a `reason` nothing can be proved. With only a `message` there is no way. */
export type MigrationView = { steps: Step[]; shortest: boolean } | { message: string; reason?: string };

export interface HistoryView {
  entries: {
    action:
      'UPLOADED' | 'CONTRACT_DELETED' | 'RESERVED' | 'RESERVATION_CANCELLED' | 'WAIVED' | 'DEPLOYED' | 'UNDEPLOYED';
    appName: string;
    appVersion?: string;
    environment?: string;
    user?: string;
    reason?: string;
    contract?: Pick<Link, 'messageType' | 'messageTypeVersion' | 'topic'>;
    at: string;
  }[];
  next?: string;
}

export interface Remark {
  code: string;
  message: string;
}

export interface Update {
  version: string;
  safe: boolean;
  rollout: 'any-order' | 'consumers-first' | 'producers-first' | 'in-steps' | 'not-in-place';
  blockers: (Difference & Pick<Link, 'appName' | 'appVersion' | 'role' | 'topic'>)[];
  omittedBlockers?: number;
  notices: Remark[];
  refusals?: Remark[];
  problem?: string;
}

export interface AppView {
  deployments: { environment: string; appVersion: string }[];
  /** The one that `messageTypes` is about. */
  environment: string;
  contractsUnknown: boolean;
  waivers: Waiver[];
  /** The gate's answer for the version that was asked about, or else the deployed one. */
  gate?: { version: string; compatible: boolean; message: string } & Record<
    'warnings' | 'notices' | 'waived',
    Remark[]
  >;
  messageTypes: { messageType: string; currentValue: string; links: Link[]; problem?: string; updates: Update[] }[];
}
