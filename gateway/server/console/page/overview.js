// How a period went. Every figure is a link to the search that finds its calls.

import { go, linkTo, place } from "./address.js";
import { download, json, withQuery } from "./api.js";
import { RESULTS, questionName } from "./calls.js";
import { aside, byId, element, setOptions, setText, smallButton } from "./dom.js";

const DAY_MS = 86_400_000;
const MOST_DAYS = 400; // that are drawn, the latest of them
const DAY_LABELS = 7;
const TROUBLES = [
  { figure: "not_understood", flag: "not_understood", title: "Not understood", meaning: "answers that the bot could not use" },
  { figure: "cut_offs", flag: "cut_off", title: "Cut-offs", meaning: "answers begun too early" },
  { figure: "false_alarms", flag: "false_alarm", title: "False alarms", meaning: "pauses for a cough or an “okay”" },
  { figure: "interruptions", flag: "interrupted", title: "Interruptions", meaning: "replies that the caller stopped" },
];
const TIMES = { response: "From the caller's last word to the reply", stop: "From the caller's first sound to the bot's silence" };
const DOWNLOADS = { "Days as CSV": ["stats/days.csv", "days.csv"], "Questions as CSV": ["stats/questions.csv", "questions.csv"], JSON: ["stats", "stats.json"] };

// A day is its ISO text, and is calculated with in UTC, where each has 24 hours.
const plusDays = (day, days) => new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
const today = () => new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
const dayName = (day, more) => new Date(day).toLocaleDateString([], { month: "short", day: "numeric", timeZone: "UTC", ...more });
const number = (value) => value.toLocaleString();
const percent = (part, whole) => `${Math.round((100 * part) / whole)}%`;
const capital = (word) => word[0].toUpperCase() + word.slice(1);

function period() {
  const { bot, since, until } = place();
  return { bot: bot ?? "", since: since ?? (until ? "" : plusDays(today(), -6)), until: until ?? "" };
}

const toCalls = (search, properties, ...children) =>
  element("a", { href: linkTo({ view: "calls", ...period(), ...search }), ...properties }, ...children);
const count = (value, search) => (value ? toCalls(search, {}, number(value)) : aside("0"));
const atLeast = (kind, ms) => ({ [`min_${kind}_ms`]: ms });
const time = (kind, ms, search) => (ms === null ? aside("–") : toCalls({ ...search, ...atLeast(kind, ms) }, {}, `${number(ms)} ms`));

function tile(search, tone, title, value, note) {
  return element("li", {}, toCalls(search, { className: `card ${tone}` }, element("span", {}, title), element("b", {}, number(value)), aside(note)));
}

/** `pieces` are stacked from the bottom. */
function bar(label, pieces, most, showsSum) {
  const sum = pieces.reduce((total, { value }) => total + value, 0);
  const stack = element("div", { className: "stack" }, showsSum && sum > 0 && element("small", {}, number(sum)));
  for (const { value, tone, title, search } of pieces.filter((piece) => piece.value).reverse()) {
    const piece = stack.appendChild(toCalls(search, { className: tone, title, ariaLabel: title }));
    piece.style.height = `${(88 * value) / most}%`;
  }
  return element("li", {}, stack, element("span", {}, label));
}

function table(headings, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, element("thead", {}, row("th", headings)), element("tbody", {}, ...rows.map((cells) => row("td", cells))));
}

function drawDays(byDay, results) {
  const { since, until } = period();
  const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text);
  const last = [byDay.at(-1).day, isDay(until) && until < today() ? until : today()].sort()[1];
  const first = [isDay(since) ? since : byDay[0].day, plusDays(last, 1 - MOST_DAYS)].sort()[1];
  const days = Array.from({ length: (Date.parse(last) - Date.parse(first)) / DAY_MS + 1 }, (_, index) => plusDays(first, index));
  const [figures, most] = [new Map(byDay.map((row) => [row.day, row])), Math.max(...byDay.map(({ calls }) => calls))];
  const bars = days.map((day, index) => {
    const pieces = results.map((result) => {
      const value = figures.get(day)?.[result] ?? 0;
      return { value, tone: result, title: `${dayName(day)}: ${value} ${result}`, search: { since: day, until: day, result } };
    });
    return bar(index % Math.ceil(days.length / DAY_LABELS) ? "" : dayName(day), pieces, most, days.length <= 14);
  });
  byId("day-plot").replaceChildren(...bars);
  byId("day-legend").replaceChildren(...results.map((result) => element("li", { className: result }, result)));
}

