import { isPlainClick, load } from "./base.js";

const query = document.getElementById("query");
const hasPreview = () => document.getElementById("preview")?.checkVisibility();
const hitAt = (event) => event.target.closest?.("a[data-key]");

async function preview(hit) {
  if (!hit || !hasPreview() || hit.ariaCurrent) return;
  document.querySelector(".hits [aria-current]")?.removeAttribute("aria-current");
  hit.ariaCurrent = "true";
  const item = (await load(hit.href, "item"))?.page.getElementById("item");
  if (!hit.isConnected || !hit.ariaCurrent) return;
  if (!item) return document.getElementById("item").replaceChildren(); // it shows another hit
  const [title, heading] = [item.querySelector("h1"), document.createElement("h2")];
  heading.append(...title.childNodes);
  title.replaceWith(heading);
  const pane = document.getElementById("preview");
  pane.replaceChildren(item);
  const match = item.querySelector("mark")?.offsetTop ?? 0;
  pane.scrollTop = match > pane.clientHeight * 0.7 ? match - 100 : 0;
}

// Looking at a preview in passing is no choice; a click or Enter is.
function noteOpened(hit) {
  if (hit.dataset.noted) return;
  hit.dataset.noted = "yes";
  const form = document.getElementById("opened");
  const body = new URLSearchParams([...new FormData(form), ["key", hit.dataset.key], ["rank", hit.dataset.rank]]);
  fetch(form.action, { method: "POST", body, keepalive: true });
}

function open(event) {
  const hit = hitAt(event);
  if (!hit || event.button > 1) return;
  noteOpened(hit);
  if (!hasPreview() || !isPlainClick(event)) return;
  event.preventDefault();
  preview(hit);
  if (!event.detail) document.getElementById("preview").focus({ preventScroll: true });
}

const previewFirst = () => preview(document.querySelector("a[data-key]"));

query.q.addEventListener("input", () => (query.typing.value = "1"));
query.addEventListener("submit", () => (query.typing.value = ""));
addEventListener("click", open);
addEventListener("auxclick", open);
addEventListener("focusin", (event) => preview(hitAt(event)));
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.id === "preview") document.querySelector(".hits [aria-current]").focus();
});
addEventListener("swapped", previewFirst);
previewFirst();
