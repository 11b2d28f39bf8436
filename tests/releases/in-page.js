/** Calls a function of page.js in a page of the harness. */
export const callInPage = (page, name, ...args) =>
  page.evaluate(async (call) => (await import('/tests/releases/page.js'))[call.name](...call.args), { name, args });
