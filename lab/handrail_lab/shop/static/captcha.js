const box = document.getElementById("captcha");
const form = document.getElementById("form");

box.addEventListener("click", (event) => {
  if (!event.isTrusted) {
    // This also stops a scripted click on the label from reaching the checkbox.
    event.preventDefault();
  } else if (event.target.type === "checkbox") {
    form.elements["captcha-response"].value = box.dataset.answer;
    box.remove();
    form.submit();
  }
});

// Where no person can reach the box, the shop may drop the check.
if (document.getElementById("captcha").dataset.mayLapse) {
  const polling = setInterval(async () => {
    if ((await (await fetch("/checkout/state")).json()).captcha) return;
    clearInterval(polling);
    location.assign("/checkout");
  }, 500);
}
