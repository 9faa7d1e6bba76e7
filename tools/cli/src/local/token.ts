import { localToken, readAccess } from '@waypost/local-stack';
import { output } from '../output.js';

export async function printToken(folder: string, client: Parameters<typeof localToken>[1]): Promise<void> {
  const token = await localToken(readAccess(folder), client);
  output.result({ token }, token);
}
