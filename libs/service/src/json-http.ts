import { Global, Module } from '@nestjs/common';
import { InputLimits, LONGEST_JSON_BODY_MS } from '@waypost/http';
import { JsonTraffic } from './json-traffic.js';
import type { ServiceDefinition } from './run-service.js';

/** The HTTP options of a service whose request bodies are all JSON. */
export const jsonHttp: ServiceDefinition<{ limits: { maxValueBytes: number } }>['http'] = ({ limits }) => ({
  longestRequestMs: LONGEST_JSON_BODY_MS,
  quietReads: false,
  inputLimits: new InputLimits(limits.maxValueBytes),
});

@Global()
@Module({ providers: [JsonTraffic], exports: [JsonTraffic] })
export class JsonTrafficModule {}
