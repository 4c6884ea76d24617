// Which tabs are supervised. The app names them by DevTools target id, the extension APIs by tab id.

export class Tabs {
  /** @type {Record<string, TabState>} */
  states = {};
  /** @type {Map<number, string>} */
  #targets = new Map();

  /** @param {Record<string, TabState>} states */
  async replace(states) {
    this.states = states;
    await this.locate();
  }

  /** Find the tabs of any supervised targets that are not yet placed. */
  async locate() {
    if (Object.keys(this.states).every((target) => this.tabOf(target) !== undefined)) return;
    for (const { id, tabId } of await chrome.debugger.getTargets()) {
      if (tabId !== undefined && Object.hasOwn(this.states, id)) this.#targets.set(tabId, id);
    }
  }

  /** Forget the tabs that are no longer supervised, and name them. */
  release() {
    const released = [...this.#targets.keys()].filter((tabId) => !this.stateOf(tabId));
    for (const tabId of released) this.#targets.delete(tabId);
    return released;
  }

  ids() {
    return [...this.#targets.keys()];
  }

  /** @param {string} target */
  tabOf(target) {
    for (const [tabId, other] of this.#targets) if (other === target) return tabId;
    return undefined;
  }

  /** @param {number} tabId */
  targetOf(tabId) {
    return this.#targets.get(tabId) ?? "";
  }

  /**
   * @param {number} tabId
   * @returns {TabState | null}
   */
  stateOf(tabId) {
    return this.states[this.targetOf(tabId)] ?? null;
  }
}
