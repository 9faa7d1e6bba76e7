import { Tabs } from '@waypost/console/page';
import type { JSX } from 'preact';

interface Props {
  environments: string[];
  current?: string;
  addressFor: (environment: string) => string;
  noteFor?: (environment: string) => string | undefined;
}

export function EnvironmentTabs({ environments, current, addressFor, noteFor }: Props): JSX.Element {
  const tabs = environments.map((title) => ({ title, address: addressFor(title), note: noteFor?.(title) }));
  return <Tabs label="Environments" tabs={tabs} current={current} />;
}
