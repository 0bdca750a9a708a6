/** @import {Send} from "./types.js" */

const TIMEOUT_MS = 20_000;

/**
 * @param {number} userId Whose work this is, in case someone else signs in on this browser.
 * @returns {Send}
 */
export function connect(userId) {
  return async (method, path, body) => {
    // Read each time, because signing in again changes it.
    const csrf = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
    const json = body && JSON.stringify(body);
    try {
      const response = await fetch(`/api/${path}`, {
        method,
        headers: { "Content-Type": "application/json", "X-CSRFToken": csrf, "X-User": `${userId}` },
        body: json,
        // A save that has just been made still goes out if the tab closes. Its size is limited.
        keepalive: method === "PUT" && (json?.length ?? 0) < 20_000,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      return { status: response.status, body: await response.json() };
    } catch {
      return { status: 0, body: null };
    }
  };
}
