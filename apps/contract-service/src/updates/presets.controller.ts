import { Controller, Get, Inject, Req } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { RequireAccess } from '@waypost/auth';
import { Input, RequestShape, type InputOf } from '@waypost/http';
import { SETTINGS } from '@waypost/service';
import type { Request } from 'express';
import { z } from 'zod';
import appSpecific from '../../presets/app-specific.json' with { type: 'json' };
import ignoring from '../../presets/default.json' with { type: 'json' };
import global from '../../presets/global.json' with { type: 'json' };
import type { Settings } from '../settings.js';
import { strictUpdates } from './update.requests.js';

const PRESETS = { 'default.json': ignoring, 'app-specific.json': appSpecific, 'global.json': global };
const PLACEHOLDER = 'https://contracts.example';

const presetRequest = new RequestShape({
  path: {
    preset: z.enum(
      ['default.json', 'app-specific.json', 'global.json'],
      'must be default.json, app-specific.json or global.json',
    ),
  },
  query: { strict: strictUpdates },
  keepEmpty: ['strict'],
});

@Controller('api/presets')
@ApiTags('Dependency updates')
export class PresetsController {
  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  @Get(':preset')
  @RequireAccess('read')
  @ApiOperation({ summary: "Get a Renovate preset, with this service's address filled in" })
  @ApiResponse({ status: 200, description: 'The preset.' })
  getPreset(@Input(presetRequest) { preset, strict }: InputOf<typeof presetRequest>, @Req() request: Request): unknown {
    const scheme = request.get('x-forwarded-proto')?.includes('https') ? 'https' : 'http';
    const address =
      this.settings.messagecontract.publicUrl ?? `${scheme}://${request.host}${this.settings.server.contextPath}`;
    return JSON.parse(JSON.stringify(PRESETS[preset]), (_, value: unknown) => {
      if (typeof value !== 'string' || !value.startsWith(PLACEHOLDER)) return value;
      return `${address.replace(/\/+$/, '')}${value.slice(PLACEHOLDER.length)}${strict ? '&strict=true' : ''}`;
    });
  }
}
