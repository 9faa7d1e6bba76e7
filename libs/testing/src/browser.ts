import { atStop, findProgram } from '@waypost/local-stack';
import type { Browser } from 'playwright-core';

const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-first-run',
  '--disable-quic',
];

/** The Chromium on PATH, without a window. */
export async function openBrowser(): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  const browser = await chromium.launch({ executablePath: findProgram('chromium'), args: QUIET });
  atStop(() => browser.close());
  return browser;
}
