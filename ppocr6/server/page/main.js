// The page's controls: taking a file, showing progress, copying and downloading.

import * as api from "./api.js";
import { sheet } from "./sheet.js";

const $ = (id) => document.getElementById(id);
const key = () => $("key").value.trim();
let server = {};
let job; // the file on show: its form, its texts so far, and the means to stop its requests

async function read(file) {
  job?.reading.abort();
  job?.whole.abort();
  const form = new FormData($("form"));
  form.set("file", file);
  const own = { file, form, texts: [], reading: new AbortController(), whole: new AbortController() };
  job = own;
  $("name").textContent = file.name;
  $("sheets").replaceChildren();
  $("bar").hidden = $("stop").hidden = $("again").disabled = false;
  $("results").disabled = true;
  document.body.classList.add("has-file");
  tell("Reading…");

  const started = performance.now();
  const count = () => `${own.texts.length} ${own.texts.length === 1 ? "page" : "pages"}`;
  try {
    if (file.size > server.max_bytes) {
      throw new Error(`too large: this server takes up to ${server.max_bytes.toLocaleString()} bytes`);
    }
    for await (const page of api.pages(own, key())) {
      if (own !== job) return;
      own.texts.push(page.text);
      $("sheets").append(sheet(page));
      $("results").disabled = false;
      tell(`Reading… ${count()} so far`);
    }
    tell(`${count()} in ${((performance.now() - started) / 1000).toFixed(1)} s`);
  } catch (error) {
    if (own === job) tell(own.texts.length ? `Stopped after ${count()}` : "Nothing was read", error);
  }
  if (own === job) $("stop").hidden = true;
}

function tell(status, error) {
  $("status").textContent = status;
  const isFault = error && error.name !== "AbortError";
  const cause = error instanceof TypeError ? `the request failed (${error.message})` : error?.message;
  $("error").textContent = isFault ? cause : "";
  if (error?.status === 401) {
    $("key-field").hidden = false;
    $("key").focus();
    $("error").textContent = key() ? "The API key is wrong." : "Enter this server's API key.";
  }
}

/** A page takes one file at a time, and says so rather than dropping the others unseen. */
async function take(files) {
  if (files.length > 1) {
    $("bar").hidden = false;
    $("error").textContent = `That was ${files.length} files; give one at a time.`;
  } else if (files.length) {
    await read(files[0]);
  }
}

async function download({ target: button }) {
  if (!button.value || button.ariaBusy) return;
  button.ariaBusy = "true";
  try {
    await api.download(job, key(), button.value);
    tell(`Downloaded as ${button.textContent}`);
  } catch (error) {
    if (error.name !== "AbortError") tell(`Not downloaded as ${button.textContent}`, error);
  }
  button.ariaBusy = null;
}

function copy() {
  // navigator.clipboard is missing on a plain-HTTP address other than localhost.
  const put = (event) => {
    event.clipboardData.setData("text/plain", job.texts.join("\n\n"));
    event.preventDefault();
  };
  document.addEventListener("copy", put);
  tell(document.execCommand("copy") ? "Copied" : "The browser did not allow copying");
  document.removeEventListener("copy", put);
}

$("file").addEventListener("change", ({ target }) => {
  take([...target.files]);
  target.value = ""; // so that the same file can be chosen again
});
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  read(job.file);
});
$("stop").addEventListener("click", () => job.reading.abort());
$("copy").addEventListener("click", copy);
$("downloads").addEventListener("click", download);
$("boxes").addEventListener("change", ({ target }) => {
  $("sheets").classList.toggle("bare", !target.checked);
});
document.addEventListener("paste", (event) => take(event.clipboardData.files));
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.toggle("over", kind === "dragover");
    if (kind === "drop") take(event.dataTransfer.files);
  });
}

server = await api.health();
$("engine").textContent = `${server.models.join(" · ")} on ${server.device}`;
$("key-field").hidden = !server.needs_key;
