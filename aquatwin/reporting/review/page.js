// The review page. The server holds every decision; this only shows them and sends keys.
const ROWS = 9; // of the queue, round the finding in hand
const NAME_KEYS = 9;
const OPPOSITE = { upstream: "downstream", downstream: "upstream" };

const element = (id) => document.getElementById(id);
const video = element("video");

let about; // what does not change: title, labels, sources, and the program's own findings
let items = []; // those, and then what was added
let decisions = new Map();
let position = 0;
let browsing = null; // a place in the footage, while no finding is in hand
let playing = null; // the place that the video shows, and when it starts in its file
let turn = Promise.resolve(); // keys act in the order pressed

function made(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function complain(problem) {
  element("problem").textContent = problem ?? "";
  element("problem").hidden = !problem;
}

async function ask(address, body) {
  const reply = await fetch(address, body && { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("aquatwin review has ended, so nothing more can be saved. Start it again.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}

function inTurn(action) {
  turn = turn.then(() => complain(null)).then(action).catch((error) => complain(error.message));
}

// What is shown

const standing = (item) => decisions.get(item.id) ?? item.found;

function inWords(item) {
  const { kept, label, direction } = standing(item);
  const what = kept ? [label, direction].filter(Boolean).join(", ") : item.reason || "struck out";
  return `${item.id < 0 ? "Added" : `No. ${item.id}`}: ${what}`;
}

function badge(item) {
  const decision = decisions.get(item.id);
  if (!decision) return made("span", item.found.kept ? "counted" : "not counted", "badge warning");
  return made("span", decision.kept ? "accepted" : "rejected", `badge ${decision.kept ? "good" : "bad"}`);
}

function take(state) {
  decisions = new Map(state.decisions.map(([id, kept, label, direction]) => [id, { kept, label, direction }]));
  element("totals").textContent = state.totals;
  element("reviewed").textContent = `${decisions.size} of ${about.items.length} reviewed`;
  Object.assign(element("progress"), { max: about.items.length || 1, value: decisions.size });
  const added = state.added.map(([label, direction, moment], n) => ({
    id: -n - 1, found: { kept: true, label, direction }, moment,
  }));
  for (const item of added) decisions.set(item.id, item.found);
  items = about.items.concat(added);
  about.labels = [...new Set([...about.labels, ...[...decisions.values()].map((x) => x.label)])];
  element("labels").replaceChildren(...about.labels.slice(0, NAME_KEYS).map((label, n) => {
    const button = made("button", ` ${label}`);
    button.dataset.key = n + 1;
    button.prepend(made("kbd", n + 1));
    return button;
  }));
}

function show(wanted) {
  position = Math.max(0, Math.min(wanted, items.length - 1));
  browsing = null;
  const first = Math.max(0, Math.min(position - 2, items.length - ROWS));
  element("queue").replaceChildren(...items.slice(first, first + ROWS).map((item, n) => {
    const row = made("li", "");
    row.append(made("span", inWords(item)), badge(item));
    row.toggleAttribute("aria-current", first + n === position);
    row.onclick = () => inTurn(() => show(first + n));
    return row;
  }));
  const item = items[position];
  element("heading").textContent = item ? `${inWords(item)} ` : "There are no findings.";
  element("detail").textContent = item ? detail(item) : "";
  if (!item) return;
  element("heading").append(badge(item));
  element("picture").hidden = true;
  if (item.id > 0) element("picture").src = `picture?id=${item.id}`;
  play({ id: item.id });
}

function detail(item) {
  const { kept, direction } = standing(item);
  const confidence = item.id > 0 ? ` Confidence ${Math.round(100 * item.confidence)}%.` : "";
  return `At ${item.moment}.${confidence}${!kept && direction ? ` If accepted, it counts ${direction}.` : ""}`;
}

async function play(place) {
  const mine = (playing = { place });
  URL.revokeObjectURL(video.src);
  video.removeAttribute("src");
  video.load();
  try {
    const reply = await ask(`video?${new URLSearchParams(place)}`);
    const content = await reply.arrayBuffer();
    if (playing !== mine) return;
    mine.start_s = Number(reply.headers.get("Content-Type").split("start=")[1]);
    video.loop = !browsing;
    video.src = URL.createObjectURL(new Blob([content], { type: "video/mp4" }));
    // The server keeps what it has just made, so the next finding plays at once.
    const next = !browsing && items[position + 1];
    if (next) fetch(`video?id=${next.id}`).catch(() => {});
  } catch (error) {
    if (playing === mine) complain(error.message);
  }
}

function browse(source, time_s) {
  browsing = { source, time_s };
  element("heading").textContent = about.sources[source];
  element("detail").textContent = `From ${time_s.toFixed(0)} s. M adds what you see; ↓ goes back to the findings.`;
  element("picture").hidden = true;
  play(browsing);
}

// What is decided

async function decide(change, moveOn = true) {
  const item = items[position];
  if (!item || browsing) return;
  const decision = change && { ...standing(item), ...change(standing(item)) };
  take(await (await ask("decide", { id: item.id, decision })).json());
  show(position + (moveOn && item.id > 0));
}

async function add() {
  const place = browsing ?? (items[position] && { id: items[position].id });
  if (!place) throw new Error("Choose a clip and a time first.");
  const time_s = playing?.start_s === undefined ? null : playing.start_s + video.currentTime;
  const decision = { kept: true, label: about.labels[0], direction: about.directed ? "upstream" : null };
  take(await (await ask("add", { ...place, time_s, decision })).json());
  show(items.length - 1);
}

async function undo() {
  const state = await (await ask("undo", {})).json();
  take(state);
  show(state.undone ? items.findIndex((item) => item.id === Number(state.undone)) : firstUndecided());
}

const firstUndecided = () => items.findIndex((item) => !decisions.has(item.id));
const name = (label) => decide(() => ({ kept: true, label }));

const ACTIONS = {
  a: () => (items[position]?.id < 0 ? show(firstUndecided()) : decide(() => ({ kept: true }))),
  r: () => decide(() => ({ kept: false })),
  t: () => about.directed && decide((now) => ({ kept: true, direction: OPPOSITE[now.direction] }), false),
  Backspace: () => decide(null, false),
  u: undo,
  m: add,
  " ": () => (video.paused ? video.play() : video.pause()),
  ArrowUp: () => show(position - !browsing),
  ArrowDown: () => show(position + !browsing),
};
for (let n = 0; n < NAME_KEYS; n++) ACTIONS[n + 1] = () => about.labels[n] && name(about.labels[n]);

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") event.target.blur();
  if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key !== "s" && !(key in ACTIONS)) return;
  event.preventDefault();
  if (key === "s") element("name").label.focus();
  // A key that is held down must not decide on findings that nobody has seen.
  else if (!event.repeat || key.startsWith("Arrow")) inTurn(ACTIONS[key]);
}, true);

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-key]");
  button?.blur();
  if (button) inTurn(ACTIONS[button.dataset.key]);
});

