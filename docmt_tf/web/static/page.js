const POLL_MILLISECONDS = 300;
const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map(part => [part.id, part]));
let settings, file = null, job = null, isCancelled = false;

async function call(path, options) {
  const reply = await fetch(path, options).catch(() => { throw new Error("The server cannot be reached."); });
  if (reply.ok) return reply;
  const body = await reply.json().catch(() => ({}));
  throw new Error(body.error ?? `The server answered ${reply.status}.`);
}

function choose(chosen) {
  file = chosen ?? null;
  ui.name.textContent = file?.name ?? "";
  ui.chosen.hidden = !file;
  ui.text.hidden = Boolean(file);
  ui.file.value = "";
}

function forgetJob() {
  if (job) fetch(`page/jobs/${job}`, {method: "DELETE", keepalive: true}).catch(() => {});
  job = null;
}

function show(status, share) {
  ui.status.textContent = share ? `${status} ${Math.round(100 * share)}%` : status;
  if (share) ui.progress.value = share; else ui.progress.removeAttribute("value");
}

async function submit(source, pair, isPasted) {
  if (isPasted && !ui.text.value.trim()) throw new Error("Paste some text, or choose a file.");
  if (source.size > settings.mostBytes) {
    throw new Error(`A file may have ${settings.mostBytes.toLocaleString("en")} bytes.`);
  }
  const body = new FormData();
  const formality = pair.hasForms ? ui.form.value : "";
  const fields = {source: pair.source, target: pair.target, formality, is_pasted: isPasted, file: source};
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  if (/[^ -~]/.test(ui.key.value)) throw new Error("The API key is missing or wrong.");
  const headers = settings.needsKey ? {Authorization: `Bearer ${ui.key.value.trim()}`} : {};
  show("Sending…");
  return (await (await call("page/jobs", {method: "POST", body, headers})).json()).id;
}

async function isFinished() {
  while (!isCancelled) {
    const {status, share, error} = await (await call(`page/jobs/${job}`)).json();
    if (error) throw new Error(error);
    if (status === "done") return true;
    show(status === "queued" ? "Waiting…" : "Translating…", share);
    await new Promise(wake => setTimeout(wake, POLL_MILLISECONDS));
  }
  return false;
}

// The review comes first, as the server deletes both with the download.
async function present(source, pair, isPasted) {
  await new Promise(loaded => Object.assign(ui.review, {onload: loaded, src: `page/jobs/${job}/review`}));
  const result = await (await call(`download_file/${job}`)).blob();
  URL.revokeObjectURL(ui.download.href);
  const name = source.name.replace(/(\.[^.]*)?$/, `.${pair.target}$1`);
  Object.assign(ui.download, {href: URL.createObjectURL(result), download: name, textContent: `Download ${name}`});
  Object.assign(ui.translation, {hidden: !isPasted, lang: pair.target, value: isPasted ? await result.text() : ""});
  ui.result.hidden = false;
}

ui.order.onsubmit = async event => {
  event.preventDefault();
  const order = [file ?? new File([ui.text.value], "text.txt"), settings.pairs[ui.pair.value], !file];
  ui.error.textContent = "";
  ui.result.hidden = ui.start.disabled = true;
  ui.working.hidden = isCancelled = false;
  try {
    job = await submit(...order);
    if (await isFinished()) await present(...order);
  } catch (error) {
    ui.error.textContent = error.message;
  }
  forgetJob();
  ui.working.hidden = true;
  ui.start.disabled = false;
};

ui.cancel.onclick = () => { isCancelled = true; };
ui.choose.onclick = () => ui.file.click();
ui.file.onchange = () => choose(ui.file.files[0]);
ui.remove.onclick = () => choose(null);
ui.pair.onchange = () => { ui.form.disabled = !settings.pairs[ui.pair.value].hasForms; };
window.onpagehide = forgetJob;

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, event => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") choose(event.dataTransfer.files[0]);
  });
}

try {
  settings = await (await call("page/settings")).json();
  ui.pair.append(...settings.pairs.map((pair, index) => new Option(pair.name, index)));
  ui.pair.onchange();
  ui.login.hidden = !settings.needsKey;
  ui.start.disabled = false;
} catch (error) {
  ui.error.textContent = error.message;
}
