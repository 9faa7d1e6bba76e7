/** @returns {Promise<void>} */
export default async function stopSharedPostgres() {
  await Reflect.get(globalThis, 'stopSharedPostgres')?.();
}
