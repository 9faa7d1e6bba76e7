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

export interface CheckedLink extends Link {
  hasCounterpart: boolean;
  /** The counterparts that it does not fit, each with the fields at fault. */
  conflicts: { appName: string; messageTypeVersion: string; locations: string[] }[];
}

export interface EnvironmentView {
  links: CheckedLink[];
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

export interface Remark {
  code: string;
  message: string;
}

export interface Update {
  version: string;
  safe: boolean;
  rollout: 'any-order' | 'consumers-first' | 'producers-first' | 'in-steps' | 'not-in-place';
  blockers: (Difference & Pick<Link, 'appName' | 'appVersion' | 'role' | 'topic'>)[];
  refusals?: Remark[];
  problem?: string;
}

export interface AppView {
  deployments: { environment: string; appVersion: string }[];
  /** The one that `messageTypes` is about. */
  environment: string;
  contractsUnknown: boolean;
  /** The gate's answer for the version that was asked about, or else the deployed one. */
  gate?: { version: string; compatible: boolean; message: string } & Record<
    'warnings' | 'notices' | 'waived',
    Remark[]
  >;
  messageTypes: { messageType: string; currentValue: string; links: Link[]; problem?: string; updates: Update[] }[];
}
