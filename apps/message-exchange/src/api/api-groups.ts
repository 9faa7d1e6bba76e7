import type { ApiGroup } from '@waypost/openapi';
import type { Code } from '../problems.js';
import type { Settings } from '../settings.js';
import { examplesFor } from './api-examples.js';
import { InternalTrackingModule, InternalV3Module } from './internal/internal-v3.module.js';
import {
  PartnerTrackingModule,
  PartnerUploadsModule,
  PartnerV3Module,
  PartnerV4Module,
} from './partner/partner-api.modules.js';
import { XML } from './transfer/media-types.js';
import { withPayloadsOf } from './transfer/payload-descriptions.js';

const common: Pick<ApiGroup<Code>, 'authentication' | 'problems'> = {
  authentication: 'bearer',
  problems: [
    'INVALID_REQUEST',
    'UNAUTHORIZED',
    'FORBIDDEN',
    'SHARE_EXCEEDED',
    'REPLICA_BUSY',
    'DATABASE_UNAVAILABLE',
    'ISSUER_UNAVAILABLE',
  ],
};

/** Swagger UI lists them in this order, and opens on the first. */
export function apiGroups({ messageexchange: { api } }: Settings): ApiGroup[] {
  const shared = { ...common, examples: examplesFor(api.mediaTypes) };
  return [
    {
      name: 'partner',
      title: 'Partner API, whole',
      description:
        'A business partner uploads and collects messages, answers them with receipts, and reads the statuses of its uploads. Resumable uploads are in the description `partner-v4-uploads`.',
      version: '4',
      ...shared,
      problems: [...shared.problems, 'PARTNER_SUSPENDED'],
      modules: [PartnerV4Module, PartnerTrackingModule],
      // The partners' gateway passes on only what lies below `/api/partner`.
      alsoAt: '/api/partner/openapi.json',
      complete: withPayloadsOf(api.mediaTypes),
    },
    {
      name: 'internal',
      title: 'Internal API, whole',
      description:
        'An internal application publishes and collects messages, answers them with receipts, and reads their statuses. Operators also manage partners.',
      version: '3',
      ...shared,
      problems: [...shared.problems, 'NO_TEAM'],
      modules: [InternalV3Module, InternalTrackingModule],
      complete: withPayloadsOf(api.mediaTypes),
    },
    {
      name: 'partner-v4',
      title: 'Partner API',
      description: 'A business partner uploads messages, and collects those that are published to it.',
      version: '4',
      ...shared,
      problems: [...shared.problems, 'PARTNER_SUSPENDED'],
      modules: [PartnerV4Module],
      complete: withPayloadsOf(api.mediaTypes),
    },
    {
      name: 'partner-v3',
      title: 'Partner API (deprecated)',
      description: 'The same mailbox as in version 4, for XML only.',
      version: '3',
      ...shared,
      problems: [...shared.problems, 'PARTNER_SUSPENDED'],
      modules: [PartnerV3Module],
      complete: withPayloadsOf([XML]),
    },
    {
      name: 'internal-v3',
      title: 'Internal API',
      description: 'An internal application publishes messages to partners, and collects those that they upload.',
      version: '3',
      ...shared,
      problems: [...shared.problems, 'NO_TEAM'],
      modules: [InternalV3Module],
      complete: withPayloadsOf(api.mediaTypes),
    },
    {
      name: 'partner-v4-tracking',
      title: 'Partner API: tracking',
      description: 'A business partner answers messages, and learns what became of its uploads.',
      version: '4',
      ...shared,
      problems: [...shared.problems, 'PARTNER_SUSPENDED'],
      modules: [PartnerTrackingModule],
    },
    {
      name: 'partner-v4-uploads',
      title: 'Partner API: resumable uploads',
      description: 'A business partner uploads a large message in pieces, with any client of the protocol tus 1.0.',
      version: '4',
      ...shared,
      problems: [...shared.problems, 'PARTNER_SUSPENDED', 'TUS_VERSION_UNSUPPORTED'],
      modules: [PartnerUploadsModule],
    },
    {
      name: 'internal-v3-tracking',
      title: 'Internal API: tracking',
      description: 'Applications and operators follow, answer, withdraw and erase messages, and manage partners.',
      version: '3',
      ...shared,
      problems: [...shared.problems, 'NO_TEAM'],
      modules: [InternalTrackingModule],
    },
  ];
}
