import { RequestShape, requiredText, strictBody, type InputOf } from '@waypost/http';
import { z } from 'zod';
import { appVersionPath, environment, name, trueOrFalse } from '../names.js';

const MAX_PLANNED_APPS = 50;
const MAX_REASON_BYTES = 1024;

const path = { ...appVersionPath, environment };
const strict = trueOrFalse.default(false).describe('Makes any warning a no.');
const baseline = trueOrFalse.default(false).describe("Excuses what the app's deployed version has wrong too.");
const rules = { query: { strict, baseline }, keepEmpty: ['strict', 'baseline'] };

export const requests = {
  check: new RequestShape({ path, ...rules }),
  reserve: new RequestShape({ path, ...rules, strict: true }),
  plan: new RequestShape({ path: { environment }, ...rules, strict: true }),
  alternatives: new RequestShape({ path, ...rules, strict: true }),
  cancel: new RequestShape({
    path,
    query: { started: trueOrFalse.default(true).describe('False says that none of its pods ran, so none wrote.') },
    keepEmpty: ['started'],
    strict: true,
  }),
  waive: new RequestShape({ path, strict: true }),
  uses: new RequestShape({
    path: { messageType: name },
    query: { env: environment.default('PROD') },
    keepEmpty: ['env'],
    strict: true,
  }),
};

export type GateInput<Route extends keyof typeof requests> = InputOf<(typeof requests)[Route]>;

export const planBody = strictBody({
  apps: z
    .array(strictBody(appVersionPath), 'must be a list')
    .min(1, 'must not be empty')
    .max(MAX_PLANNED_APPS, `is over the limit of ${MAX_PLANNED_APPS} apps`)
    .refine((apps) => new Set(apps.map(({ appName }) => appName)).size === apps.length, 'names an app twice'),
});

export const waiverBody = strictBody({ reason: requiredText(MAX_REASON_BYTES).trim() });
