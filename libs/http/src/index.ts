export { sendJsonArray, sendText, WithStatus } from './answers.js';
export { Input } from './input.decorator.js';
export { LONGEST_JSON_BODY_MS, onlyUtf8, readJson, type JsonLimits } from './json-body.js';
export { bodyTooLarge, readBody, refuseContentEncoding, type BodyLimits } from './request-body.js';
export { InputLimits, RequestShape, type InputOf } from './request-shape.js';
export { charsetOf, headerText, headerValueText, toHeaderValue } from './request-text.js';
export { streamBody } from './streamed-body.js';
export { parseOrRefuse, requiredText, strictBody, wholeNumber } from './values.js';
export { jsonSchemaOf } from './json-schema.js';
