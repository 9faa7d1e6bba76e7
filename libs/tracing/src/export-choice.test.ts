import { exportChoiceOf } from './export-choice.js';

const ON = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318' };

test.each([
  {},
  { OTEL_EXPORTER_OTLP_ENDPOINT: ' ' },
  { OTEL_SERVICE_NAME: 'a', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' },
  { ...ON, OTEL_SDK_DISABLED: 'TRUE' },
  { ...ON, OTEL_TRACES_EXPORTER: 'none' },
])('with %j, traces are not wanted', (environment) => {
  expect(exportChoiceOf(environment)).toEqual({});
});

test.each([
  [ON, 'http/protobuf'],
  [{ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'https://127.0.0.1/traces' }, 'http/protobuf'],
  [{ ...ON, OTEL_SDK_DISABLED: 'false', OTEL_TRACES_EXPORTER: 'console, otlp' }, 'http/protobuf'],
  [{ ...ON, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc', OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json' }, 'http/json'],
])('with %j, traces are sent as %s', (environment, protocol) => {
  expect(exportChoiceOf(environment)).toEqual({ protocol });
});

test.each([
  ['OTEL_EXPORTER_OTLP_ENDPOINT', 'collector:4318'],
  ['OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'http://'],
  ['OTEL_EXPORTER_OTLP_PROTOCOL', 'grpc'],
  ['OTEL_TRACES_EXPORTER', 'zipkin'],
])('%s=%s is a fault that names the variable', (name, value) => {
  expect(exportChoiceOf({ ...ON, [name]: value })).toEqual({ fault: expect.stringContaining(`${name} must be`) });
});
