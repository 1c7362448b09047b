// On the audio thread: cuts the microphone into frames for the WebSocket fallback, and plays the frames that come back.

const FRAME = 160;
const CUSHION_FRAMES = 3; // gathered before playing, against jitter
const MOST_FRAMES = 15; // after a stall, the bot must not stay late

class Handset extends AudioWorkletProcessor {
  #spoken = new Int16Array(FRAME);
  #spokenCount = 0;
  #waiting = [];
  #played = 0;
  #playing = false;

  constructor() {
    super();
    this.port.onmessage = ({ data }) => {
      if (this.#waiting.push(new Int16Array(data)) > MOST_FRAMES) this.#waiting = this.#waiting.slice(-CUSHION_FRAMES);
      this.#playing ||= this.#waiting.length >= CUSHION_FRAMES;
    };
  }

  process([[microphone]], [[earpiece]]) {
    for (let index = 0; index < earpiece.length; index++) {
      this.#record(microphone?.[index] ?? 0);
      earpiece[index] = this.#playing ? this.#play() : 0;
    }
    return true;
  }

  #record(sample) {
    this.#spoken[this.#spokenCount++] = Math.max(-1, Math.min(sample, 1)) * 32767;
    if (this.#spokenCount < FRAME) return;
    this.port.postMessage(this.#spoken.buffer);
    this.#spokenCount = 0;
  }

  #play() {
    const sample = this.#waiting[0][this.#played++] / 32768;
    if (this.#played === FRAME) {
      this.#waiting.shift();
      this.#played = 0;
      this.#playing = this.#waiting.length > 0;
    }
    return sample;
  }
}

registerProcessor("handset", Handset);
