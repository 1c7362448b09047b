// The call that is on show: follows it while it lasts, and then has its record and its recording.

import { drawAction } from "./actions.js";
import { callPath, download, json, openSocket, request } from "./api.js";
import { parties, questionName } from "./calls.js";
import { badge, byId, clock, dayAndTime, element, setText, showList, spaced } from "./dom.js";
import { Feed } from "./feed.js";
import { Plot } from "./plot.js";

const MOST_LEVELS = 180_000; // an hour
const CALL_OVER = 1000; // the code with which the gateway closes the socket
const LEAD_S = 1; // of playback, before the chosen moment

const UNRECORDED = "No recording, so no playback and no bench case. Record the test call, or set the bot's record_audio.";
const UNFINISHED = "The gateway stopped during this call, so its conversation was not written down.";

const forShell = (word) => (/^[\w@+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export class Timeline {
  id = null;
  #view = null;
  #loading = null; // aborts what is being fetched
  #filed = false;
  #settings = { bots: [] };
  #triedAt = null; // the state of the gateway at the last try
  #onChanged;
  #invitation = byId("call-facts").textContent;
  #plot = new Plot((at) => this.#seek(at, 0));
  #feed = new Feed({
    seek: (at) => this.#seek(at, LEAD_S),
    savePause: (pause, shouldStop) => this.#savePause(pause, shouldStop),
    saveLine: (line) => this.#saveLine(line),
  });

  /** `onChanged` is called when the call has ended, or one of its actions has been dealt with. */
  constructor(onChanged) {
    this.#onChanged = onChanged;
    const player = byId("player");
    const follow = () => {
      if (this.#view?.recorded) this.#plot.point(player.currentTime);
      if (!player.paused) requestAnimationFrame(follow);
    };
    player.onplay = follow;
    player.onseeked = () => player.paused && follow();
    byId("raw").ontoggle = () => this.#showEvents();
  }

  configure(settings) {
    this.#settings = settings;
  }

  /** Null shows no call. */
  open(id, mayBeLive) {
    if (id === this.id) return;
    this.#loading?.abort();
    this.id = id;
    this.#view = this.#loading = this.#triedAt = null;
    this.#filed = false;
    this.#plot.reset();
    this.#setRecording(null);
    byId("call-body").hidden = true;
    for (const part of ["call-state", "call-result", "call-error", "saved"]) setText(part, "");
    setText("call-title", "Timeline");
    setText("call-facts", id === null ? this.#invitation : "Waiting for the call…");
    if (id !== null) this.#load(mayBeLive);
  }

  /** With each status: takes up a broken stream, and fetches the record when there may be one, or a newer one. */
  catchUp({ live, records, needs_person }) {
    if (this.id === null || this.#loading) return;
    const isLive = live.some(({ call_id }) => call_id === this.id);
    const [state, actions] = [`${records} ${needs_person}`, this.#view?.actions ?? []];
    const mayChange = !this.#filed || actions.some(({ flag }) => flag);
    if ((isLive && !this.#filed) || actions.some(({ open }) => open) || (mayChange && state !== this.#triedAt)) this.#load(isLive);
    this.#triedAt = state;
  }

  async #load(mayBeLive) {
    const { signal } = (this.#loading = new AbortController());
    let ended = false;
    try {
      ended = mayBeLive && (await this.#follow(signal));
      if (!ended && !signal.aborted) await this.#fetchRecord(signal);
    } catch (error) {
      if (!signal.aborted) this.#showFailure(error);
    }
    if (signal.aborted) return;
    this.#loading = null;
    if (ended) this.#onChanged();
  }

  /** True if it saw the call to its end. A stream over HTTP would take one of a browser's six connections to a host. */
  #follow(signal) {
    const socket = openSocket(`${callPath(this.id)}/live`, "live");
    signal.onabort = () => socket.close();
    socket.onmessage = ({ data }) => {
      if (signal.aborted) return;
      const update = JSON.parse(data);
      const rows = (this.#view?.levels.rows ?? []).concat(update.levels.rows).slice(-MOST_LEVELS);
      this.#view = { ...this.#view, ...update, levels: { ...update.levels, rows }, live: true, lost: false };
      this.#show("events" in update);
    };
    return new Promise((resolve) => {
      socket.onclose = ({ code }) => {
        const wasFollowed = !signal.aborted && Boolean(this.#view?.live);
        if (wasFollowed) {
          Object.assign(this.#view, { live: false, lost: code !== CALL_OVER });
          this.#show(true);
        }
        resolve(wasFollowed && code === CALL_OVER);
      };
    });
  }

  /** Of a call that is going on but cannot be followed, it is the state so far. */
  async #fetchRecord(signal) {
    const found = await json(callPath(this.id), { signal });
    const levels = found.levels ?? this.#view?.levels ?? { rows: [], step_s: 0 };
    this.#filed = found.call.outcome !== null;
    this.#view = { ...found, levels, now: found.call.duration_s, live: !this.#filed, recorded: found.levels !== null };
    this.#show(true);
    if (!this.#view.recorded || !byId("player").hidden) return;
    this.#setRecording(await (await request(`${callPath(this.id)}/audio`, { signal })).blob());
  }

  #showFailure({ status, message }) {
    const view = this.#view;
    if (!view) setText("call-facts", "");
    if (view?.live) {
      Object.assign(view, { live: false, lost: true });
      this.#show(true);
    }
    if (status === 404 && view && !this.#filed) {
      // A call that was seen to end gets its record once its actions have had their time.
      if (view.lost) setText("call-error", "This call is over, and has left no record. The gateway may have been killed.");
    } else {
      setText("call-error", status ? `Cannot show the call: ${message}.` : "The connection to this call was lost.");
    }
  }

  #show(hasNews) {
    const { call, live, lost, now, recorded, actions, events, events_left_out } = this.#view;
    byId("call-body").hidden = false;
    byId("call-state").className = `badge ${live ? "good" : "faint"}`;
    setText("call-state", `${live ? "live" : spaced(call.outcome ?? (lost ? "out of reach" : "ended"))} ${clock(now)}`);
    this.#plot.show(this.#view);
    if (!hasNews) return;
    const gap = events_left_out && `${events_left_out} events from its middle are left out`;
    const hasDialog = this.#filed && this.#settings.bots.some(({ name, backend }) => name === call.bot && backend === "pipeline");
    setText("call-error", "");
    setText("call-title", parties(call));
    setText("call-facts", [dayAndTime(call.started_at), call.call_id, gap].filter(Boolean).join(" · "));
    setText("recording-note", this.#filed && !recorded && events.length ? UNRECORDED : "");
    byId("call-body").classList.toggle("live", live);
    byId("call-body").classList.toggle("wordless", !events.length);
    byId("call-body").classList.toggle("soundless", !events.length && !recorded);
    showList(byId("call-result"), call.result ? [call] : [], ({ result, question, outcome, cause }) => {
      const why = question ? `at ${questionName(question)}` : outcome === "unfinished" ? UNFINISHED : cause;
      return element("span", {}, badge(result, result), " ", why);
    });
    byId("actions-part").hidden = !actions.length;
    showList(byId("actions"), actions, (action) => element("li", {}, ...drawAction({ ...action, wanted: action.values }, this.#onChanged)));
    this.#feed.show({ ...this.#view, hasDialog });
    this.#showEvents();
  }

  #showEvents() {
    if (byId("raw").open) setText("events", this.#view.events.map((event) => JSON.stringify(event)).join("\n"));
  }

  /** An audio element cannot send the token, so it plays a copy. */
  #setRecording(blob) {
    const player = byId("player");
    URL.revokeObjectURL(player.src);
    player.hidden = !blob;
    if (blob) player.src = URL.createObjectURL(blob);
    else player.removeAttribute("src");
    player.load();
  }

  #seek(at, lead) {
    const player = byId("player");
    this.#plot.point(at);
    if (player.hidden) return;
    player.currentTime = Math.max(at - lead, 0);
    player.play().catch(() => {}); // paused again before it had begun
  }

  #savePause({ number }, shouldStop) {
    const command = (file) => ["bench", file.replace(/\.zip$/, "/case.yaml")];
    this.#save(`pauses/${number}/case?should_stop=${shouldStop}`, "Unpack it, and run", command);
  }

  #saveLine({ number }) {
    const command = (file) => ["chat", this.#view.call.bot, "--script", file];
    this.#save(`lines/${number}/case`, "With the bot pointed at a test service, run", command);
  }

  async #save(route, advice, commandFor) {
    try {
      const file = await download(`${callPath(this.id)}/${route}`);
      const command = ["gateway", ...commandFor(file), "--config", this.#settings.config].map(forShell).join(" ");
      byId("saved").className = "hint";
      byId("saved").replaceChildren(`Saved ${file}. ${advice} `, element("code", {}, command));
    } catch (error) {
      byId("saved").className = "error";
      setText("saved", `The case was not saved: ${error.message}.`);
    }
    byId("saved").scrollIntoView({ block: "nearest" });
  }
}
