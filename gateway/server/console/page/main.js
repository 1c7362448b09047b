// Starts the page, asks for the token if one is needed, shows the view that the address names, and keeps it fresh.

import { showAttention } from "./actions.js";
import { linkTo, place } from "./address.js";
import { json, setToken } from "./api.js";
import { CallList } from "./calls.js";
import { byId, setText } from "./dom.js";
import { Overview } from "./overview.js";
import { Phone } from "./phone.js";
import { SearchForm } from "./search.js";
import { Timeline } from "./timeline.js";

const REFRESH_MS = 2000;
const FILING_MS = 300; // from the end of a call to its record, as a rule
const VIEWS = ["test", "calls", "overview", "attention"];

const refreshSoon = () => refreshIn(FILING_MS);
const [calls, search, overview, timeline] = [new CallList(), new SearchForm(), new Overview(), new Timeline(refreshSoon)];
const phone = new Phone((call) => {
  placed = call;
  byId("to-test").href = linkTo({ call });
  history.pushState(null, "", linkTo({ call }));
  showView();
});
let status = null; // the gateway's latest; null until it answers
let placed = null; // the id of this tab's latest test call
let timer;

const view = () => VIEWS.find((name) => name === place().view) ?? "test";

function refreshIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(refresh, milliseconds);
}

async function refresh() {
  if (document.hidden && status) return refreshIn(REFRESH_MS);
  try {
    const [before, now] = [status, await json("console/api/status")];
    if (now.settings !== before?.settings) {
      const settings = await json("console/api/bots");
      for (const part of [phone, search, overview, timeline]) part.configure(settings);
    }
    status = now;
    setText("connection", "");
    setText("attention-count", status.needs_person ? String(status.needs_person) : "");
    showPart("console");
    if (before) catchUp(now.needs_person !== before.needs_person || now.records !== before.records);
    else showView();
  } catch (error) {
    status = null;
    if (error.status === 401) return askForToken();
    setText("connection", `${error.message} Trying again…`);
  }
  refreshIn(REFRESH_MS);
}

function showView() {
  const hasCall = ["test", "calls"].includes(view()) && "call" in place();
  byId("console").dataset.view = view();
  byId("console").classList.toggle("has-call", hasCall);
  byId("close-call").href = linkTo({ ...place(), call: null });
  for (const name of VIEWS) byId(`to-${name}`).ariaCurrent = name === view() ? "page" : null;
  if (!status) return;
  search.show();
  const id = hasCall ? place().call : null;
  timeline.open(id, id === placed || status.live.some(({ call_id }) => call_id === id));
  if (view() === "overview") overview.show();
  catchUp(true);
}

function catchUp(hasNews) {
  timeline.catchUp(status);
  if (view() === "overview") overview.catchUp();
  else if (view() !== "attention") calls.show(status);
  else if (hasNews) showAttention(refreshSoon);
}

function showPart(id) {
  for (const part of ["console", "sign-in"]) byId(part).hidden = part !== id;
  byId("views").hidden = id !== "console";
}

function askForToken() {
  setText("connection", "");
  setText("sign-in-error", byId("sign-in").hidden ? "" : "That is not the gateway's token.");
  showPart("sign-in");
  byId("token").focus();
}

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  setToken(byId("token").value.trim().replace(/[^!-~]/g, "?")); // a header takes nothing else
  byId("token").value = "";
  refresh();
};
addEventListener("hashchange", () => {
  const before = timeline.id;
  showView();
  if (timeline.id !== null && timeline.id !== before) byId("call-title").focus();
});
document.onvisibilitychange = () => status && refreshIn(0);
refresh();
