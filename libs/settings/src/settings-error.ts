/** A reason not to start that the operator can put right. Its message is one line and quotes no value. */
export class SettingsError extends Error {
  override readonly name = 'SettingsError';
}
