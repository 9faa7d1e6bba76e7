export { ConsoleFiles } from './console-files.js';
export { StartPageController } from './start-page.controller.js';
