export { csvOf, xlsxOf } from './message-sheets.js';
