// The search form. It only reads and writes the address.

import { go, linkTo, place } from "./address.js";
import { FLAGS, RESULTS, questionName } from "./calls.js";
import { byId, element, setOptions, spaced } from "./dom.js";

const OUTCOMES = [
  ...["remote_bye", "bot_hung_up", "transferred", "voicemail_left", "voicemail_reached", "busy", "no_answer", "rejected"],
  ...["backend_failed", "transfer_failed", "media_timeout", "max_call_s", "shutdown", "internal_error", "unreachable", "unfinished"],
];
const CONDITIONS = {
  gave_up_at: (question) => `gave up at ${questionName(question)}`,
  not_understood_at: (question) => `not understood at ${questionName(question)}`,
  min_response_ms: (ms) => `a response of ${ms} ms or more`,
  min_stop_ms: (ms) => `a stop of ${ms} ms or more`,
};

export class SearchForm {
  #form = byId("search");
  #others = {}; // conditions that have no field, as the overview's links set them
  #shown = null;

  constructor() {
    const { result, flag, outcome } = this.#form.elements;
    setOptions(result, RESULTS);
    setOptions(flag, Object.keys(FLAGS), (name) => FLAGS[name]);
    setOptions(outcome, OUTCOMES, spaced);
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      const fields = [...new FormData(this.#form)].map(([name, value]) => [name, value.trim()]).filter(([, value]) => value);
      go({ view: "calls", ...this.#others, ...Object.fromEntries(fields) });
    };
    this.#form.onchange = ({ target }) => target.type !== "search" && this.#form.requestSubmit();
    byId("more").onclick = () => {
      byId("more").ariaExpanded = byId("more-filters").hidden;
      byId("more-filters").hidden = !byId("more-filters").hidden;
    };
  }

  configure({ bots }) {
    setOptions(this.#form.elements.bot, bots.map(({ name }) => name));
  }

  show() {
    const { view, call, after, ...search } = place();
    if (view !== "calls" || linkTo(search) === this.#shown) return;
    this.#shown = linkTo(search);
    const fields = [...this.#form.elements].filter(({ name }) => name);
    for (const field of fields) if (field.value !== (search[field.name] ?? "")) field.value = search[field.name] ?? "";
    const fits = ([name, value]) => fields.some((field) => field.name === name && field.value === value);
    this.#others = Object.fromEntries(Object.entries(search).filter((entry) => !fits(entry)));
    const remover = (label, rest, more = "") => element("a", { className: `small button ${more}`, href: linkTo({ view, ...rest }) }, label);
    const condition = ([name, value]) => {
      const label = CONDITIONS[name]?.(value) ?? `${spaced(name)}: ${spaced(value)}`;
      // It shows wherever its field does not: that may be folded away, or have made room for an open call.
      const hasField = !(name in this.#others) && !byId("more-filters").contains(this.#form.elements[name]);
      return remover(`${label} ✕`, { ...search, [name]: null }, hasField ? "has-field" : "");
    };
    const { caller, words, ...rest } = search;
    byId("conditions").replaceChildren(...Object.entries(rest).map(condition), ...(linkTo(search) === "#" ? [] : [remover("Clear the search", {})]));
  }
}
