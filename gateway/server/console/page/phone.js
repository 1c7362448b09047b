// The panel that places the test call: its options, the sensitivity and the keypad.

import { json } from "./api.js";
import { byId, element, setText } from "./dom.js";
import { Line } from "./line.js";

const KEYS = [..."123456789*0#"];
const CONNECTED = "Connected. Talk over the bot.";
const CONNECTED_BY_WEBSOCKET = "Connected by WebSocket, as WebRTC found no path. Talk over the bot.";

const SECOND_CLICK_MS = 700; // within this, a click was meant for what the button said before
const EDITS = {
  replace_value: ({ file, line }) => `To keep it, make this the sensitivity in line ${line} of ${file}:`,
  insert_lines: ({ file, line }) => `To keep it, insert this after line ${line} of ${file}:`,
  insert_in_braces: ({ file, line, column }) => `To keep it, insert this after the { in line ${line}, column ${column} of ${file}:`,
  new_file: () => "To keep it, save this as gateway.yaml, and run gateway serve --config gateway.yaml:",
};

const processing = () => ({ echoCancellation: byId("cancel-echo").checked, autoGainControl: byId("control-gain").checked });

export class Phone {
  #settings = { bots: [] };
  #newSettings = null;
  #line = null;
  #onPlaced;
  #tuning = Promise.resolve();
  #sensitivity = 0;
  #edit = null; // a promise of how the file takes the sensitivity

  constructor(onPlaced) {
    this.#onPlaced = onPlaced;
    byId("keypad").append(...KEYS.map((key) => element("button", { onclick: () => this.#line.press(key) }, key)));
    byId("phone").onkeydown = ({ key, ctrlKey, metaKey }) => {
      if (KEYS.includes(key) && !ctrlKey && !metaKey && !byId("keypad").disabled) this.#line.press(key);
    };
    byId("dial").onsubmit = (event) => {
      event.preventDefault();
      if (this.#line) this.#line.hangUp();
      else if (!byId("call").ariaDisabled) this.#dial();
    };
    byId("call").onclick = ({ detail }) => detail < 2; // the second half of a double click submits nothing
    byId("bot").onchange = () => this.#showBot();
    byId("sensitivity").oninput = () => this.#tune();
    byId("cancel-echo").onchange = byId("control-gain").onchange = () => this.#switchProcessing();
    byId("copy").onclick = () => this.#copy();
    addEventListener("pagehide", () => this.#line?.hangUp());
  }

  /** Again whenever the bots have changed. A call keeps the settings that it began with, and so does the panel. */
  configure(settings) {
    this.#newSettings = this.#line ? settings : null;
    if (this.#line) return;
    const [before, tuned] = [this.#bot, this.#sensitivity];
    this.#settings = settings;
    byId("bot").replaceChildren(...settings.bots.map(({ name }) => new Option(name, name, false, name === before?.name)));
    const isSame = before?.name === this.#bot.name && before.sensitivity === this.#bot.sensitivity;
    this.#showBot(isSame ? tuned : undefined);
  }

  get #bot() {
    return this.#settings.bots[byId("bot").selectedIndex];
  }

  get #isTuned() {
    return this.#sensitivity !== this.#bot.sensitivity;
  }

  #dial() {
    const sensitivity = this.#sensitivity;
    const order = {
      bot: this.#bot.name,
      caller: byId("caller").value.trim() || undefined,
      sensitivity: this.#isTuned ? sensitivity : undefined,
      record: byId("record").checked,
    };
    this.#line = new Line(this.#settings.ice_servers, {
      placed: (id) => {
        if (this.#sensitivity !== sensitivity) this.#tune();
        this.#onPlaced(id);
      },
      sound: (stream) => (byId("earpiece").srcObject = stream),
      connected: (byWebRtc) => this.#showState(byWebRtc ? CONNECTED : CONNECTED_BY_WEBSOCKET, true),
      ended: (problem) => {
        this.#line = null;
        this.#showState(problem ? "" : "The call has ended.");
        setText("phone-error", problem ?? "");
        byId("call").ariaDisabled = "true";
        setTimeout(() => (byId("call").ariaDisabled = null), SECOND_CLICK_MS);
        if (this.#newSettings) this.configure(this.#newSettings);
      },
    });
    setText("phone-error", "");
    this.#showState("Connecting…");
    this.#line.dial(order, processing());
  }

  #showState(status, connected = false) {
    const busy = this.#line !== null;
    setText("phone-status", status);
    setText("call", busy ? "Hang up" : "Call");
    document.body.classList.toggle("calling", busy);
    byId("call").classList.toggle("danger", busy);
    byId("bot").disabled = byId("caller").disabled = busy;
    byId("record").disabled = busy || this.#bot.always_recorded;
    if (!connected && byId("keypad").contains(document.activeElement)) byId("call").focus();
    byId("keypad").disabled = !connected;
  }

  #showBot(sensitivity = this.#bot.sensitivity) {
    const bot = this.#bot;
    this.#edit = null;
    byId("snippet").hidden = true;
    byId("record").checked ||= bot.always_recorded;
    byId("record").disabled = bot.always_recorded;
    byId("sensitivity").value = this.#sensitivity = sensitivity;
    byId("sensitivity").disabled = bot.mode === "off";
    setText("sensitivity-caveat", bot.sensitivity_caveat ?? "");
    this.#showSensitivity();
  }

  #showSensitivity() {
    const { mode, scale } = this.#bot;
    const step = scale[Math.round(this.#sensitivity * (scale.length - 1))];
    const effect = `Floor ${step.floor_dbfs} dBFS; ${step.speech_ms} ms of speech interrupt without words.`;
    setText("sensitivity-value", this.#sensitivity.toFixed(2));
    setText("sensitivity-effect", mode === "off" ? "" : effect);
    byId("keep").hidden = !this.#isTuned;
    if (this.#isTuned) this.#showEdit();
  }

  async #showEdit() {
    const asked = (this.#edit ??= json(`console/api/bots/${encodeURIComponent(this.#bot.name)}/sensitivity`));
    const edit = await asked.catch((error) => ({ error }));
    if (asked !== this.#edit) return;
    if (edit.error) this.#edit = null;
    byId("snippet").hidden = Boolean(edit.error);
    setText("keep-how", edit.error?.message ?? EDITS[edit.how](edit));
    setText("yaml", edit.yaml?.replace("SENSITIVITY", this.#sensitivity) ?? "");
    setText("copy", "Copy YAML");
  }

  #tune() {
    const sensitivity = (this.#sensitivity = byId("sensitivity").valueAsNumber);
    this.#showSensitivity();
    // One request at a time, so that the last position is the one that counts.
    this.#tuning = this.#tuning
      .then(() => sensitivity === this.#sensitivity && this.#line?.tune(sensitivity))
      .catch((error) => this.#line && setText("phone-error", `The sensitivity was not changed: ${error.message}`));
  }

  async #switchProcessing() {
    try {
      const changed = await this.#line?.reopenMicrophone(processing());
      if (changed === false) setText("phone-status", "This browser makes that change with the next call.");
    } catch (error) {
      setText("phone-error", error.message);
    }
  }

  async #copy() {
    try {
      await navigator.clipboard.writeText(byId("yaml").textContent);
      setText("copy", "Copied");
    } catch {
      getSelection().selectAllChildren(byId("yaml"));
      setText("copy", "Press Ctrl+C");
    }
  }
}
