// The panel that places the test call: its options, the sensitivity and the keypad.

import { byId, element, setText } from "./dom.js";
import { Line } from "./line.js";

const KEYS = [..."123456789*0#"];
const CONNECTED = "Connected. Talk over the bot.";
const CONNECTED_BY_WEBSOCKET = "Connected by WebSocket, as WebRTC found no path. Talk over the bot.";

const processing = () => ({ echoCancellation: byId("cancel-echo").checked, autoGainControl: byId("control-gain").checked });

export class Phone {
  #settings = { bots: [] };
  #line = null;
  #onPlaced;
  #tuning = Promise.resolve();
  #sensitivity = 0;

  constructor(onPlaced) {
    this.#onPlaced = onPlaced;
    byId("keypad").append(...KEYS.map((key) => element("button", { onclick: () => this.#line.press(key) }, key)));
    byId("phone").onkeydown = ({ key, ctrlKey, metaKey }) => {
      if (KEYS.includes(key) && !ctrlKey && !metaKey && !byId("keypad").disabled) this.#line.press(key);
    };
    byId("dial").onsubmit = (event) => {
      event.preventDefault();
      if (this.#line) this.#line.hangUp();
      else this.#dial();
    };
    byId("bot").onchange = () => this.#showBot();
    byId("sensitivity").oninput = () => this.#tune();
    byId("cancel-echo").onchange = byId("control-gain").onchange = () => this.#switchProcessing();
    byId("copy").onclick = () => this.#copy();
    addEventListener("pagehide", () => this.#line?.hangUp());
  }

  /** Again after each loss of the connection: the gateway may have been restarted with other bots. */
  configure(settings) {
    if (JSON.stringify(settings) === JSON.stringify(this.#settings)) return;
    const chosen = byId("bot").value;
    this.#settings = settings;
    byId("bot").replaceChildren(...settings.bots.map(({ name }) => new Option(name, name, false, name === chosen)));
    this.#showBot();
  }

  get #bot() {
    return this.#settings.bots[byId("bot").selectedIndex];
  }

  #dial() {
    const order = {
      bot: this.#bot.name,
      caller: byId("caller").value.trim() || undefined,
      sensitivity: this.#sensitivity,
      record: byId("record").checked,
    };
    this.#line = new Line(this.#settings.ice_servers, {
      placed: (id) => {
        if (this.#sensitivity !== order.sensitivity) this.#tune();
        this.#onPlaced(id);
      },
      sound: (stream) => (byId("earpiece").srcObject = stream),
      connected: (byWebRtc) => this.#showState(byWebRtc ? CONNECTED : CONNECTED_BY_WEBSOCKET, true),
      ended: (problem) => {
        this.#line = null;
        this.#showState(problem ? "" : "The call has ended.");
        setText("phone-error", problem ?? "");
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
    byId("call").classList.toggle("danger", busy);
    byId("bot").disabled = byId("caller").disabled = busy;
    byId("record").disabled = busy || this.#bot.always_recorded;
    if (!connected && byId("keypad").contains(document.activeElement)) byId("call").focus();
    byId("keypad").disabled = !connected;
  }

  #showBot() {
    const bot = this.#bot;
    byId("record").checked ||= bot.always_recorded;
    byId("record").disabled = bot.always_recorded;
    byId("sensitivity").value = this.#sensitivity = bot.sensitivity;
    byId("sensitivity").disabled = bot.mode === "off";
    setText("sensitivity-caveat", bot.sensitivity_caveat ?? "");
    this.#showSensitivity();
  }

  #showSensitivity() {
    const { name, mode, scale } = this.#bot;
    const step = scale[Math.round(this.#sensitivity * (scale.length - 1))];
    const effect = `Floor ${step.floor_dbfs} dBFS; ${step.speech_ms} ms of speech interrupt without words.`;
    const key = /^(?!(true|false|null)$)[a-z][\w-]*$/i.test(name) ? name : JSON.stringify(name);
    setText("sensitivity-value", this.#sensitivity.toFixed(2));
    setText("sensitivity-effect", mode === "off" ? "" : effect);
    setText("yaml", `bots:\n  ${key}:\n    barge_in:\n      sensitivity: ${this.#sensitivity}`);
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
      await navigator.clipboard.writeText(`${byId("yaml").textContent}\n`);
      setText("copy", "Copied");
    } catch {
      getSelection().selectAllChildren(byId("yaml"));
      setText("copy", "Press Ctrl+C");
    }
  }
}
