const POLL_MS = 400;
const form = document.getElementById("form");
const progress = document.getElementById("progress");

async function read(reply) {
  const answer = await reply.json();
  if (!reply.ok) throw new Error(answer.detail);
  return answer;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { csrf_token: token, amount, recipient } = form.elements;
  try {
    let gift = await fetch(form.action, {
      method: "POST",
      headers: { "content-type": "application/json", "x-csrf-token": token.value },
      body: JSON.stringify({ amount: amount.value, recipient: recipient.value }),
    }).then(read);
    progress.textContent = "Your gift card is being processed.";
    while (gift.status === "processing") {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      gift = await fetch(`/gift-cards/${gift.id}`).then(read);
    }
    progress.textContent = `Gift card ${gift.id} has been sent.`;
  } catch (error) {
    progress.textContent = `Something went wrong. ${error.message}`;
  }
});
