const TOAST_MS = 1500;
const byId = (id) => document.getElementById(id);
const form = byId("booking");
const values = () => Object.fromEntries(new FormData(form));

function pick(choice) {
  byId("problem").textContent = choice.dataset.full ?? "";
  if (choice.dataset.full) return;
  form.elements.time.value = byId("chosen").textContent = choice.textContent;
}

function review() {
  const table = values();
  const whole = ["date", "time", "adults", "name", "phone"].every((name) => table[name]?.trim());
  byId("problem").textContent = whole ? "" : form.dataset.incomplete;
  if (!whole) return;
  for (const cell of form.querySelectorAll("[data-shows]")) cell.textContent = table[cell.dataset.shows];
  showSummary(true);
}

function change() {
  showSummary(false);
}

function showSummary(shown) {
  byId("details").hidden = shown;
  byId("summary").hidden = !shown;
}

function showWork(working) {
  const progress = byId("progress");
  if (progress.dataset.working) progress.textContent = working ? progress.dataset.working : "";
  else progress.hidden = !working;
}

async function book() {
  showWork(true);
  try {
    const headers = { "Content-Type": "application/json" };
    const reply = await fetch("/bookings", { method: "POST", headers, body: JSON.stringify(values()) });
    const answer = await reply.json();
    if (reply.ok) {
      if (byId("toast") && answer.booking_number) sessionStorage.toast = answer.booking_number;
      location.assign(form.dataset.end);
      return;
    }
    byId("problem").textContent = answer.error ?? answer.detail;
  } catch {
    byId("problem").textContent = form.dataset.lost;
  }
  showWork(false);
}

if (sessionStorage.toast) {
  const toast = byId("toast");
  toast.textContent = toast.dataset.text + sessionStorage.toast;
  toast.hidden = false;
  sessionStorage.removeItem("toast");
  setTimeout(() => toast.remove(), TOAST_MS);
}
