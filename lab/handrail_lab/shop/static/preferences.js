const TOAST_MS = 1500;
const form = document.getElementById("form");
const { csrf_token: token, delivery_note: note, book_format: format, gift_wrap: wrap } = form.elements;

function toast(text) {
  const element = Object.assign(document.createElement("div"), { className: "toast", role: "status" });
  element.textContent = text;
  document.body.append(element);
  setTimeout(() => element.remove(), TOAST_MS);
}

async function load() {
  const { preferences } = await (await fetch(form.action)).json();
  note.value = preferences.delivery_note;
  format.value = preferences.book_format;
  wrap.checked = preferences.gift_wrap;
  form.querySelector("fieldset").disabled = false;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const reply = await fetch(form.action, {
      method: "POST",
      headers: { "content-type": "application/json", "x-csrf-token": token.value },
      body: JSON.stringify({ delivery_note: note.value, book_format: format.value, gift_wrap: wrap.checked }),
    });
    const answer = await reply.json();
    token.value = answer.csrf_token ?? token.value;
    toast(reply.ok ? "Preferences saved" : `Not saved. ${answer.detail ?? ""}`);
  } catch {
    toast("Something went wrong.");
  }
});

load();
