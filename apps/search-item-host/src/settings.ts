import { bearerSettings, claimPointer } from '@waypost/auth';
import { datasourceSettings } from '@waypost/database';
import { kafkaSettings, receivedTopicSetting } from '@waypost/kafka';
import { jsonLimitSettings, serviceSettings } from '@waypost/service';
import { duration, flag, integer, section, text } from '@waypost/settings';
import { z } from 'zod';
import { indexTypeSettings } from './index-types/index-type.js';
import { openSearchSettings } from './indexing/opensearch-settings.js';
import { faultOfNames } from './indexing/wanted-index.js';

export const hostSettings = z
  .object({
    ...serviceSettings,
    datasource: datasourceSettings,
    security: bearerSettings,
    kafka: kafkaSettings,
    limits: section(jsonLimitSettings),
    messageexchange: section({
      kafka: section({
        topic: section({
          messageReceived: receivedTopicSetting,
        }),
      }),
    }),
    searchitem: section({
      indexTypes: indexTypeSettings.describe(
        'The types of objects, each with the fields of its search item, as a list.',
      ),
      fixedOwner: flag()
        .default(false)
        .describe("Refuses, with 409, a version whose `tenant` or `bp_id` differs from its object's."),
      projectionTimeout: duration(60)
        .default(1000)
        .describe(
          'The most processor time for one projection, after which the look-up gets 422. A projection also ends after ten times this time on the clock.',
        ),
      maxWaitingProjections: integer(1, 100_000)
        .default(256)
        .describe('The most look-ups of one index type that wait on a replica. Further look-ups get 503.'),
      maxPageSize: integer(1, 100_000)
        .default(10_000)
        .describe('The largest `size` of a page. A larger `size` is lowered to this.'),
      receivedMessages: section({
        groupId: text()
          .trim()
          .default('search-item-host')
          .describe('The Kafka consumer group in which the host reads the events about uploads.'),
        retention: duration()
          .default(14 * 86_400_000)
          .describe('How long an upload stays findable as a `B2BMessage`.'),
      }),
      changes: section({
        deletionRetention: duration()
          .default(90 * 86_400_000)
          .describe('How long the feed of changes keeps a deletion, and how long a final purge refuses writes.'),
        maxWait: duration(3600)
          .default(60_000)
          .describe('The longest `Prefer: wait` on the feed of changes. A longer wait is shortened to this.'),
        maxWaiting: integer(1, 100_000)
          .default(64)
          .describe('The most waiting polls of one caller on a replica. Further polls get 429.'),
      }),
      search: section({
        tenantClaim: claimPointer()
          .optional()
          .describe(
            'A JSON Pointer to the tenant or tenants in a token. With it, a user finds only the objects of those tenants.',
          ),
        timeout: duration(60)
          .default(5000)
          .describe('How long OpenSearch may work on one search, after which the search gets 400.'),
      }),
      opensearch: openSearchSettings,
    }).superRefine(
      ({ opensearch, indexTypes }, context) => {
        const message = opensearch.url && faultOfNames(indexTypes.map(({ originType }) => originType));
        if (message) context.addIssue({ code: 'custom', path: ['indexTypes'], message });
      },
      { when: ({ issues }) => issues.length === 0 },
    ),
  })
  .refine(
    ({ security }) => security.oauth2.resourceserver.authorizationServer ?? !security.oauth2.resourceserver.b2bGateway,
    {
      path: ['security', 'oauth2', 'resourceserver', 'authorizationServer', 'issuer'],
      error: 'is required',
    },
  );

export type Settings = z.output<typeof hostSettings>;
