import { Relay } from "./relay.js";
import { statusOf } from "./status.js";

const POPUP = chrome.runtime.getURL("popup/popup.html");
const relay = new Relay();

// The app calls this through the DevTools pipe of the browser that it started.
Object.assign(globalThis, {
  linkTo(/** @type {Address} */ address) {
    relay.linkTo(address);
    return true;
  },
});

chrome.runtime.onConnect.addListener((port) => relay.admit(port));
chrome.tabs.onUpdated.addListener((tabId, change) => change.status === "complete" && relay.showBadge(tabId));
chrome.runtime.onMessage.addListener((message, sender, respond) => {
  answerPopup(message, sender).then(respond);
  return true;
});

/**
 * @param {FromPopup} message
 * @param {chrome.runtime.MessageSender} sender
 * @returns {Promise<PopupView | null>}
 */
async function answerPopup({ tabId, button }, sender) {
  if (!(await isToolbarPopup(sender))) return null;
  await relay.ready();
  if (button) relay.socket.send({ type: "press", button, tab: relay.tabs.targetOf(tabId) });
  return { status: statusOf(relay.socket, relay.tabs.stateOf(tabId)) };
}

/**
 * An agent can run code in a content script, or open the popup's page in a tab. Neither is the person.
 * @param {chrome.runtime.MessageSender} sender
 */
async function isToolbarPopup(sender) {
  if (sender.tab || sender.url !== POPUP) return false;
  const popups = await chrome.runtime.getContexts({ contextTypes: ["POPUP"] });
  return popups.some(({ documentId }) => !sender.documentId || documentId === sender.documentId);
}
