#!/usr/bin/env node
import { run } from './program.js';

await run("Talks to Waypost's services.", new URL('../package.json', import.meta.url));
