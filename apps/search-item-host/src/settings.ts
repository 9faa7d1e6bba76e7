import { bearerSettings, claimPointer } from '@waypost/auth';
import { datasourceSettings } from '@waypost/database';
import { DEFAULT_RECEIVED_TOPIC, kafkaSettings, topicName } from '@waypost/kafka';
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
    // Named as in the exchange, so that one value can configure both.
    messageexchange: section({
      kafka: section({ topic: section({ messageReceived: topicName().default(DEFAULT_RECEIVED_TOPIC) }) }),
    }),
    searchitem: section({
      indexTypes: indexTypeSettings,
      fixedOwner: flag().default(false),
      projectionTimeout: duration(60).default(1000),
      maxWaitingProjections: integer(1, 100_000).default(256),
      maxPageSize: integer(1, 100_000).default(10_000),
      receivedMessages: section({
        groupId: text().trim().default('search-item-host'),
        retention: duration().default(14 * 86_400_000),
      }),
      changes: section({
        deletionRetention: duration().default(90 * 86_400_000),
        maxWait: duration(3600).default(60_000),
        maxWaiting: integer(1, 100_000).default(64),
      }),
      search: section({ tenantClaim: claimPointer().optional(), timeout: duration(60).default(5000) }),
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
