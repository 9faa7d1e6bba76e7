import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';

/** Waits for the first, and gives the text of each, on one line. */
export async function textsOf(locator: Locator): Promise<string[]> {
  await locator.first().waitFor();
  return (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
}

/** Gives a list that gathers script errors, dialogs, refusals by the page's policy and requests to other origins. */
export function faultsOf(page: Page, ...origins: string[]): string[] {
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message)).on('dialog', () => faults.push('a dialog'));
  page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
  page.on('request', (request) => origins.includes(new URL(request.url()).origin) || faults.push(request.url()));
  return faults;
}

/** The widths, of a phone and a laptop, at which the view scrolls sideways. With WAYPOST_SCREENSHOTS it is saved at both. */
export async function overflowsOf(page: Page, name: string): Promise<number[]> {
  const [overflows, folder]: [number[], string?] = [[], process.env.WAYPOST_SCREENSHOTS];
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    if (Number(await page.evaluate('document.documentElement.scrollWidth')) > width) overflows.push(width);
    if (!folder) continue;
    mkdirSync(folder, { recursive: true });
    await page.screenshot({ path: join(folder, `${name}-${width}.png`), fullPage: true });
  }
  return overflows;
}
