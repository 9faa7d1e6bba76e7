import { Global, Module } from '@nestjs/common';
import { InputLimits, LONGEST_JSON_BODY_MS } from '@waypost/http';
import type { ServiceDefinition } from './run-service.js';
import { JsonTraffic } from './sharing/json-traffic.js';

/** The HTTP options of a service whose request bodies are all JSON. */
export const jsonHttp: ServiceDefinition<{ limits: { maxValueBytes: number } }>['http'] = ({ limits }) => ({
  longestRequestMs: LONGEST_JSON_BODY_MS,
  quietReads: false,
  inputLimits: new InputLimits(limits.maxValueBytes),
});

@Global()
@Module({ providers: [JsonTraffic], exports: [JsonTraffic] })
export class JsonTrafficModule {}
