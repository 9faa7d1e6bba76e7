import { readFileSync } from 'node:fs';
import { Gauge } from 'prom-client';
import { z } from 'zod';

/** The build copies the workspace's version into the package.json beside each service's bundle. */
export function builtVersion(): string {
  const manifest: unknown = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8'));
  return z.object({ version: z.string() }).parse(manifest).version;
}

export function reportVersion(version: string): void {
  const help = 'Always 1. Its label is the version of Waypost that this replica runs.';
  new Gauge({ name: 'waypost_build_info', help, labelNames: ['version'] }).set({ version }, 1);
}