function drawTimes(kind, bins, total) {
  const most = Math.max(...bins.map((bin) => bin.count));
  const bars = bins.map(({ from_ms, to_ms, count: value }) => {
    const title = `${value} from ${from_ms} ms${to_ms ? ` to ${to_ms} ms` : " up"}`;
    return bar(`${from_ms / 1000}${to_ms ? "" : "+ s"}`, [{ value, tone: "bot", title, search: atLeast(kind, from_ms) }], most, true);
  });
  const [median, slow] = [50, 95].map((share) => time(kind, total[`${kind}_p${share}_ms`]));
  byId(`${kind}-summary`).replaceChildren(...(most ? [`${TIMES[kind]}: median `, median, ", 95% within ", slow, "."] : ["None was measured."]));
  byId(`${kind}-plot`).replaceChildren(...(most ? bars : []));
}

function drawRows(heading, rows, results, about) {
  const cells = (row) => {
    const [name, search] = about(row);
    return [
      name,
      count(row.calls, search),
      ...results.map((result) => count(row[result], { ...search, result })),
      ...Object.keys(TIMES).map((kind) => time(kind, row[`${kind}_p50_ms`], search)),
      ...TROUBLES.slice(0, 3).map(({ figure, flag }) => count(row[figure], { ...search, flag })),
    ];
  };
  const headings = [heading, "Calls", ...results.map(capital), "Median response", "Median stop", ...TROUBLES.slice(0, 3).map(({ title }) => title)];
  return table(headings, rows.map(cells));
}

function drawQuestions(questions) {
  const cells = ({ bot, question, wording, gave_up, not_understood }) => [
    element("span", {}, element("b", {}, questionName(question)), " ", aside(`${bot}${wording && wording !== question ? ` · “${wording}”` : ""}`)),
    count(gave_up, { bot, gave_up_at: question }),
    count(not_understood, { bot, not_understood_at: question }),
  ];
  return questions.length ? table(["Question", "Gave up", "Not understood"], questions.map(cells)) : aside("None in these calls.");
}

function draw({ total, by_day, by_bot, histograms, questions }) {
  const results = RESULTS.filter((result) => total[result] || !["voicemail", "unanswered"].includes(result));
  byId("result-tiles").replaceChildren(
    tile({}, "faint", "Calls", total.calls, `${number(Math.round(total.talk_s / 60))} min on the line`),
    ...results.map((result) => tile({ result }, result, capital(result), total[result], percent(total[result], total.calls))),
  );
  byId("trouble-tiles").replaceChildren(...TROUBLES.map(({ figure, flag, title, meaning }) => tile({ flag }, "faint", title, total[figure], meaning)));
  drawDays(by_day, results);
  for (const kind of Object.keys(TIMES)) drawTimes(kind, histograms[kind], total);
  byId("questions").replaceChildren(drawQuestions(questions));
  byId("by-bot").replaceChildren(drawRows("Bot", by_bot, results, ({ bot }) => [bot, { bot }]));
  const ofDay = ({ day }) => [dayName(day, { weekday: "short" }), { since: day, until: day }];
  byId("by-day").replaceChildren(drawRows("Day", by_day.toReversed(), results, ofDay));
}

export class Overview {
  #form = byId("period");
  #loading = null;
  #isComplete = true;

  constructor() {
    const { days, bot, since, until } = this.#form.elements;
    this.#form.onchange = ({ target }) => {
      const span = target === days ? { since: plusDays(today(), 1 - days.value) } : { since: since.value, until: until.value };
      go({ view: "overview", bot: bot.value, ...span });
    };
    const save = (path, name) => download(withQuery(path, period()), name).catch(({ message }) => setText("overview-error", message));
    byId("downloads").append(...Object.entries(DOWNLOADS).map(([label, file]) => smallButton(label, () => save(...file))));
  }

  configure({ bots }) {
    setOptions(this.#form.elements.bot, bots.map(({ name }) => name));
  }

  /** Figures that stand still can be read and clicked, so only incomplete ones are fetched again. */
  catchUp() {
    if (!this.#isComplete && !this.#loading) this.show();
  }

  async show() {
    const [asked, { elements }] = [period(), this.#form];
    for (const [name, value] of Object.entries(asked)) if (elements[name].value !== value) elements[name].value = value;
    const fits = ({ value }) => value && !asked.until && asked.since === plusDays(today(), 1 - value);
    elements.days.value = [...elements.days.options].find(fits)?.value ?? "";
    this.#loading?.abort();
    const { signal } = (this.#loading = new AbortController());
    byId("figures").ariaBusy = "true";
    const stats = await json(withQuery("stats", asked), { signal }).catch((error) => ({ error }));
    if (signal.aborted) return;
    byId("figures").ariaBusy = this.#loading = null;
    this.#isComplete = stats.complete ?? stats.error.status === 400;
    const note = stats.complete === false ? "Some calls are not in the index yet, so these figures will grow." : "";
    setText("overview-error", stats.error?.message ?? "");
    setText("overview-note", note || (stats.total?.calls === 0 ? "There was no call in this period." : ""));
    byId("figures").hidden = !stats.total?.calls;
    if (stats.total?.calls) draw(stats);
  }
}
