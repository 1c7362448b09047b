// A call in words: what was said and understood, each pause with its verdict, and the requests of its actions.

import { listed } from "./actions.js";
import { aside, badge, byId, clock, element, showList, smallButton, spaced } from "./dom.js";

const VERDICTS = {
  interrupted: "Interrupted",
  false_alarm: "False alarm",
  speech_kept: "Played on",
  interruption_discarded: "Played on",
};
const CUTS = { interrupted: "interrupted", cleared: "cleared by the backend", reply_cut_off: "the call ended" };
const FULL_BAR_MS = 2000;
const NOTICES = {
  sensitivity_changed: ({ sensitivity }) => `Sensitivity set to ${sensitivity}`,
  echo_found: ({ echo_delay_ms, echo_loss_db }) => `Echo found: ${echo_delay_ms} ms late, ${echo_loss_db} dB down`,
  echo_gone: () => "The echo is gone",
  stale_audio_dropped: ({ dropped_ms }) => `Dropped ${dropped_ms} ms of the old reply's audio`,
  held: () => "On hold",
  resumed: () => "Off hold",
  transfer_started: ({ to }) => `Transferring to ${to}`,
  answered_by: ({ by }) => `Answered by: ${by}`,
  ended: ({ outcome }) => `Call ended: ${spaced(outcome)}`,
};

export const toneOf = ({ verdict }) =>
  verdict === null ? "faint" : ["interrupted", "false_alarm"].includes(verdict) ? verdict : "played_on";

function notices(events) {
  // Dragging the slider sets many values, of which only the last is worth a line.
  const isPassing = ({ event }, index) => event === "sensitivity_changed" && events[index + 1]?.event === event;
  return events.flatMap((event, index) => {
    const failure = event.event.endsWith("_failed") && `${spaced(event.event)}: ${event.cause ?? ""}`;
    const text = failure || (!isPassing(event, index) && NOTICES[event.event]?.(event));
    return text ? [{ at: event.at, notice: text, bad: Boolean(failure) }] : [];
  });
}

function drawLine({ speaker, text, unheard, cut, keys, ignored, until, heard_ms, at }) {
  const seconds = (speaker === "bot" ? heard_ms / 1000 : until - at).toFixed(1);
  const wordless = until === null ? "speaking…" : `${seconds} s of ${speaker === "bot" ? "audio" : "speech"}`;
  return [
    keys ? element("kbd", {}, text) : text || (!unheard && aside(wordless)),
    unheard && " ",
    unheard && element("span", { className: "unseen" }, "Not heard: "),
    unheard && element("del", {}, unheard),
    cut && !(unheard && cut === "interrupted") && aside(` (${CUTS[cut]})`),
    ignored && aside(` (ignored: ${spaced(ignored)})`),
  ];
}

function drawUnderstanding({ understood, not_understood, continues, turn_end }) {
  const { commands = [], by } = understood ?? {};
  const waited = turn_end?.silence_ms === null ? "" : ` after ${turn_end?.silence_ms} ms`;
  return [
    commands.length > 0 &&
      element("span", {}, by === "rules" ? "understood " : `understood by the ${by} `, ...commands.flatMap((each) => [element("code", {}, each), " "])),
    not_understood && !commands.length && understood && element("span", {}, "no command fitted"),
    continues && element("span", { className: "caveat" }, "goes on from a turn that was cut off"),
    turn_end && element("span", {}, `turn ended${waited}: ${turn_end.explanation ?? spaced(turn_end.reason)}`),
  ];
}

function drawResponse({ total_ms, stages_ms }) {
  const stages = Object.entries(stages_ms);
  const pieces = stages.map(([stage, ms]) => {
    const piece = element("i", { className: stage });
    piece.style.width = `${(100 * ms) / Math.max(total_ms, FULL_BAR_MS)}%`;
    return piece;
  });
  return [
    element("span", {}, element("span", { className: "stages" }, ...pieces), ` answered after ${total_ms} ms `),
    ...stages.map(([stage, ms]) => element("span", { className: `stage ${stage}` }, `${spaced(stage)} ${ms} `)),
  ];
}

