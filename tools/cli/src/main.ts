#!/usr/bin/env node
import { addLocalCommands } from './local/commands.js';
import { run } from './program.js';

await run(
  'Runs Waypost on this machine, and talks to its services.',
  new URL('package.json', import.meta.url),
  addLocalCommands,
);
