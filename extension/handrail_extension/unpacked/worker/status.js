// What the toolbar badge and the popup say.

/** @type {Partial<Record<Status, {text: string, color: string}>>} */
const BADGES = {
  watching: { text: "ON", color: "#1a7f4b" },
  waiting: { text: "?", color: "#b45309" },
  paused: { text: "II", color: "#475569" },
  unsupervised: { text: "", color: "#475569" },
};
const TROUBLE = { text: "!", color: "#b91c1c" };

/**
 * @param {Status} status
 * @param {number} [tabId] absent for all the tabs that have no badge of their own
 */
export function showBadge(status, tabId) {
  const { text, color } = BADGES[status] ?? TROUBLE;
  Promise.all([
    chrome.action.setBadgeText({ tabId, text }),
    chrome.action.setBadgeBackgroundColor({ tabId, color }),
    chrome.action.setTitle({ tabId, title: `Handrail: ${chrome.i18n.getMessage(`status_${status}`)}` }),
  ]).catch(() => {}); // the tab has closed
}

/**
 * Hand a tab back to the badge that all tabs share.
 * @param {number} tabId
 */
export function clearBadge(tabId) {
  Promise.all([
    chrome.action.setBadgeText({ tabId }),
    chrome.action.setBadgeBackgroundColor({ tabId, color: TROUBLE.color }),
    chrome.action.setTitle({ tabId, title: "Handrail" }),
  ]).catch(() => {}); // the tab has closed
}
