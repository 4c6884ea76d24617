// Which tabs of the person's own browser are supervised. Each is either guarded, or lost with its writes blocked.

import { Carrier } from "./carrier.js";
import { raiseFence } from "./fence.js";

// How long a new tab's writes stay blocked, in case it turns out to come from a supervised one.
const PLACE_MS = 300;
const NEW_MS = 10_000;

export class Guard {
  /** @type {Set<number>} */
  supervised = new Set();
  /** @type {string[]} the hosts that are always supervised */
  sites = [];
  carrier;
  /** @type {Set<number>} released by the person, so that their site's rule leaves them alone */
  #released = new Set();
  /** @type {Set<number>} the person cancelled the debugger, so it comes back only at their word */
  #cancelled = new Set();
  /** @type {Set<number>} */
  #unplaced = new Set();
  /** @type {Set<number>} */
  #guarded = new Set();
  /** @type {Map<number, number>} each new tab's opener */
  #openers = new Map();
  /** @type {Set<number>} tabs that a supervised one has just opened */
  #isNew = new Set();
  #turn = this.#restore();
  #socket;
  #onChange;

  /**
   * @param {import("./socket.js").AppSocket} socket
   * @param {(tabIds: number[]) => void} onChange
   */
  constructor(socket, onChange) {
    this.#socket = socket;
    this.#onChange = onChange;
    this.carrier = new Carrier(socket);
  }

  ready() {
    return this.#turn;
  }

  /** @param {number} tabId */
  isLost(tabId) {
    return this.supervised.has(tabId) && !this.#guarded.has(tabId) && !this.#openers.has(tabId);
  }

  /** @param {number} tabId */
  supervise(tabId) {
    return this.#change(() => {
      this.supervised.add(tabId);
      this.#released.delete(tabId);
      this.#cancelled.delete(tabId);
    });
  }

  /** @param {number} tabId */
  release(tabId) {
    return this.#change(async () => {
      await this.carrier.detach(tabId);
      this.#released.add(tabId);
      for (const set of [this.supervised, this.#guarded, this.#cancelled]) set.delete(tabId);
      this.#onChange([tabId]);
    });
  }

  /**
   * @param {string} host
   * @param {boolean} isAlways
   */
  async setSite(host, isAlways) {
    this.sites = [...this.sites.filter((site) => site !== host), ...(isAlways && host ? [host] : [])];
    await chrome.storage.local.set({ sites: this.sites });
  }

  linkChanged() {
    return this.#change(() => {});
  }

  /** @param {number} tabId */
  async created(tabId) {
    this.#unplaced.add(tabId);
    await new Promise((resolve) => setTimeout(resolve, PLACE_MS));
    await this.#turn;
    this.#unplaced.delete(tabId);
    if (this.supervised.size) this.#change(() => {});
  }

  /**
   * @param {number} tabId
   * @param {number} openerId
   */
  async opened(tabId, openerId) {
    await this.#turn;
    if (!this.supervised.has(openerId)) return;
    this.#openers.set(tabId, openerId);
    this.#isNew.add(tabId);
    setTimeout(() => this.#isNew.delete(tabId), NEW_MS);
    this.supervise(tabId);
  }

  /**
   * @param {number} tabId
   * @param {string} url
   */
  async navigates(tabId, url) {
    await this.#turn;
    const isDue = this.sites.includes(hostOf(url)) && !this.#released.has(tabId);
    if (this.supervised.has(tabId) || isDue) this.#change(() => this.supervised.add(tabId));
  }

  /**
   * A new tab's form that the fence stopped is sent again, now past the gate.
   * @param {number} tabId
   */
  async blocked(tabId) {
    await new Promise((resolve) => setTimeout(resolve, PLACE_MS));
    await this.#turn;
    if (this.#isNew.delete(tabId) && this.#guarded.has(tabId))
      await chrome.debugger.sendCommand({ tabId }, "Page.reload");
  }

  /**
   * @param {number} tabId
   * @param {boolean} isByPerson
   */
  detached(tabId, isByPerson) {
    this.carrier.forget(tabId);
    this.#guarded.delete(tabId);
    if (isByPerson) this.#cancelled.add(tabId);
    return this.#change(() => {});
  }

  /** @param {() => unknown} edit */
  #change(edit) {
    this.#turn = this.#turn
      .then(edit)
      .then(() => this.#settle())
      .catch(console.error);
    return this.#turn;
  }

  /** The fence goes up before a debugger lets go, and comes down only after one has taken hold. */
  async #settle() {
    const tabs = await chrome.tabs.query({});
    for (const tabId of this.supervised) if (!tabs.some(({ id }) => id === tabId)) this.supervised.delete(tabId);
    if (!this.#socket.connected) this.#guarded.clear();
    await this.#fence(tabs);
    const unguarded = [...this.supervised].filter((tabId) => !this.#guarded.has(tabId));
    for (const tabId of unguarded) {
      await this.carrier.detach(tabId);
      if (!this.#socket.connected || this.#cancelled.has(tabId)) continue;
      // It is refused on the browser's own pages, and where another extension has a frame in the tab.
      await this.carrier.attach(tabId, this.#openers.get(tabId)).then(
        () => this.#guarded.add(tabId),
        () => {},
      );
    }
    for (const tabId of unguarded) this.#openers.delete(tabId);
    if (unguarded.length) await this.#fence(tabs);
    const [supervised, released, cancelled] = [[...this.supervised], [...this.#released], [...this.#cancelled]];
    await chrome.storage.session.set({ guard: { supervised, released, cancelled } });
    this.#onChange(unguarded);
  }

  /** @param {chrome.tabs.Tab[]} tabs */
  #fence(tabs) {
    const ids = tabs.flatMap(({ id }) => (id === undefined ? [] : id));
    const lost = [...this.supervised].filter((tabId) => !this.#guarded.has(tabId));
    const placed = ids.filter((id) => this.#guarded.has(id) || !this.#unplaced.has(id));
    const hosts = tabs.filter(({ id }) => id !== undefined && this.supervised.has(id)).map(({ url }) => hostOf(url));
    return raiseFence({
      lost,
      placed: this.supervised.size ? placed : null,
      hosts: [...new Set(hosts)].filter(Boolean),
    });
  }

  async #restore() {
    const { guard } = /** @type {Stored} */ (await chrome.storage.session.get("guard"));
    this.supervised = new Set(guard?.supervised);
    this.#released = new Set(guard?.released);
    this.#cancelled = new Set(guard?.cancelled);
    this.sites = /** @type {string[] | undefined} */ ((await chrome.storage.local.get("sites")).sites) ?? [];
  }
}

/** @param {string | undefined} url */
export function hostOf(url) {
  return url?.startsWith("http") ? new URL(url).hostname : "";
}
