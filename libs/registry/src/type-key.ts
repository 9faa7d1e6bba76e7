/** `OrderPlacedEvent` and `order-placed-event` have one key. */
export function typeKeyOf(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, '');
}
