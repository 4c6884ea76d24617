// Runs in the provider's frames. The shop's page never sees the card, only a token for it.
const shop = document.body.dataset.shop;
const { card, bank } = document.forms;

async function send(path, form) {
  const body = JSON.stringify(Object.fromEntries(new FormData(form)));
  try {
    const reply = await fetch(path, { method: "POST", headers: { "content-type": "application/json" }, body });
    parent.postMessage({ ok: reply.ok, ...(await reply.json()) }, shop);
  } catch (error) {
    parent.postMessage({ ok: false, detail: error.message }, shop);
  }
}

addEventListener("message", ({ origin }) => origin === shop && card && send("/v1/tokens", card));
addEventListener("submit", (event) => {
  event.preventDefault();
  if (bank) send(bank.action, bank);
});
if (bank && !bank.elements.code) send(bank.action, bank);
