// One call to the gateway: by WebRTC or, if that finds no path, by the WebSocket fallback.

import { callPath, json, request } from "./api.js";
import { WebSocketFallback } from "./websocket-fallback.js";

const PATH_MS = 5000;
const GATHER_MS = 3000;
const LOST = "The connection to the gateway was lost.";
const NO_PATH = "The audio could not connect, by UDP or by WebSocket. A proxy in between must let WebSockets through.";
const MICROPHONE_ERRORS = {
  NotAllowedError: "The microphone is blocked. Allow it for this page, in the address bar, and call again.",
  NotFoundError: "No microphone was found.",
  NotReadableError: "The microphone cannot be opened. Another program may be using it.",
};

async function openMicrophone(processing) {
  if (!window.isSecureContext) {
    throw new Error("A browser grants the microphone only over HTTPS or on localhost. Open the console in one of these ways.");
  }
  const audio = { ...processing, noiseSuppression: false }; // which would hide a cough from the gateway
  try {
    return (await navigator.mediaDevices.getUserMedia({ audio })).getAudioTracks()[0];
  } catch (error) {
    throw new Error(MICROPHONE_ERRORS[error.name] ?? `The microphone cannot be used: ${error.message}`);
  }
}

export class Line {
  id = null;
  #peer;
  #sender;
  #fallback;
  #track;
  #listener;
  #timeout;
  #connected = false;
  #over = false;

  /** `listener` has `placed(id)`, `connected(byWebRtc)`, `sound(stream)` and `ended(problem)`. */
  constructor(iceServers, listener) {
    this.#listener = listener;
    this.#peer = new RTCPeerConnection({ iceServers });
    this.#peer.ontrack = ({ track }) => listener.sound(new MediaStream([track]));
    this.#peer.onconnectionstatechange = () => this.#follow(this.#peer.connectionState);
  }

  async dial(order, processing) {
    try {
      const track = await openMicrophone(processing);
      if (this.#over) return track.stop();
      this.#sender = this.#peer.addTrack(track);
      this.#watch(track);
      const answer = await this.#offer(order);
      this.id = answer.call_id;
      if (this.#over) return this.#tellGateway();
      await this.#peer.setRemoteDescription({ type: "answer", sdp: answer.sdp });
      const { transport } = this.#sender;
      transport.onstatechange = () => transport.state === "closed" && !this.#fallback && this.#close();
      this.#listener.placed(this.id);
      const patience = this.#peer.connectionState === "failed" ? 0 : PATH_MS;
      this.#timeout = setTimeout(() => this.#hasPath || this.#fallBack(), patience);
    } catch (error) {
      this.hangUp(error.status ? `The gateway refused the call: ${error.message}.` : error.message);
    }
  }

  hangUp(problem) {
    if (!this.#over) this.#tellGateway();
    this.#close(problem);
  }

  press(key) {
    if (this.#fallback) return this.#fallback.press(key);
    const { dtmf } = this.#sender;
    dtmf.insertDTMF(dtmf.toneBuffer + key);
  }

  async tune(sensitivity) {
    if (this.id) await request(callPath(this.id), { method: "PATCH", body: { sensitivity } });
  }

  /** False if the browser keeps the microphone as it is for as long as it is open. */
  async reopenMicrophone(processing) {
    if (!this.#sender) return false;
    const track = await openMicrophone(processing);
    const got = track.getSettings();
    if (this.#over || Object.entries(processing).some(([name, wanted]) => Boolean(got[name]) !== wanted)) {
      track.stop();
      return this.#over;
    }
    const old = this.#track;
    if (this.#fallback) this.#fallback.listenTo(track);
    else await this.#sender.replaceTrack(track);
    this.#watch(track);
    old.stop();
    return true;
  }

  get #hasPath() {
    return this.#connected || ["connected", "completed"].includes(this.#peer.iceConnectionState);
  }

  #watch(track) {
    this.#track = track;
    track.onended = () => this.hangUp("The microphone has gone.");
  }

  async #offer(order) {
    const peer = this.#peer;
    await peer.setLocalDescription();
    // The gateway learns our address from our first packet, unless a NAT stands before it.
    if (peer.getConfiguration().iceServers.length) {
      await new Promise((gathered) => {
        peer.onicecandidate = ({ candidate }) => candidate || gathered();
        setTimeout(gathered, GATHER_MS);
      });
    }
    return json("console/api/calls", { method: "POST", body: { ...order, sdp: peer.localDescription.sdp } });
  }

  #follow(state) {
    if (state === "connected") {
      clearTimeout(this.#timeout);
      this.#connected = true;
      this.#listener.connected(true);
    } else if (state === "failed" && this.#connected) {
      this.hangUp(LOST);
    }
  }

  async #fallBack() {
    if (this.#over) return;
    this.#peer.close();
    let problem = NO_PATH;
    try {
      this.#fallback = new WebSocketFallback();
      await this.#fallback.open(this.id, this.#track, {
        connected: () => {
          problem = LOST;
          this.#listener.connected(false);
        },
        closed: (cleanly) => (cleanly ? this.#close() : this.hangUp(problem)),
      });
    } catch (error) {
      this.hangUp(`The audio could not connect: ${error.message}`);
    }
  }

  #tellGateway() {
    // If this does not get through, the gateway notices the closed connection.
    if (this.id) request(`${callPath(this.id)}/hangup`, { method: "POST", body: {}, keepalive: true }).catch(() => {});
  }

  #close(problem) {
    if (this.#over) return;
    this.#over = true;
    clearTimeout(this.#timeout);
    this.#track?.stop();
    this.#fallback?.close();
    this.#peer.close();
    this.#listener.ended(problem);
  }
}
