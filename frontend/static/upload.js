// Sends dropped or chosen files and folders, then opens their preview.

/** @typedef {{name: string, file: File}} Named */

const FILES_A_REQUEST = 200;
const BYTES_A_REQUEST = 200 * 2 ** 20;

const form = /** @type {HTMLFormElement} */ (document.getElementById("upload"));
const bar = /** @type {HTMLProgressElement} */ (form.querySelector("progress"));
const failure = /** @type {HTMLElement} */ (form.querySelector(".problem"));

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Named[]>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((found, failed) => /** @type {FileSystemFileEntry} */ (entry).file(found, failed));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const lists = [];
  // A reader gives a hundred entries at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((found, failed) => reader.readEntries(found, failed));
    if (!entries.length) return lists.flat(2);
    lists.push(await Promise.all(entries.map(filesUnder)));
  }
}

/** @param {Named[]} files */
function inRequests(files) {
  /** @type {Named[][]} */
  const requests = [];
  let bytes = Infinity;
  for (const one of files) {
    if (bytes + one.file.size > BYTES_A_REQUEST || requests.at(-1)?.length === FILES_A_REQUEST) {
      requests.push([]);
      bytes = 0;
    }
    requests.at(-1)?.push(one);
    bytes += one.file.size;
  }
  return requests;
}

/**
 * @param {Named[]} files
 * @param {number | undefined} id of the upload that these add to
 * @returns {Promise<{id: number, address: string}>}
 */
function post(files, id) {
  const body = new FormData(form);
  body.delete("pasted");
  if (id) body.set("upload", `${id}`);
  for (const { name, file } of files) {
    body.append("names", name);
    body.append("uploads", file);
  }
  // fetch cannot report an upload's progress.
  const request = new XMLHttpRequest();
  const [before, share] = [bar.value, sizeOf(files)];
  request.upload.onprogress = ({ loaded, total }) => (bar.value = before + (share * loaded) / total);
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.send(body);
  return new Promise((done, failed) => (request.onloadend = () => (request.response ? done(request.response) : failed())));
}

/** @param {Named[]} files */
const sizeOf = (files) => files.reduce((sum, { file }) => sum + file.size + 1, 0);

/** @param {Promise<Named[]> | Named[]} chosen */
async function upload(chosen) {
  if (!bar.hidden) return;
  [bar.hidden, failure.hidden, bar.value] = [false, true, 0];
  try {
    const files = (await chosen).sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    bar.max = sizeOf(files);
    let kept;
    for (const some of inRequests(files)) kept = await post(some, kept?.id);
    if (kept) location.assign(kept.address);
  } catch {
    failure.hidden = false;
  }
  bar.hidden = true;
}

for (const input of form.querySelectorAll("input")) {
  input.addEventListener("change", () => {
    upload([...(input.files ?? [])].map((file) => ({ name: file.webkitRelativePath || file.name, file })));
    input.value = "";
  });
}
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  form.classList.add("dropping");
});
document.addEventListener("dragleave", () => form.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  form.classList.remove("dropping");
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  const lists = [...event.dataTransfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesUnder(entry) : file ? [{ name: file.name, file }] : [];
  });
  upload(Promise.all(lists).then((all) => all.flat()));
});
