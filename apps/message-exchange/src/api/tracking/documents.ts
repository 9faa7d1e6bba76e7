import { Inject, Injectable } from '@nestjs/common';
import { onlyUtf8, parseOrRefuse, readJson } from '@waypost/http';
import { SETTINGS } from '@waypost/service';
import type { Request } from 'express';
import type { z } from 'zod';
import type { Settings } from '../../settings.js';

const MAX_BODY_BYTES = 32_768;

/** Reads the small JSON bodies of the tracking routes. */
@Injectable()
export class Documents {
  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  async read<Body>(request: Request, schema: z.ZodType<Body>): Promise<Body> {
    const limits = { ...this.settings.limits, maxJsonBytes: MAX_BODY_BYTES };
    return parseOrRefuse(schema, (await readJson(request, limits, onlyUtf8)).value);
  }
}
