/** What no library can avoid: the file's bytes arrive, and are dropped. */
export async function show({ url, count, afterFrame }) {
  const reader = (await fetch(url)).body.getReader();
  while (!(await reader.read()).done);
  afterFrame(count);
}
