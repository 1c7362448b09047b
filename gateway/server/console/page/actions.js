// Actions as the ledger has them, and the list of those that need a person.

import { linkTo } from "./address.js";
import { json, request } from "./api.js";
import { aside, badge, byId, dayAndTime, element, setText, showList, smallButton, spaced } from "./dom.js";

const MOST_SHOWN = 200;
const TONES = { succeeded: "good", failed: "bad", unknown: "bad", given_up: "bad" };

const plainly = (value) => (typeof value === "string" ? value : JSON.stringify(value));
export const listed = (values) => Object.entries(values ?? {}).map(([name, value]) => `${name}: ${plainly(value)}`).join(", ");

function recordHolds({ status, committed, record_id }) {
  const unsure = ["unknown", "in_flight"].includes(status);
  if (!committed) return unsure ? "not known" : "there is no record";
  return `${listed(committed)}${record_id ? ` (record ${record_id})` : ""}${unsure ? ", as last known" : ""}`;
}

function markButton(id, onMarked) {
  const failure = element("span", { className: "caveat", role: "alert" });
  const button = smallButton("Mark as dealt with", async () => {
    button.disabled = true;
    try {
      await request(`actions/${encodeURIComponent(id)}/done`, { method: "POST", body: {} });
    } catch (error) {
      failure.textContent = ` ${error.message}`;
      button.disabled = false;
    }
    onMarked();
  });
  return element("span", {}, button, failure);
}

export function drawAction(action, onMarked) {
  const { id, type, name, key, status, wanted, held, flag, dealt_with } = action;
  const needsComparing = type !== "webhook" && status !== "succeeded";
  const facts = [
    needsComparing && ["Wanted", wanted ? listed(wanted) || "a record" : "no record"],
    needsComparing && ["The record holds", recordHolds(action)],
    flag && [dealt_with ? "Dealt with" : "Needs a person", element("span", { className: dealt_with ? "" : "caveat" }, flag)],
  ].filter(Boolean);
  const heading = element(
    "p",
    { className: "spread" },
    element(
      "span",
      {},
      badge(TONES[status] ?? "faint", spaced(status)),
      element("b", {}, ` ${name}${key && key !== name ? ` (${key})` : ""} `),
      status === "succeeded" && recordHolds(action),
      held && status === "not_sent" && aside("held while the caller speaks"),
    ),
    id && flag && !dealt_with && markButton(id, onMarked),
  );
  return [heading, element("dl", {}, ...facts.flatMap(([term, fact]) => [element("dt", {}, term), element("dd", {}, fact)]))];
}

export async function showAttention(onMarked) {
  const draw = (item) => {
    const href = linkTo({ view: "calls", flag: "needs_person", call: item.call_id });
    const call = element("a", { href }, item.caller ? `${item.caller} → ${item.bot}` : item.bot);
    return element("li", {}, element("p", {}, call, " ", aside(dayAndTime(Date.parse(item.at) / 1000))), ...drawAction(item, onMarked));
  };
  try {
    const { actions } = await json("actions");
    const order = actions.length > MOST_SHOWN ? `The oldest ${MOST_SHOWN} of ${actions.length}` : "Oldest first";
    const advice = `${order}. Look in your own system before you act: a request with an unknown outcome may have gone through.`;
    setText("attention-error", "");
    setText("attention-note", actions.length ? advice : "Nothing needs a person.");
    showList(byId("attention-list"), actions.slice(0, MOST_SHOWN), draw);
  } catch (error) {
    setText("attention-error", error.message);
  }
}
