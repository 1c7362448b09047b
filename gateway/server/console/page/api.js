// The gateway's JSON API. The token travels in a header, never in an address.

const TOKEN = "gateway-token";

export class ApiError extends Error {
  /** `status` is 0 if no answer came. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const setToken = (token) => sessionStorage.setItem(TOKEN, token);
export const callPath = (id) => `console/api/calls/${encodeURIComponent(id)}`;

export async function request(path, { body, ...options } = {}) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { ...(token && { Authorization: `Bearer ${token}` }), ...(body && { "Content-Type": "application/json" }) };
  let response;
  try {
    response = await fetch(path, { ...options, headers, body: body && JSON.stringify(body) });
  } catch {
    throw new ApiError(0, "The gateway does not answer.");
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error ?? `HTTP ${response.status}`);
}

export const json = async (path, options) => (await request(path, options)).json();

export function openSocket(path, protocol) {
  const token = [...(sessionStorage.getItem(TOKEN) ?? "")].map((letter) => letter.charCodeAt(0).toString(16)).join("");
  const address = new URL(path, location.href).href.replace(/^http/, "ws");
  return new WebSocket(address, token ? [protocol, `bearer.${token}`] : [protocol]);
}

/** Saves an answer under the name that the gateway gives it, or else as `name`. A plain link could not send the token. */
export async function download(path, name) {
  const response = await request(path);
  const file = response.headers.get("Content-Disposition")?.match(/"(.+)"/)[1] ?? name;
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return file;
}

/** The gateway counts days in the browser's time zone. */
export const withQuery = (path, query) =>
  `${path}?${new URLSearchParams({ ...query, time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone })}`;
