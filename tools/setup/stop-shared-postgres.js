/** @returns {Promise<void>} */
export default async function stopSharedPostgres() {
  await globalThis.stopSharedPostgres?.();
}
