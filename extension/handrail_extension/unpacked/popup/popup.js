const REFRESH_MS = 300;

/** @type {Partial<Record<Status, PopupButton[]>>} */
const BUTTONS = {
  unpaired: ["pair"],
  not_found: ["pair"],
  unsupervised: ["supervise", "always", "not_always", "open_timeline"],
  watching: ["pause", "take_over", "stop", "release", "always", "not_always", "open_timeline"],
  waiting: ["pause", "take_over", "stop", "open_timeline"],
  paused: ["resume", "stop", "open_timeline"],
  lost: ["supervise", "release"],
};

const say = chrome.i18n.getMessage;
const buttons = [...document.querySelectorAll("button")];

/** @param {PopupButton} [button] */
async function refresh(button) {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true }).catch(() => []);
  /** @type {FromPopup} */
  const message = { tabId: tab?.id ?? chrome.tabs.TAB_ID_NONE, url: tab?.url, button };
  /** @type {PopupView | null} */
  const view = await chrome.runtime.sendMessage(message).catch(() => ({ status: "offline", code: "" }));
  const status = view?.status ?? "elsewhere";
  document.body.dataset.status = status;
  write("status", say(`status_${status}`));
  write("detail", say(`detail_${status}`));
  write("code", view?.code ?? "");
  /** @type {Record<string, boolean | undefined>} */
  const fits = { always: view?.always === false, not_always: view?.always === true, release: view?.canRelease };
  for (const each of buttons)
    each.hidden = !BUTTONS[status]?.some((name) => name === each.id) || fits[each.id] === false;
}

/**
 * @param {string} id
 * @param {string} text
 */
function write(id, text) {
  const element = document.getElementById(id);
  // Writing the same text again would make a screen reader repeat it.
  if (element && element.textContent !== text) element.textContent = text;
}

document.documentElement.lang = say("language");
for (const button of buttons) {
  button.textContent = say(`button_${button.id}`);
  button.addEventListener("click", () => refresh(/** @type {PopupButton} */ (button.id)));
}
refresh();
setInterval(refresh, REFRESH_MS);
