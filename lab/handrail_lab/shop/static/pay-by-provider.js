// One press of Pay: a token for the card, the order, the bank's check, and the capture.
const form = document.getElementById("form");
const [cardFrame, bankFrame] = form.querySelectorAll("iframe");
const provider = new URL(cardFrame.src).origin;

function fromProvider(begin) {
  return new Promise((resolve, reject) => {
    onmessage = ({ origin, data }) => origin === provider && (data.ok ? resolve(data) : reject(new Error(data.detail)));
    begin();
  });
}

async function post(path, values) {
  const { csrf_token: token } = await (await fetch("/checkout/state")).json();
  const headers = { "content-type": "application/json", "x-csrf-token": token };
  const reply = await fetch(path, { method: "POST", headers, body: JSON.stringify(values) });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(answer.detail);
  return answer;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  document.querySelector("main > .alert")?.remove();
  const items = form.elements.items.value;
  try {
    const token = await fromProvider(() => cardFrame.contentWindow.postMessage("tokenise", provider));
    const charge = await post("/checkout/order", { items, payment_token: token.id });
    await fromProvider(() => Object.assign(bankFrame, { hidden: false, src: charge.authentication_url }));
    const order = await post("/checkout/capture", { items, charge: charge.id });
    location.assign(`/orders/${order.order_number}`);
  } catch (error) {
    bankFrame.hidden = true;
    const alert = Object.assign(document.createElement("p"), { className: "alert alert-error", role: "alert" });
    alert.textContent = error.message;
    document.querySelector("h1").after(alert);
  }
});
