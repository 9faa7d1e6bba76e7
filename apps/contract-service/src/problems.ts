import { ApiProblemCodes } from '@waypost/openapi';
import { COMMON_PROBLEMS, problemsOf, type Catalogue } from '@waypost/problems';
import type { FaultReason } from '@waypost/registry';

/** The registry was read, and lacks what was asked for. That makes an upload 400, and a query empty. */
export const REGISTRY_FAULTS = {
  REGISTRY_NOT_ALLOWED: [400, 'The registryUrl is not among the allowed URLs.'],
  REVISION_NOT_FOUND: [400, 'The registry has no such branch or commit.'],
  DESCRIPTOR_NOT_FOUND: [400, 'The message type has no descriptor.'],
  AMBIGUOUS_DESCRIPTOR: [400, 'The message type has several descriptors.'],
  MALFORMED_DESCRIPTOR: [400, 'The descriptor cannot be read.'],
  MALFORMED_VERSION: [400, 'The descriptor lists the version twice.'],
  UNREADABLE_SCHEMA: [400, 'The version or its schema is missing, or cannot be read.'],
} satisfies Catalogue<FaultReason>;

export const CONTRACT_PROBLEMS = {
  ...COMMON_PROBLEMS,
  ...REGISTRY_FAULTS,
  REGISTRY_UNAVAILABLE: [503, 'The registry cannot be read.'],
} satisfies Catalogue;

export type Code = keyof typeof CONTRACT_PROBLEMS;
export const problem = problemsOf(CONTRACT_PROBLEMS);
export const ApiProblems: (...codes: Code[]) => MethodDecorator = ApiProblemCodes;
