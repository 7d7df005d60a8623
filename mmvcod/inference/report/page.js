"use strict";
const ROW_HEIGHT = 72; // as in the style sheet
const KEYS = { a: "animal", e: "empty", u: "" };
const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
const KEYS_OF_CONTROLS = { " ": "button, select, video", ArrowDown: "select", ArrowUp: "select" };

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const events = [...data.events].sort((a, b) => b.confidence - a.confidence || b.seen - a.seen);
for (const event of events) event.mark = "";
const cameras = [...new Set(events.map((event) => event.camera))].sort();
const video = byId("video");
let shown = [];
let current = null;
let unsaved = false; // a mark has changed since the CSV was saved

// Chromium may give a local file an empty storage if asked while the page still loads.
function recallMarks() {
  for (const event of events) event.mark ||= localStorage.getItem(`mmvcod ${event.key}`) ?? "";
  drawRows();
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children); // strings become text, never markup
  return made;
}

const timeOf = (event) => event.captured.replace("T", " ") || "no capture time";

// Only the rows in view exist, so the number of events does not matter.
function drawRows() {
  const list = byId("list");
  const first = Math.floor(list.scrollTop / ROW_HEIGHT);
  const inView = shown.slice(first, first + Math.ceil(list.clientHeight / ROW_HEIGHT) + 1);
  byId("rows").replaceChildren(...inView.map((event, at) => {
    const row = element(
      "div", { className: "row", onclick: () => select(event) },
      element("img", { src: event.crop, alt: "" }),
      element(
        "div", {},
        element("span", { title: event.name }, event.name),
        element("small", {}, timeOf(event)),
        element("b", { className: event.mark }, event.mark),
      ),
      element("span", {}, event.confidence.toFixed(2)),
    );
    row.style.top = `${(first + at) * ROW_HEIGHT}px`;
    row.setAttribute("role", "option");
    row.setAttribute("aria-selected", event === current);
    return row;
  }));
  const marked = shown.filter((event) => event.mark).length;
  byId("count").textContent = `${shown.length} of ${events.length} events, ${marked} marked`;
  for (const button of byId("marks").children) {
    button.setAttribute("aria-pressed", Boolean(current?.mark) && button.dataset.mark === current.mark);
  }
}

function select(event) {
  const isNew = event !== current;
  current = event;
  byId("detail").hidden = !event;
  byId("nothing").hidden = Boolean(event);
  if (event) {
    if (isNew) show(event);
    const list = byId("list");
    const top = shown.indexOf(event) * ROW_HEIGHT;
    list.scrollTop = Math.max(Math.min(list.scrollTop, top), top + ROW_HEIGHT - list.clientHeight);
  }
  drawRows();
}

function show(event) {
  const unit = event.kind === "burst" ? "photos" : "frames";
  byId("name").textContent = event.name;
  byId("facts").textContent = [
    timeOf(event),
    event.camera,
    `confidence ${event.confidence.toFixed(2)}`,
    event.frames > 1 && `seen in ${event.seen} of ${event.frames} ${unit}`,
    event.firstSeen !== null && `first at ${event.firstSeen.toFixed(1)} s`,
    event.seen > 0 && !event.present && "too brief for a sighting",
  ].filter(Boolean).join(" · ");
  byId("frame").src = event.frame;
  byId("crop").src = event.crop;
  video.hidden = event.kind === "photo";
  video.src = `${event.video}#t=${event.firstSeen ?? event.playing[0]}`;
  video.playbackRate = event.kind === "burst" ? 2 : 1;
}

// A folder's events share one overlay video, so each plays its own part in a loop.
function keepWithinEvent() {
  const [start, end] = current?.playing ?? [0, null];
  const margin = current?.kind === "burst" ? 0.15 : 0.02; // before the next event shows
  if (video.ended || (end !== null && video.currentTime >= end - margin)) {
    video.currentTime = start;
    video.play().catch(() => {});
  }
  if (!video.paused) requestAnimationFrame(keepWithinEvent);
}

function filter() {
  const threshold = Number(byId("threshold").value);
  const camera = cameras[byId("camera").selectedIndex - 1];
  byId("threshold-value").value = threshold.toFixed(2);
  shown = events.filter(
    (event) => event.confidence >= threshold && (camera === undefined || event.camera === camera),
  );
  byId("rows").style.height = `${shown.length * ROW_HEIGHT}px`;
  select(shown.includes(current) ? current : shown[0] ?? null);
}

function step(by) {
  select(shown[shown.indexOf(current) + by] ?? current);
}

function mark(value) {
  if (!current) return;
  current.mark = value;
  const { key } = current;
  unsaved = true;
  step(value ? 1 : 0);
  localStorage.setItem(`mmvcod ${key}`, value); // last, as a browser may forbid it
}

function cell(value) {
  // A spreadsheet would run text that starts like a formula.
  const text = /^(\s*[=+\-@]|[\t\r])/.test(value) ? `'${value}` : String(value);
  return `"${text.replaceAll('"', '""')}"`;
}

function save() {
  const rows = [
    ["event", "camera", "start", "present", "confidence", "mark"],
    ...data.events.map((e) => [e.name, e.camera, e.captured, e.present, e.confidence, e.mark]),
  ];
  const text = rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: "marks.csv" }).click();
  unsaved = false;
}

document.addEventListener("keydown", (press) => {
  const key = press.key.length === 1 ? press.key.toLowerCase() : press.key;
  const isForControl = press.target.matches(KEYS_OF_CONTROLS[key] ?? ":not(*)");
  if (press.ctrlKey || press.metaKey || press.altKey || isForControl) return;
  if (key in KEYS) mark(KEYS[key]);
  else if (key in STEPS) step(STEPS[key]);
  else if (key === " ") video.paused ? video.play().catch(() => {}) : video.pause();
  else return;
  press.preventDefault();
});
// After a click on a control, the keys go back to the list.
document.addEventListener("click", (click) => {
  if (click.detail && click.target.closest("input, button")) document.activeElement.blur();
});
window.addEventListener("beforeunload", (leaving) => unsaved && leaving.preventDefault());
window.addEventListener("load", () => setTimeout(recallMarks, 200));
window.addEventListener("resize", drawRows);
video.onplay = video.onended = keepWithinEvent;
byId("list").onscroll = drawRows;
byId("threshold").oninput = filter;
byId("camera").onchange = () => { filter(); byId("camera").blur(); };
byId("save").onclick = save;
for (const button of byId("marks").children) button.onclick = () => mark(button.dataset.mark);

byId("camera").append(...cameras.map((camera) => element("option", {}, camera)));
byId("totals").textContent = data.totals;
byId("threshold").value = Math.floor(data.threshold * 100 + 1e-6) / 100;
filter();
