// The call's audio over a WebSocket, for where WebRTC finds no path.

import { callPath, openSocket } from "./api.js";

const RATE = 8000;
const MOST_UNSENT_BYTES = 32_000; // two seconds

export class WebSocketFallback {
  #context = new AudioContext({ sampleRate: RATE, latencyHint: "interactive" });
  #socket;
  #handset;
  #microphone;

  /** `listener` has `connected()` and `closed(cleanly)`. */
  async open(id, track, listener) {
    await this.#context.audioWorklet.addModule(new URL("handset.js", import.meta.url));
    this.#handset = new AudioWorkletNode(this.#context, "handset", { channelCount: 1, channelCountMode: "explicit" });
    this.#handset.connect(this.#context.destination);
    this.listenTo(track);
    const socket = (this.#socket = openSocket(`${callPath(id)}/socket`, "pcm"));
    socket.binaryType = "arraybuffer";
    socket.onopen = listener.connected;
    socket.onclose = ({ wasClean }) => listener.closed(wasClean);
    socket.onmessage = ({ data }) => this.#handset.port.postMessage(data, [data]);
    this.#handset.port.onmessage = ({ data }) => {
      if (socket.readyState === WebSocket.OPEN && socket.bufferedAmount < MOST_UNSENT_BYTES) socket.send(data);
    };
  }

  listenTo(track) {
    this.#microphone?.disconnect();
    this.#microphone = this.#context.createMediaStreamSource(new MediaStream([track]));
    this.#microphone.connect(this.#handset);
  }

  press(key) {
    this.#socket.send(key);
  }

  close() {
    this.#socket?.close();
    this.#context.close();
  }
}
