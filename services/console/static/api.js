// Calls to the server, as the session that signed in.

const sessionKey = 'weft.session';

// scope is who is looking, and at what. The shell fills it in.
export const scope = {token: null, household: '', viewer: ''};

export const isOwner = () => scope.token.role === 'owner';

export const hasSession = () => localStorage.getItem(sessionKey) !== null;

export const authorization = () => `Bearer ${localStorage.getItem(sessionKey)}`;

// address leaves out the parameters that are null or undefined.
export function address(path, query = {}) {
  return `${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`;
}

export async function call(method, path, query, body) {
  const response = await fetch(address(path, query), {
    method,
    headers: {Authorization: authorization(), 'Content-Type': 'application/json'},
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error('The server does not answer. Is it still running?');
  });
  const reply = await response.json().catch(() => ({}));
  if (response.ok) return reply;
  if (response.status === 401 && path !== 'session') {
    localStorage.removeItem(sessionKey);
    dispatchEvent(new Event('signedout'));
  }
  throw Object.assign(new Error(reply.detail ?? response.statusText), {status: response.status});
}

export const route = (name, household = scope.household) => `v1/households/${encodeURIComponent(household)}/${name}`;

// viewed adds the chosen viewer to a query.
export const viewed = query => ({viewer: scope.viewer || null, ...query});

// read gets a route of memory, in the chosen view.
export const read = (name, query) => call('GET', route(name), viewed(query));

// list reads every page.
export async function list(name, query) {
  let items = [], cursor;
  do {
    const page = await read(name, {limit: 5000, ...query, cursor});
    [items, cursor] = [items.concat(page.items), page.next];
  } while (cursor);
  return items;
}

// changed tells the shell that this page has changed memory.
export const changed = () => dispatchEvent(new Event('changed'));

export async function signIn(credential) {
  localStorage.setItem(sessionKey, (await call('POST', 'session', {}, credential)).session);
}

export async function signOut() {
  await call('DELETE', 'session').catch(() => {}); // A server that is down has no sessions.
  localStorage.removeItem(sessionKey);
  dispatchEvent(new Event('signedout'));
}
