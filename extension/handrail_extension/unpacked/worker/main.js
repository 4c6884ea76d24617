import { hostOf } from "./guard.js";
import { Relay } from "./relay.js";

const POPUP = chrome.runtime.getURL("popup/popup.html");
const relay = new Relay();
const { guard } = relay;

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

// The rest matters only in a browser that Handrail did not start. In its own, there is no `webNavigation`.
// Content scripts could otherwise edit the list of always-supervised sites. Older browsers refuse this call.
chrome.storage.local.setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" }).catch(() => {});
chrome.alarms.onAlarm.addListener(() => relay.seek());
chrome.runtime.onStartup.addListener(() => relay.seek());
chrome.debugger.onEvent.addListener((source, method, params) =>
  guard.carrier.fromBrowser(source, method, params ?? null),
);
chrome.debugger.onDetach.addListener(
  ({ tabId }, reason) => tabId && guard.detached(tabId, reason === "canceled_by_user"),
);
chrome.tabs.onCreated.addListener(({ id }) => id && guard.created(id));
chrome.webNavigation?.onCreatedNavigationTarget.addListener(({ tabId, sourceTabId }) =>
  guard.opened(tabId, sourceTabId),
);
chrome.webNavigation?.onBeforeNavigate.addListener(({ tabId, frameId, url }) => frameId || guard.navigates(tabId, url));
chrome.webNavigation?.onCommitted.addListener(({ tabId, frameId, url }) => frameId || guard.navigates(tabId, url));
chrome.webNavigation?.onErrorOccurred.addListener(({ tabId, frameId, error }) => {
  if (!frameId && error === "net::ERR_BLOCKED_BY_CLIENT") guard.blocked(tabId);
});

/**
 * @param {FromPopup} message
 * @param {chrome.runtime.MessageSender} sender
 * @returns {Promise<PopupView | null>}
 */
async function answerPopup({ tabId, url, button }, sender) {
  if (!(await isToolbarPopup(sender))) return null;
  await Promise.all([relay.ready(), guard.ready()]);
  const host = relay.isOwnBrowser ? "" : hostOf(url);
  if (button === "pair") relay.pair();
  else if (button === "always" || button === "not_always") await guard.setSite(host, button === "always");
  else if (button === "release" && !relay.isOwnBrowser) await guard.release(tabId);
  else if (button && (button !== "supervise" || relay.isOwnBrowser)) await relay.press(button, tabId);
  if (button === "always" || (button === "supervise" && !relay.isOwnBrowser)) await guard.supervise(tabId);
  relay.seek();
  const always = host ? guard.sites.includes(host) : null;
  return { status: relay.statusOf(tabId), code: relay.pairing.code, always, canRelease: relay.canRelease(tabId) };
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
