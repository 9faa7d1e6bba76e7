// A browser restores the scroll position before the data has come, and never the focus. So the page does both.

interface Place {
  /** Of the page, and then of each region that scrolls. */
  scrolls: [left: number, top: number][];
  opened: boolean[];
  /** Among the controls, and what it says, in case the view has changed. */
  focus: [index: number, text: string | null];
}

const KEY = 'places';
const MOST_PLACES = 50;

const all = <Found extends HTMLElement>(selector: string): Found[] => [...document.querySelectorAll<Found>(selector)];
const controls = (): HTMLElement[] => all('a, button, input, select, summary, [tabindex]');
const regions = (): HTMLElement[] => all('html, .scrolling');
const places = (): [string, Place][] => JSON.parse(sessionStorage.getItem(KEY) ?? '[]') as [string, Place][];

const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
let pending = navigation?.type === 'back_forward' ? new Map(places()).get(location.href) : undefined;
let loading = 0;

/** Whether the view was reached by Back or Forward, and will be as it was left. */
export const isReturn = pending !== undefined;

addEventListener('pagehide', () => {
  const focused = controls().findIndex((control) => control === document.activeElement);
  const place: Place = {
    scrolls: regions().map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]),
    opened: all<HTMLDetailsElement>('details').map(({ open }) => open),
    focus: [focused, controls()[focused]?.textContent ?? null],
  };
  sessionStorage.setItem(KEY, JSON.stringify([...places().slice(-MOST_PLACES), [location.href, place]]));
});

/** The place is restored once each that has called this has also called what it returns. */
export function holdReturn(): () => void {
  loading++;
  return () => {
    loading--;
    setTimeout(() => loading === 0 && restore());
  };
}

function restore(): void {
  if (!pending) return;
  const {
    scrolls,
    opened,
    focus: [index, text],
  } = pending;
  pending = undefined;
  all<HTMLDetailsElement>('details').forEach((details, at) => (details.open = opened[at] ?? false));
  const control = controls()[index];
  if (control?.textContent === text) control.focus({ preventScroll: true });
  regions().forEach((region, at) => region.scrollTo(...(scrolls[at] ?? [0, 0])));
}
