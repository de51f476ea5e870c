export class Unreachable extends Error {}
export class Rebuilt extends Error {}

async function call(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => { throw new Unreachable(); });
  if (response.status === 409) throw new Rebuilt();
  const body = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(body.error);
  return body;
}

export const get = (path, query = {}) => call(`${path}?${new URLSearchParams(query)}`);
export const post = (path, body) => call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
