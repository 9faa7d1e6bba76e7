import { Problem } from '@waypost/problems';

export function messageNotFound(): Problem {
  return new Problem(404, 'MESSAGE_NOT_FOUND', 'There is no message with this messageId, or it has expired.');
}