function measures({ reaction, reaction_ms, verdict_ms, evidence }) {
  const { words, level_dbfs, floor_dbfs, speech_ms, probability } = evidence;
  return [
    [reaction, reaction && `after ${reaction_ms} ms`],
    ["verdict", verdict_ms !== null && `after ${verdict_ms} ms`],
    ["heard", words && `“${words}”`],
    ["level", level_dbfs !== undefined && `${level_dbfs} dBFS`],
    ["floor", floor_dbfs !== undefined && `${floor_dbfs} dBFS`],
    ["speech", speech_ms && `${speech_ms} ms${probability ? `, ${Math.round(probability * 100)}% sure` : ""}`],
  ].filter(([, value]) => value);
}

export class Feed {
  #listener;

  /** `listener` has `seek(at)`, `savePause(pause, shouldStop)` and `saveLine(line)`. */
  constructor(listener) {
    this.#listener = listener;
    byId("explain").onchange = ({ target }) => byId("feed").classList.toggle("plain", !target.checked);
  }

  show({ lines, pauses, actions, events, live, recorded, hasDialog }) {
    const items = [
      ...pauses.map((pause) => ({ at: pause.onset - 0.1, pause, live, recorded })), // ahead of the words that caused it
      ...lines.map((line) => ({ at: line.at, line, hasDialog })),
      ...actions.flatMap(({ name, requests }) => requests.map((sent) => ({ at: sent.at, name, sent }))),
      ...notices(events),
    ].sort((one, other) => one.at - other.at);
    const feed = byId("feed");
    const follows = live && feed.scrollHeight - feed.scrollTop - feed.clientHeight < 40;
    showList(feed, items, (item) => this.#draw(item));
    if (follows) feed.scrollTop = feed.scrollHeight;
    const latest = live ? pauses.filter(({ verdict }) => verdict).slice(-1) : [];
    showList(byId("verdict"), latest, (pause) =>
      element("span", {}, badge(toneOf(pause), `#${pause.number} ${VERDICTS[pause.verdict]}`), " ", pause.explanation),
    );
  }

  #draw(item) {
    const { line, pause, sent } = item;
    if (line) return this.#row(line.speaker, line.at, line.speaker, this.#drawTurn(item));
    if (pause) return this.#row(`pause ${toneOf(pause)}`, pause.onset, `#${pause.number}`, this.#drawPause(item));
    if (!sent) return this.#row(item.bad ? "notice bad" : "notice", item.at, "", [item.notice]);
    const outcome = [spaced(sent.verdict ?? "sent"), sent.cause].filter(Boolean).join(": ");
    const values = sent.kind !== "cancel" && listed(sent.values);
    return this.#row("request", sent.at, "action", [`${item.name}: ${sent.kind}`, values && ` (${values})`, ` → ${outcome}`]);
  }

  #row(className, at, who, content) {
    const time = clock(at, 1);
    const go = element("button", { className: "time", ariaLabel: `Go to ${time}`, onclick: () => this.#listener.seek(at) }, time);
    return element("li", { className }, go, element("b", {}, who), element("div", {}, ...content));
  }

  #drawTurn({ line, hasDialog }) {
    const why = (line.response ? drawResponse(line.response) : drawUnderstanding(line)).filter(Boolean);
    const isTurn = line.speaker === "caller" && !line.ignored && (line.text || line.not_understood);
    const save = hasDialog && isTurn && smallButton("Save as text case", () => this.#listener.saveLine(line));
    return [
      element("p", { className: line.not_understood ? "said missed" : "said" }, ...drawLine(line), " ", line.not_understood && badge("abandoned", "not understood"), " ", save),
      why.length > 0 && element("p", { className: "why" }, ...why),
    ];
  }

  #drawPause({ pause, live, recorded }) {
    const verdict = VERDICTS[pause.verdict] ?? (live ? "Listening…" : "No verdict");
    const facts = measures(pause).map(([name, value]) => element("span", {}, aside(`${name} `), value, " "));
    const stopped = pause.verdict === "interrupted";
    const save = (label, shouldStop) => smallButton(label, () => this.#listener.savePause(pause, shouldStop));
    const buttons = [save("Save as bench case", stopped), save(`Save as “should ${stopped ? "not " : ""}stop”`, !stopped)];
    const canBeReplayed = recorded && pause.verdict && pause.reason !== "key" && pause.reply_ms > 0;
    return [
      element("p", {}, badge(toneOf(pause), verdict), " ", pause.explanation, " ", pause.reason && element("code", {}, pause.reason)),
      element("p", { className: "facts" }, ...facts),
      canBeReplayed && element("p", { className: "buttons" }, ...buttons),
    ];
  }
}
