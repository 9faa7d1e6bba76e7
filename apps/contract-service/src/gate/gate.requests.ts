import { RequestShape, strictBody, type InputOf } from '@waypost/http';
import { z } from 'zod';
import { appVersionPath, environment } from '../names.js';

const MAX_PLANNED_APPS = 50;

const path = { ...appVersionPath, environment };
const query = {
  strict: z.stringbool({ error: 'must be true or false' }).default(false).describe('Makes any warning a no.'),
};

export const requests = {
  check: new RequestShape({ path, query, keepEmpty: ['strict'] }),
  reserve: new RequestShape({ path, query, keepEmpty: ['strict'], strict: true }),
  release: new RequestShape({ path, strict: true }),
  plan: new RequestShape({ path: { environment }, query, keepEmpty: ['strict'], strict: true }),
};

export type GateInput<Route extends keyof typeof requests> = InputOf<(typeof requests)[Route]>;

export const planBody = strictBody({
  apps: z
    .array(strictBody(appVersionPath), 'must be a list')
    .min(1, 'must not be empty')
    .max(MAX_PLANNED_APPS, `is over the limit of ${MAX_PLANNED_APPS} apps`)
    .refine((apps) => new Set(apps.map(({ appName }) => appName)).size === apps.length, 'names an app twice'),
});
