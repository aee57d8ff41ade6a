// A file that is chosen, or dropped anywhere on the page, is sent at once.

import { fail, swap } from "./base.js";

const byId = (id) => document.getElementById(id);
const [form, chooser, status] = ["upload", "file", "uploading"].map(byId);

const refuse = (cause) => fail([cause]);

async function upload(files, isFolder) {
  const [file] = files;
  if (!file) return;
  if (!status.hidden) return refuse("Wait until the last file has been uploaded.");
  if (files.length > 1) return refuse("Drop one file at a time.");
  if (isFolder) return refuse("A folder is read where it lies: give its path above.");
  const body = new FormData(form);
  body.set("file", file);
  // The form's other fields count towards the limit.
  if (file.size > form.dataset.max - 4096) return refuse("That file is too large to upload. Give its path above instead.");
  status.lastElementChild.textContent = `Uploading ${file.name.slice(0, 40)}${file.name.length > 40 ? "…" : ""}`;
  status.hidden = false;
  await swap(form.action, "review list", { body });
  status.hidden = true;
}

chooser.addEventListener("change", async () => {
  const files = [...chooser.files];
  chooser.value = ""; // or the same file could not be chosen again
  await upload(files);
});

const hasFiles = (event) => event.dataTransfer.types.includes("Files");
const highlight = (isOn) => document.body.classList.toggle("dragging", isOn);

addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  highlight(true);
});
addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  highlight(false);
  upload([...event.dataTransfer.files], event.dataTransfer.items[0].webkitGetAsEntry()?.isDirectory);
});

addEventListener("swapped", ({ target }) => {
  if (target.id === "me") byId("address").value = "";
  if (target.id !== "review") return;
  if (byId("review-title")) return byId("review-title").focus();
  byId("target").value = byId("choose-kind").value = "";
  byId("target").focus();
});
