const UUID = /^[0-9a-f]{1,8}(?:-[0-9a-f]{1,4}){3}-[0-9a-f]{1,12}$/i;
const MILLISECONDS_PER_DAY = 86_400_000n;

/** Marks a string, or a map's keys, that Java turns into an object of the class that follows. */
export const JAVA_CLASS = 'java-class ';

type Accepts = (value: string | bigint) => boolean;

const isTimeOfDay =
  (unitsPerDay: bigint): Accepts =>
  (value) =>
    typeof value === 'bigint' && value >= 0n && value < unitsPerDay;

const CONVERSIONS = new Map<string, Accepts>([
  ['string uuid', (value) => UUID.test(String(value))],
  ['int time-millis', isTimeOfDay(MILLISECONDS_PER_DAY)],
  ['long time-micros', isTimeOfDay(MILLISECONDS_PER_DAY * 1000n)],
  ['bytes decimal', (value) => value !== ''],
  ['bytes big-decimal', () => false],
]);

/**
 * Generated Java classes convert a value that has a logical type into an object. Where that throws for some values,
 * this gives the test for those that are known to pass. Dates and timestamps take any number, so they have none.
 */
export function partialConversionOf(schema: { type: string; logicalType?: string }): Accepts | undefined {
  // Only the class knows which texts it takes, so a default is trusted.
  if (schema.logicalType?.startsWith(JAVA_CLASS)) return () => true;
  return CONVERSIONS.get(`${schema.type} ${schema.logicalType?.split('(')[0] ?? ''}`);
}
