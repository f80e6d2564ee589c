"use strict";
// Text reaches the page through textContent alone, so it stays text.

const { strings, runs, sources } = JSON.parse(document.getElementById("timelines").textContent);
const trouble = /Marking (Degraded|Unreconcilable)|Degraded=True|state=(Degraded|Unreconcilable)|\b(error|failed)\b/i;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// matches reports whether a text has every word of a search box, in any case.
function matches(box, text) {
  return box.value.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
}

function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

function placed(child, seconds, end) {
  child.style.left = `${(100 * seconds) / end}%`;
  return child;
}

function axis(end) {
  const step = [1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600].find((s) => end / s <= 10) ?? end / 10;
  const track = element("span", "track");
  for (let at = 0; at <= end; at += step) {
    track.append(placed(element("span", "", clock(at)), at, end));
  }
  return element("div", "lane axis", element("span", ""), track);
}

function key() {
  const names = { log: "log line", change: "API write", step: "step", reboot: "reboot", bad: "error" };
  return element("p", "key", ...Object.entries(names).flatMap(([kind, name]) => [element("i", kind), ` ${name}`]));
}

function drawTimeline(box, packed) {
  const events = packed.map(([seconds, real, isError, ...indexes]) => {
    const [actor, type, message] = indexes.map((index) => strings[index]);
    return { seconds, real, actor, message, kind: isError || trouble.test(message) ? "bad" : type };
  });
  const end = events.reduce((latest, event) => Math.max(latest, event.seconds), 1);
  const list = element("div", "events");
  const hasRealTime = list.classList.toggle("real", events.some((event) => event.real));
  const lanes = new Map();
  const search = Object.assign(element("input", "log-search"), { type: "search", placeholder: "Search the log", ariaLabel: "Search the log" });
  const count = element("span", "count");
  let selected;

  function select(actor, chosen) {
    selected = actor;
    lanes.forEach((lane, name) => lane.setAttribute("aria-pressed", name === actor));
    const found = events.filter((e) => (actor === undefined || e.actor === actor) && matches(search, `${e.actor} ${e.message}`));
    count.textContent = `${found.length} of ${events.length} lines`;
    list.replaceChildren();
    for (const event of found) {
      const times = hasRealTime ? [clock(event.seconds), `${event.real.toFixed(1)}s`] : [clock(event.seconds)];
      const cells = [...times, event.actor, event.message].map((text) => element("span", "", text));
      list.appendChild(element("div", event.kind, ...cells)).classList.toggle("chosen", event === chosen);
    }
    list.scrollTop = list.querySelector(".chosen")?.offsetTop ?? 0;
  }
  search.oninput = () => select(selected);

  for (const event of events) {
    if (!lanes.has(event.actor)) {
      const lane = element("button", "lane", element("span", "", event.actor), element("span", "track"));
      lane.onclick = () => select(lane.getAttribute("aria-pressed") === "true" ? undefined : event.actor);
      lanes.set(event.actor, lane);
    }
    const mark = placed(element("i", event.kind), event.seconds, end);
    mark.title = `${clock(event.seconds)} ${event.message}`;
    mark.onclick = (click) => {
      click.stopPropagation();
      search.value = "";
      select(event.actor, event);
    };
    lanes.get(event.actor).lastChild.append(mark);
  }
  // Controllers come first, in the order in which they acted. Machines have numbers.
  const rank = (actor) => (/\d$/.test(actor) ? actor : "");
  const actors = [...lanes.keys()].sort((a, b) => rank(a).localeCompare(rank(b), "en", { numeric: true }));
  box.append(axis(end), element("div", "lanes", ...actors.map((actor) => lanes.get(actor))), key(), element("div", "finder", search, count), list);
  select(undefined, events.find((event) => event.kind === "bad"));
}

function show() {
  const shown = document.querySelector("article:target") ?? document.getElementById(document.body.dataset.first);
  for (const article of document.querySelectorAll("article")) {
    article.hidden = article !== shown;
  }
  document.querySelector("nav [aria-current]")?.removeAttribute("aria-current");
  document.querySelector(`nav [href="#${shown?.id}"]`)?.setAttribute("aria-current", "true");
  const box = shown?.querySelector(".timeline:empty");
  if (box) {
    drawTimeline(box, runs[shown.dataset.run]);
  }
  const source = shown?.querySelector(".source:empty");
  for (const line of source ? strings[sources[shown.dataset.run]].trimEnd().split("\n") : []) {
    source.append(element("li", "", line));
  }
  document.querySelector("main").scrollTop = 0;
}

function filter() {
  const search = document.getElementById("search");
  const failuresOnly = document.getElementById("failures").checked;
  for (const scenario of document.querySelectorAll("nav tbody")) {
    const rows = [...scenario.querySelectorAll(".variant")];
    const name = scenario.querySelector(".name").textContent;
    const verdict = scenario.querySelector(".pill")?.textContent ?? "";
    for (const row of rows) {
      const text = `${name}/${row.cells[0].textContent} ${verdict}`;
      row.hidden = !matches(search, text) || (failuresOnly && !row.querySelector(".failed"));
    }
    scenario.hidden = rows.every((row) => row.hidden);
  }
}

addEventListener("hashchange", show);
addEventListener("load", show);
document.querySelector(".filters").addEventListener("input", filter);
show();
