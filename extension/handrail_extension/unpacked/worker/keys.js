// The pairing's key. It is kept where content scripts cannot reach, in a form that cannot be exported.

const HMAC = { name: "HMAC", hash: "SHA-256" };

/** @param {ArrayBuffer | Uint8Array} bytes */
export const toHex = (bytes) =>
  Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {string} hex */
export const fromHex = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

/** @param {string} text */
export const sha256 = async (text) => toHex(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));

/**
 * @param {CryptoKey} key
 * @param {string} text
 */
export const sign = async (key, text) => toHex(await crypto.subtle.sign("HMAC", key, new TextEncoder().encode(text)));

/** @returns {Promise<CryptoKey | undefined>} */
export const loadKey = () => inStore("readonly", (store) => store.get("pairing"));

/** @param {string} secret */
export async function keepKey(secret) {
  const key = await crypto.subtle.importKey("raw", fromHex(secret), HMAC, false, ["sign"]);
  await inStore("readwrite", (store) => store.put(key, "pairing"));
}

/**
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} work
 */
async function inStore(mode, work) {
  const opening = indexedDB.open("handrail");
  opening.onupgradeneeded = () => opening.result.createObjectStore("keys");
  const database = await resultOf(opening);
  try {
    return await resultOf(work(database.transaction("keys", mode).objectStore("keys")));
  } finally {
    database.close();
  }
}

/** @param {IDBRequest} request */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
