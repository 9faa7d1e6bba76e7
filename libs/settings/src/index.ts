export { certificateFile, certificatePath, isKeyOf, privateKeyFile } from './certificates.js';
export { decodeText } from './decode-text.js';
export { describeSettings } from './describe-settings.js';
export { loadSettings, parseSettings, settingNames } from './load-settings.js';
export { SettingsError } from './settings-error.js';
export { duration, fileContent, flag, httpUrl, httpUrlWithoutUser, integer, port, section, text } from './values.js';
