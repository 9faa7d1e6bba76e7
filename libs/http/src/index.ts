export { charsetOf } from './charset.js';
export { Input } from './input.decorator.js';
export { LONGEST_JSON_BODY_MS, readJsonText } from './json-body.js';
export { bodyTooLarge, readBody, type BodyLimits } from './request-body.js';
export { InputLimits, RequestShape, type InputOf } from './request-shape.js';
export { headerText, toHeaderValue } from './request-text.js';
export { sendCreated, sendText } from './answers.js';
export { parseOrRefuse, requiredText, wholeNumber } from './values.js';
