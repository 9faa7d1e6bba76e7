export {
  HOME,
  matches,
  parameter,
  parameters,
  pathOf,
  remember,
  segments,
  withQuery,
  type Query,
} from './addresses.js';
export { fetchBody, fetchJson, jsonOf, Trouble } from './fetch-json.js';
export { Frame, NoSuchPage } from './frame.js';
export { Loaded, TroubleNotice } from './loaded.js';
export { Badge, count, Heading, Pager, Scrolling, Table, Tabs, Time, type Tone } from './parts.js';
export { isReturn } from './place.js';
