/** A reason not to start that the user can put right, and that needs no stack trace. */
export class LaunchError extends Error {
  override readonly name = 'LaunchError';
}
