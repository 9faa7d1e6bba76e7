import { applyDecorators } from '@nestjs/common';
import { ApiResponse } from '@nestjs/swagger';
import { ApiProblems } from '@waypost/openapi';

// The OpenAPI responses that the three APIs have in common.

export function ApiExchangeProblems(): ClassDecorator {
  return ApiProblems({
    400: 'A parameter, a header or the body is missing or malformed.',
    401: 'The bearer token is missing or not valid.',
    403: 'The token lacks the role.',
    503: 'Something that the service needs is down. Send the same request again after `Retry-After`.',
  });
}

export function ApiUpload(): MethodDecorator {
  return applyDecorators(
    ApiResponse({
      status: 201,
      description: 'The message is durably stored, now or by an earlier request with the same payload.',
    }),
    ApiProblems({
      406: 'The media type is not accepted.',
      408: 'The body came too slowly.',
      409: 'Another message has this id, or the message with this id has expired.',
      413: 'The body is too large.',
      415: 'The body has a content encoding.',
      429: 'This partner has too many uploads under way.',
    }),
  );
}

export function ApiDownload(ownHeaders: string[] = []): MethodDecorator {
  const headers = Object.fromEntries(
    [...ownHeaders, 'etag', 'repr-digest'].map((name) => [name, { schema: { type: 'string' } }]),
  );
  return applyDecorators(
    ApiResponse({ status: 200, description: 'The payload, as it was sent.', headers }),
    ApiResponse({ status: 206, description: 'The range that was asked for.', headers }),
    ApiResponse({ status: 304, description: 'The payload has the `ETag` in `if-none-match`.' }),
    ApiProblems({
      404: 'There is no such message, or it has expired.',
      406: '`Accept` does not allow the media type of the message.',
      416: 'The range is outside the payload.',
      429: 'This partner has too many large downloads under way, or too many polls waiting.',
    }),
  );
}

export function ApiWait(): MethodDecorator {
  return ApiProblems({ 429: 'This client has too many polls waiting.' });
}
