import {
  applyDecorators,
  Controller,
  Delete,
  Head,
  HttpCode,
  Inject,
  Options,
  Patch,
  Post,
  Req,
  Res,
  UseGuards,
} from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { callerOf, RequirePartnerRole } from '@waypost/auth';
import { bodyTooLarge, Input, toHeaderValue } from '@waypost/http';
import { invalidRequest } from '@waypost/problems';
import { SETTINGS } from '@waypost/service';
import type { Request, RequestHandler, Response } from 'express';
import { bareMediaType } from '../../messages/media-type.js';
import type { ResumableUpload } from '../../messages/store/tables/upload.entities.js';
import { problem, type Code } from '../../problems.js';
import { offsetOf, ResumableUploads } from '../../resumable/resumable-uploads.js';
import type { Settings } from '../../settings.js';
import { ApiProblems } from '../transfer/descriptions.js';
import { messageOf } from '../transfer/fields.js';
import { storableName } from '../transfer/file-names.js';
import { Uploads } from '../transfer/uploads.js';
import { tus, TUS_VERSION, type TusInput } from './resumable.requests.js';
import { SuspensionGuard } from './suspension.guard.js';

const PIECE = 'application/offset+octet-stream';
const OVERRIDES = ['HEAD', 'PATCH', 'DELETE'];

/** Runs before the guard, so that refusals name the version too. Some clients can send no PATCH, and name it in a header. */
export const speakTus: RequestHandler = (request, response, next) => {
  const override = request.get('x-http-method-override')?.toUpperCase() ?? '';
  if (request.method === 'POST' && OVERRIDES.includes(override)) request.method = override;
  response.set({ 'tus-resumable': TUS_VERSION, 'cache-control': 'no-store' });
  if (request.method === 'OPTIONS' || request.get('tus-resumable') === TUS_VERSION) next();
  else next(problem('TUS_VERSION_UNSUPPORTED', undefined, { headers: { 'tus-version': TUS_VERSION } }));
};

const Answers = (status: number, summary: string, description: string, ...headers: string[]): MethodDecorator =>
  applyDecorators(
    HttpCode(status),
    RequirePartnerRole('b2bmessagein_#write'),
    ApiOperation({ summary }),
    ApiResponse({
      status,
      description,
      headers: Object.fromEntries(headers.map((name) => [name, { schema: { type: 'string' } }])),
    }),
  );

const OF_INTAKE: Code[] = [
  'TYPE_NOT_ALLOWED',
  'QUOTA_EXCEEDED',
  'TOO_MANY_UPLOADS',
  'BODY_TOO_LARGE',
  'DIGEST_MISMATCH',
  'MESSAGE_CONFLICT',
  'MESSAGE_EXPIRED',
  'MESSAGE_WITHDRAWN',
];
const FULL_OFFSET = 'An offset that equals the length means that the message is durably stored.';

/** The protocol tus 1.0, with its extensions creation, expiration and termination. */
@Controller('api/partner/v4/uploads')
@UseGuards(SuspensionGuard)
@ApiTags('Resumable uploads')
export class ResumableController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly resumable: ResumableUploads,
    private readonly uploads: Uploads,
  ) {}

  @Options()
  @Answers(
    204,
    'Ask what the exchange supports',
    'Resumable uploads are offered.',
    'tus-version',
    'tus-extension',
    'tus-max-size',
  )
  describe(@Input(tus.describe) _: unknown, @Res({ passthrough: true }) response: Response): void {
    response.set({
      'tus-version': TUS_VERSION,
      'tus-extension': 'creation,expiration,termination',
      'tus-max-size': this.uploads.maxBytes,
    });
  }

  @Post()
  @Answers(
    201,
    'Create an upload, in place of an earlier one of the same message',
    'Send the payload to this location.',
    'location',
    'upload-offset',
    'upload-expires',
  )
  @ApiProblems('MEDIA_TYPE_NOT_ACCEPTED', ...OF_INTAKE)
  async create(
    @Input(tus.create) input: TusInput<'create'>,
    @Res({ passthrough: true }) response: Response,
  ): Promise<void> {
    const [request, size, { header, filetype, filename }] = [
      response.req,
      input['upload-length'],
      input['upload-metadata'],
    ];
    if (Number(request.get('content-length')) > 0)
      throw invalidRequest('The POST takes no body. Send the payload with PATCH.');
    const message = messageOf(
      { ...input, messageId: input['message-id'], 'content-type': filetype },
      request,
      this.uploads.mediaTypes,
    );
    message.fileName = storableName(filename) ?? message.fileName;
    if (size > this.uploads.maxBytes) throw bodyTooLarge(this.uploads.maxBytes);
    const digests = input['repr-digest'] ?? input['content-digest'] ?? {};
    const upload = await this.resumable.create({ message, digests, metadata: header }, size, callerOf(request));
    response.set({
      ...progressOf(upload),
      location: `${this.settings.server.contextPath}/api/partner/v4/uploads/${upload.id}`,
    });
  }

  @Head(':uploadId')
  @Answers(
    200,
    'Ask how much has arrived',
    FULL_OFFSET,
    'upload-offset',
    'upload-length',
    'upload-metadata',
    'upload-expires',
  )
  @ApiProblems('UPLOAD_NOT_FOUND')
  async offset(@Input(tus.one) input: TusInput<'one'>, @Res({ passthrough: true }) response: Response): Promise<void> {
    const upload = await this.resumable.find(input['bp-id'], input.uploadId);
    response.set({
      ...progressOf(upload),
      'upload-length': upload.size,
      'upload-metadata': toHeaderValue(upload.declaration.metadata),
    });
  }

  @Patch(':uploadId')
  @Answers(204, 'Send the bytes that follow the offset', FULL_OFFSET, 'upload-offset', 'upload-expires')
  @ApiConsumes(PIECE)
  @ApiBody({ schema: { type: 'string', format: 'binary' } })
  @ApiProblems(
    'UPLOAD_NOT_FOUND',
    'OFFSET_CONFLICT',
    'UNSUPPORTED_MEDIA_TYPE',
    'UNSUPPORTED_CONTENT_ENCODING',
    'REQUEST_TIMEOUT',
    'STORAGE_UNAVAILABLE',
    'STORAGE_FULL',
    'UPLOAD_OVERTAKEN',
    ...OF_INTAKE,
  )
  async append(
    @Input(tus.append) input: TusInput<'append'>,
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
  ): Promise<void> {
    if (bareMediaType(request.get('content-type') ?? '') !== PIECE)
      throw problem('UNSUPPORTED_MEDIA_TYPE', `Header content-type must be ${PIECE}.`);
    const [upload, offset] = [await this.resumable.find(input['bp-id'], input.uploadId), input['upload-offset']];
    const body = this.uploads.readPiece(request, upload.size - offset);
    response.set(progressOf(await this.resumable.append(upload, offset, body, callerOf(request))));
  }

  @Delete(':uploadId')
  @Answers(204, 'Give an upload up', 'Its parts will be removed. A message that is stored stays.')
  @ApiProblems('UPLOAD_NOT_FOUND')
  remove(@Input(tus.one) input: TusInput<'one'>): Promise<void> {
    return this.resumable.remove(input['bp-id'], input.uploadId);
  }
}

function progressOf(upload: ResumableUpload): Record<string, string | number> {
  return { 'upload-offset': offsetOf(upload), 'upload-expires': upload.expiresAt.toUTCString() };
}
