// The survey's keys, as in the terminal. A number and a side come in either order.

import { swap } from "./base.js";

const ALIASES = { ArrowLeft: "<", ArrowRight: "s", Enter: "s", 0: "n" };
let typedAhead = Promise.resolve(); // a key that is typed while an answer is saved is for the next term

async function press(key) {
  const form = document.getElementById("question");
  let control = form?.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control) return;
  if (control.href) return swap(control.href, "survey");
  const held = form.querySelector(".held");
  if (control.type === "radio") {
    control.checked = true;
    form.dataset.isRated = "yes";
    if (!(control = held)) return;
  } else if (key !== "n" && !form.dataset.isRated) {
    held?.classList.remove("held");
    return control.classList.add("held");
  }
  await swap(form.getAttribute("action"), "survey", { body: new FormData(form, control) });
}

addEventListener("change", ({ target }) => target.form && (target.form.dataset.isRated = "yes"));

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !document.getElementById("question")) return;
  const isItsOwn = event.key === "Enter" ? "a, button, input" : event.key.startsWith("Arrow") && "input:focus-visible";
  if (isItsOwn && event.target.matches(isItsOwn)) return;
  const key = ALIASES[event.key] ?? event.key.toLowerCase();
  if (!/^[1-5nwpbs<]$/.test(key)) return;
  event.preventDefault();
  typedAhead = typedAhead.then(() => press(key));
});
