import { requiredText } from '@waypost/http';
import { z } from 'zod';

/** Short enough that two of them fit in one index entry. */
export const name = requiredText(1024).trim();
export const environment = requiredText(255)
  .trim()
  .toUpperCase()
  .describe('In any letter case; it is stored in upper case.');
export const role = name.toUpperCase().pipe(z.enum(['CONSUMER', 'PRODUCER'], 'must be CONSUMER or PRODUCER'));
export type Role = z.output<typeof role>;

export const trueOrFalse = z.stringbool({ error: 'must be true or false' });

export const appVersionPath = { appName: name, appVersion: name };

export const kafkaTopic = name.regex(
  /^(?!\.\.?$)[\w.-]{1,249}$/,
  'is no Kafka topic, which has at most 249 ASCII letters, digits, dots, underscores and hyphens',
);

export interface AppVersion {
  appName: string;
  appVersion: string;
}

/** A version of an app in an environment. */
export interface Deployment extends AppVersion {
  environment: string;
}
