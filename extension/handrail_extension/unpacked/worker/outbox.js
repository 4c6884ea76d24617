// Reports that the app has not acknowledged. They outlive the worker in session storage, which is never on disk.

import { MAX_MESSAGE_BYTES } from "./protocol.js";
import { encode } from "./socket.js";

const MAX_REPORTS = 1000;
const MAX_BYTES = 4 * 1024 * 1024; // well under session storage's quota
const SAVE_AFTER_MS = 50;

export class Outbox {
  /** @type {Map<string, {report: StepReport, bytes: number, onTaken?: () => void}>} */
  #waiting = new Map();
  #bytes = 0;
  #saving = 0;
  #isStored = false;
  #socket;

  /** @param {import("./socket.js").AppSocket} socket */
  constructor(socket) {
    this.#socket = socket;
  }

  /**
   * @param {StepReport} report
   * @param {() => void} [onTaken]
   */
  add(report, onTaken) {
    const known = this.#waiting.get(report.id);
    if (known) {
      known.onTaken = onTaken;
      return;
    }
    const bytes = sizeOf(report);
    if (bytes > MAX_MESSAGE_BYTES) {
      onTaken?.();
      return;
    }
    this.#waiting.set(report.id, { report, bytes, onTaken });
    this.#bytes += bytes;
    this.#socket.send(report);
    for (const oldest of this.#waiting.keys()) {
      if (this.#waiting.size <= MAX_REPORTS && this.#bytes <= MAX_BYTES) break;
      this.remove(oldest);
    }
    if (this.#socket.connected) this.#saveSoon();
    else this.#save();
  }

  /** @param {string} id */
  remove(id) {
    const entry = this.#waiting.get(id);
    if (!entry) return;
    this.#waiting.delete(id);
    this.#bytes -= entry.bytes;
    entry.onTaken?.();
    this.#saveSoon();
  }

  resend() {
    for (const { report } of this.#waiting.values()) this.#socket.send(report);
  }

  #saveSoon() {
    this.#saving ||= setTimeout(() => this.#save(), SAVE_AFTER_MS);
  }

  #save() {
    clearTimeout(this.#saving);
    this.#saving = 0;
    if (!this.#isStored && !this.#waiting.size) return;
    this.#isStored = this.#waiting.size > 0;
    chrome.storage.session.set({ reports: [...this.#waiting.values()].map(({ report }) => report) });
  }
}

/** @param {FromExtension} message */
export function sizeOf(message) {
  return new TextEncoder().encode(encode(message)).length;
}
