import { hostOf } from "./guard.js";
import { Relay } from "./relay.js";

const POPUP = chrome.runtime.getURL("popup/popup.html");
const relay = new Relay();
const { guard, lookout } = relay;

// The app calls this through the DevTools pipe of the browser that it started.
Object.assign(globalThis, {
  linkTo(/** @type {Address} */ address) {
    relay.linkTo(address);
    return true;
  },
});

chrome.runtime.onConnect.addListener((port) => relay.admit(port));
chrome.tabs.onUpdated.addListener((tabId, change) => change.status === "complete" && relay.loaded(tabId));
chrome.runtime.onMessage.addListener((message, sender, respond) => {
  const isPress = message.type === "check_press" && sender.tab?.id !== undefined;
  (isPress ? relay.checkPress(sender.tab?.id ?? -1, !!message.isTrusted) : answerPopup(message, sender)).then(respond);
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
if (chrome.webNavigation) followTabs();

function followTabs() {
  chrome.tabs.onCreated.addListener(({ id = -1 }) => {
    guard.created(id);
    lookout.created(id);
  });
  chrome.tabs.onRemoved.addListener((tabId) => {
    lookout.forget(tabId);
    guard.tabsChanged();
  });
  chrome.tabs.onUpdated.addListener((tabId, { groupId, status }) => {
    if (groupId !== undefined) lookout.look();
    if (groupId !== undefined || (status && guard.supervised.has(tabId))) guard.tabsChanged();
  });
  chrome.tabGroups.onUpdated.addListener(() => guard.tabsChanged());
  chrome.webNavigation.onCreatedNavigationTarget.addListener(async ({ tabId, sourceTabId }) => {
    await guard.opened(tabId, sourceTabId);
    if (!guard.supervised.has(tabId)) lookout.forget(tabId);
  });
  chrome.webNavigation.onBeforeNavigate.addListener(({ tabId, frameId, url }) => {
    if (frameId) return;
    lookout.look();
    guard.navigates(tabId, url);
  });
  chrome.webNavigation.onCommitted.addListener(({ tabId, frameId, url, transitionQualifiers }) => {
    guard.committed(tabId, !frameId);
    if (frameId) return;
    if (transitionQualifiers.includes("from_address_bar")) lookout.forget(tabId);
    guard.navigates(tabId, url);
  });
  chrome.webRequest.onErrorOccurred.addListener(
    (request) => {
      if (request.error === "net::ERR_BLOCKED_BY_CLIENT" && request.method !== "GET") guard.blocked(request);
    },
    { urls: ["<all_urls>"], types: ["main_frame", "sub_frame", "xmlhttprequest"] },
  );
}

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
  else if (button === "watch" || button === "not_watch") await guard.setWatching(button === "watch");
  else if (button === "release" && !relay.isOwnBrowser) await guard.release(tabId);
  else if (button && (button !== "supervise" || relay.isOwnBrowser)) await relay.press(button, tabId);
  if (button === "always" || (button === "supervise" && !relay.isOwnBrowser)) await guard.supervise(tabId);
  relay.seek();
  lookout.follow(relay.pairing.isPaired);
  const tabs = relay.isOwnBrowser ? [] : await chrome.tabs.query({});
  return {
    status: relay.statusOf(tabId),
    code: relay.pairing.code,
    always: host ? guard.sites.includes(host) : null,
    canRelease: relay.canRelease(tabId),
    watches: relay.pairing.isPaired ? guard.watches : null,
    isLinked: relay.socket.connected,
    tabs: tabs.flatMap(({ id = -1, title = "" }) =>
      guard.supervised.has(id) ? { title, isGuarded: guard.isOpen(id) } : [],
    ),
  };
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
