import { ApiProblems } from '@waypost/openapi';

export function ApiContractProblems(): ClassDecorator {
  return ApiProblems({
    400: 'A parameter or field is missing or malformed.',
    401: 'The credentials are missing or wrong.',
    403: 'The user may not do this.',
    503: 'The database or the registry cannot be read.',
  });
}