function onSubmit(id, action) {
  element(id).onsubmit = (event) => {
    event.preventDefault();
    document.activeElement.blur();
    const fields = Object.fromEntries(new FormData(event.target));
    if (id === "name") event.target.reset();
    inTurn(() => action(fields));
  };
}

onSubmit("name", ({ label }) => name(label.trim()));
onSubmit("browse", ({ source, time }) => {
  if (!about.sources.includes(source)) throw new Error(`There is no clip called ${source}.`);
  browse(about.sources.indexOf(source), time.split(":").reduce((sum, part) => 60 * sum + Number(part), 0));
});
element("browse").source.addEventListener("focus", () => {
  for (const source of about.sources) element("sources").append(new Option(source));
}, { once: true });
element("picture").onload = (event) => (event.target.hidden = Boolean(browsing));
// While browsing, each stretch leads to the next. The server starts a second early.
video.onended = () => browsing && video.duration > 10 && browse(browsing.source, playing.start_s + video.duration + 1);

inTurn(async () => {
  about = await (await ask("findings")).json();
  about.items = about.items.map(([id, kept, label, direction, confidence, reason, moment]) => ({
    id, found: { kept, label, direction }, confidence, reason, moment,
  }));
  element("title").textContent = about.title;
  element("browse").hidden = !about.sources.length;
  if (about.sources.length === 1) element("browse").source.value = about.sources[0];
  document.body.classList.toggle("undirected", !about.directed);
  take(about);
  show(firstUndecided());
});
