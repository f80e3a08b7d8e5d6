"use strict";

const PERIOD_MS = 100;
const TIMEOUT_MS = 2000;
const byId = (id) => document.getElementById(id);

async function ask(name, method = "GET") {
  const answer = await fetch(name, { method, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!answer.ok) throw new Error(answer.statusText);
  return answer;
}

function section([title, rows]) {
  const heading = document.createElement("h3");
  const table = document.createElement("table");
  heading.textContent = title;
  for (const cells of Object.entries(rows)) {
    const row = table.insertRow();
    for (const text of cells) row.insertCell().textContent = text;
  }
  return [heading, table];
}

function showBanner(tone, state, control) {
  byId("banner").className = `banner ${tone}`;
  byId("state").textContent = state;
  byId("control").textContent = control;
  document.body.classList.toggle("gone", tone === "bad");
}

function showPicture(jpeg) {
  const picture = byId("picture");
  const previous = picture.src;
  picture.hidden = jpeg.size === 0;
  if (picture.hidden) return;
  picture.src = URL.createObjectURL(jpeg);
  URL.revokeObjectURL(previous);
}

async function refresh() {
  try {
    const run = await (await ask("state")).json();
    document.title = byId("title").textContent = run.title;
    showBanner(run.overruled ? "warning" : "good", run.state, run.control);
    byId("resume").hidden = !run.buttons.includes("resume");
    byId("tables").replaceChildren(...Object.entries(run.tables).flatMap(section));
    showPicture(await (await ask("picture")).blob());
  } catch {
    showBanner("bad", "no answer", "The run has ended, or is not responding. See the terminal.");
  }
  setTimeout(refresh, PERIOD_MS);
}

for (const name of ["stop", "resume"]) byId(name).onclick = () => ask(name, "POST");
refresh();
