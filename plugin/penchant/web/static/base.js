// Every page works as plain links and forms. These attributes spare it whole page loads:
//   data-swap="id id"  on a link or form: take these elements from the answer
//   data-live          on such a form: send it whenever it changes
//   data-poll="2"      on an element with an id: refresh it every so many seconds
//   data-list          around data-item links: the arrow keys, j and k move among them
//   data-shortcut      on a field: "/" focuses it
//   data-announce      within what was swapped: read out by screen readers

const TYPING_MS = 120;
const notices = document.getElementById("notices");
const announcer = Object.assign(document.createElement("p"), { className: "unseen", role: "status" });
notices.after(announcer);
const underWay = new Map();
const sent = new Set();
let shown = location.pathname + location.search;

export function fail(cause, isPassing = false) {
  if (isPassing && notices.querySelector(".passing")) return; // or each poll would be read out
  const notice = Object.assign(document.createElement("p"), { className: isPassing ? "failure passing" : "failure" });
  notice.append(...cause);
  notices.replaceChildren(notice);
}

// The page at the address, or null if that failed, or a later request for `what` took its place.
export async function load(url, what, body) {
  underWay.get(what)?.abort();
  const control = new AbortController();
  if (!body) underWay.set(what, control); // a change is never abandoned
  try {
    const how = body ? { method: "POST", body } : { headers: { "Penchant-Glance": "1" } };
    const response = await fetch(url, { ...how, signal: control.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.ok) {
      notices.querySelector(".passing")?.remove();
      return { page, url: response.url };
    }
    const isOver = what === "poll" && [401, 404].includes(response.status); // shut out, or deleted
    if (isOver) location.reload();
    else fail(page.getElementById("cause")?.childNodes ?? [response.statusText], what === "poll");
  } catch (error) {
    if (error.name !== "AbortError") fail(["Penchant does not answer. Is it still running?"], true);
  }
  return null;
}

function replace(ids, page) {
  const focused = document.activeElement;
  for (const id of ids) {
    const [old, fresh] = [document.getElementById(id), page.getElementById(id)];
    if (!old || !fresh || old.isEqualNode(fresh)) continue;
    for (const open of old.querySelectorAll("details[id][open]")) page.getElementById(open.id)?.setAttribute("open", "");
    const hadFocus = old.contains(focused);
    old.replaceWith(fresh);
    if (hadFocus) refocus(focused, fresh);
    announcer.textContent = fresh.querySelector("[data-announce]")?.textContent ?? "";
    fresh.dispatchEvent(new Event("swapped", { bubbles: true }));
  }
}

function refocus(lost, region) {
  const twin = document.getElementById(lost.id);
  if (!twin) region.tabIndex = -1;
  (twin ?? region).focus({ preventScroll: true });
  if (twin && typeof lost.selectionStart === "number") {
    twin.value = lost.value;
    twin.setSelectionRange(lost.selectionStart, lost.selectionEnd);
  }
}

// While a query is typed it is a draft, which takes one place in the history.
function remember(url, { isNewPlace, isDraft }) {
  const wasDraft = history.state?.isDraft;
  const isPushed = url !== location.href && isNewPlace && !(wasDraft && isDraft !== undefined);
  history[isPushed ? "pushState" : "replaceState"]({ isDraft }, "", url);
  shown = location.pathname + location.search;
}

export async function swap(url, what, { body, ...step } = {}) {
  const answer = await load(url, what, body);
  if (!answer) return;
  underWay.get("poll")?.abort(); // its answer would be of the time before
  const ids = what.split(" ");
  if (!ids.some((id) => answer.page.getElementById(id))) return location.assign(answer.url);
  remember(answer.url, step);
  document.title = answer.page.title;
  notices.replaceChildren(...answer.page.getElementById("notices").children);
  replace(ids, answer.page);
}

function send(form, submitter, isDraft) {
  const fields = new FormData(form, submitter);
  const url = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", location);
  if (form.method === "post") return swap(url, form.dataset.swap, { body: fields });
  url.search = new URLSearchParams([...fields].filter(([, value]) => value));
  return swap(url, form.dataset.swap, { isNewPlace: true, isDraft });
}

export const isPlainClick = (event) => !(event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);

addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-swap]");
  if (!link?.dataset.swap || !isPlainClick(event)) return;
  event.preventDefault();
  await swap(link.href, link.dataset.swap, { isNewPlace: true });
  const region = document.getElementById(link.dataset.swap.split(" ")[0]);
  if (link.rel && region?.getBoundingClientRect().top < 0) region.scrollIntoView();
});

let typing;
addEventListener("submit", async (event) => {
  const form = event.target;
  if (sent.has(form) || form.dataset.swap) event.preventDefault();
  if (sent.has(form)) return;
  if (form.method === "post") sent.add(form);
  if (!form.dataset.swap) return;
  clearTimeout(typing);
  await send(form, event.submitter, false);
  sent.delete(form);
});
addEventListener("pageshow", () => sent.clear());

// The second half of a double click would press whatever has taken the button's place.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.form?.method === "post") event.preventDefault();
});

addEventListener("input", ({ target: { form } }) => {
  if (!form?.hasAttribute("data-live")) return;
  clearTimeout(typing);
  typing = setTimeout(() => send(form, null, true), TYPING_MS);
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const field = document.querySelector("[data-shortcut]");
  const list = event.target.closest("[data-list]");
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
  let next;
  if (event.target === field && event.key === "ArrowDown") next = document.querySelector("[data-item]");
  else if (event.target.matches("textarea, select, input")) return;
  else if (event.key === "/") next = field;
  else if (list && step) {
    const items = [...list.querySelectorAll("[data-item]")];
    const at = items.findLastIndex((one) => (one.closest("li, tr") ?? one).contains(event.target));
    next = items[at + step] ?? (step < 0 ? field : null);
  }
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (event.key === "/") next.select();
});

addEventListener("popstate", () => shown !== location.pathname + location.search && location.reload());

(async function poll(second) {
  const due = [...document.querySelectorAll("[data-poll]")].filter((one) => second % one.dataset.poll === 0);
  if (due.length && !document.hidden && getSelection().isCollapsed) {
    const asked = location.href;
    const answer = await load(asked, "poll");
    if (answer && asked === location.href) replace(due.map((one) => one.id), answer.page);
  }
  setTimeout(poll, 1000, second + 1);
})(1);
