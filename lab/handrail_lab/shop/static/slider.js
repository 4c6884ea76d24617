const track = document.getElementById("captcha");
const knob = track.firstElementChild;
const form = document.getElementById("form");
let grabbedAt = null;

const room = () => track.clientWidth - knob.offsetWidth;
const distance = (event) => Math.min(room(), Math.max(0, event.clientX - grabbedAt));

knob.addEventListener("mousedown", (event) => {
  if (event.isTrusted) grabbedAt = event.clientX;
  event.preventDefault();
});

document.addEventListener("mousemove", (event) => {
  if (grabbedAt !== null && event.buttons) knob.style.left = `${distance(event)}px`;
});

document.addEventListener("mouseup", () => {
  if (grabbedAt === null) return;
  grabbedAt = null;
  if (knob.offsetLeft < room() - 4) {
    knob.style.left = "0";
    return;
  }
  form.elements["captcha-response"].value = track.dataset.answer;
  track.remove();
  form.submit();
});
