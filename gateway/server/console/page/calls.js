// The list of calls: those going on, then a page of those that match the search.

import { linkTo, place } from "./address.js";
import { json, withQuery } from "./api.js";
import { badge, byId, clock, dayAndTime, element, setText, showList, spaced } from "./dom.js";

export const RESULTS = ["done", "transferred", "abandoned", "voicemail", "unanswered", "failed"];
export const FLAGS = {
  needs_person: "needs a person",
  not_understood: "not understood",
  cut_off: "cut off",
  false_alarm: "false alarm",
  interrupted: "interrupted",
  echo: "echo",
  error: "error",
  recorded: "recorded",
};

export const parties = ({ bot, caller, direction }) => (direction === "outbound" ? `${bot} → ${caller}` : `${caller} → ${bot}`);

/** A flow's `book.day` reads as "book: day". Any other question goes by its wording. */
export const questionName = (name) => (/[?？]$/.test(name) ? `“${name}”` : spaced(name).replace(".", ": "));

function draw(call) {
  const { call_id, started_at, duration_s, outcome, result, question, wording, quote, flags = [] } = call;
  const fault = ["failed", "unanswered"].includes(result) && !["remote_bye", "bot_hung_up"].includes(outcome) && spaced(outcome);
  const detail = question ? `at ${wording ? `“${wording}”` : questionName(question)}` : fault;
  const link = element(
    "a",
    {},
    element("b", { className: "who" }, parties(call)),
    element("span", { className: "when hint" }, dayAndTime(started_at), outcome && ` · ${clock(duration_s)}`),
    element("span", { className: "result" }, result ? badge(result, result) : badge("good", "live"), " ", element("span", { className: "hint" }, detail)),
    element("span", { className: "flags" }, ...flags.map((flag) => element("span", { className: `flag ${flag}` }, FLAGS[flag]))),
    quote && element("span", { className: "quote" }, element("b", { className: quote.speaker }, quote.speaker), " ", quote.text),
  );
  link.dataset.call = call_id;
  return element("li", {}, link);
}

export class CallList {
  #live = [];
  #page = null;
  #asked = null; // what the page is of
  #loading = null;

  /** Fetches the page if the search, or what the gateway has, is another than last time. */
  async show({ live, records, needs_person }) {
    const { view, call: _, ...search } = place();
    const path = withQuery("calls", view === "calls" ? search : {});
    const isNewSearch = path !== this.#asked?.path;
    this.#live = view === "calls" && Object.keys(search).length ? [] : live.map((call) => ({ ...call, duration_s: null }));
    const state = `${records} ${needs_person}`;
    if (isNewSearch || (!this.#loading && (state !== this.#asked.state || !this.#page?.complete))) {
      this.#asked = { path, state };
      if (!(await this.#load(path))) return;
      if (isNewSearch) byId("call-list").scrollTop = 0;
    }
    this.#draw();
  }

  /** False if another search has taken its place. */
  async #load(path) {
    this.#loading?.abort();
    const { signal } = (this.#loading = new AbortController());
    const page = await json(path, { signal }).catch((error) => ({ error }));
    if (signal.aborted) return false;
    this.#loading = null;
    this.#page = page.error ? null : page;
    setText("calls-error", page.error?.message ?? "");
    return true;
  }

  #draw() {
    const here = place();
    const { calls = [], total, next, complete = true } = this.#page ?? {};
    const isSearch = here.view === "calls";
    setText("calls-title", isSearch ? "Calls" : "Latest calls");
    setText("calls-count", total && isSearch ? `${total.toLocaleString()} found` : "");
    setText("calls-note", complete ? "" : "Some calls are not in the index yet. The list fills up by itself.");
    const isEmpty = this.#page && !calls.length && !this.#live.length;
    setText("no-calls", !isEmpty ? "" : isSearch ? "No call matches." : "None yet. SIP calls appear here too.");
    showList(byId("call-list"), [...this.#live, ...calls], draw);
    for (const link of byId("call-list").querySelectorAll("a")) {
      link.href = linkTo({ ...here, call: link.dataset.call });
      link.ariaCurrent = link.dataset.call === here.call ? "true" : null;
    }
    Object.assign(byId("newest"), { hidden: !here.after, href: linkTo({ ...here, after: null }) });
    Object.assign(byId("older"), { hidden: !next, href: linkTo({ ...here, view: "calls", after: next }) });
  }
}
