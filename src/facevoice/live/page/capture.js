// Sends one source's picture and sound to the server. session.py describes the messages.
const SOUND = 1;
const FRAME = 2;
const LONGEST_SIDE = 800;
const SHORTEST_STEP = 1 / 40;
// Further frames are dropped until the server has caught up.
const MOST_UNANSWERED = 2;

function message(kind, number, payload) {
  const bytes = new Uint8Array(9 + payload.byteLength);
  bytes[0] = kind;
  new DataView(bytes.buffer).setFloat64(1, number, true);
  bytes.set(new Uint8Array(payload), 9);
  return bytes;
}

export class Capture {
  video = Object.assign(document.createElement("video"), { playsInline: true });
  #audio = new AudioContext();
  #canvas = document.createElement("canvas");
  #socket;
  #origin = null; // The audio clock's reading at the first sample that was sent.
  #samples = 0;
  #lastFrame = -Infinity;
  #sent = 0;
  #answered = 0;
  #stopped = false;

  constructor({ onUpdate, onEnd }) {
    this.onUpdate = onUpdate;
    this.onEnd = onEnd;
  }

  async useCamera() {
    // Call processing delays the sound and gates it, and both hide who speaks.
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    const video = { width: { ideal: 1280 }, frameRate: { ideal: 25 } };
    this.video.srcObject = await navigator.mediaDevices.getUserMedia({ audio, video });
    if (this.#stopped) return this.stop();
    this.video.muted = true;
    for (const track of this.video.srcObject.getTracks()) {
      track.onended = () => this.onEnd("The camera or the microphone was disconnected.");
    }
    await this.#start(this.#audio.createMediaStreamSource(this.video.srcObject));
  }

  async useFile(file) {
    Object.assign(this.video, { src: URL.createObjectURL(file), controls: true });
    const sound = this.#audio.createMediaElementSource(this.video);
    sound.connect(this.#audio.destination);
    await this.#start(sound);
    if (!this.video.videoWidth) throw new DOMException("No picture", "NotSupportedError");
  }

  chooseModel(name) {
    this.model = name;
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(name);
  }

  stop() {
    this.#stopped = true;
    for (const track of this.video.srcObject?.getTracks() ?? []) track.stop();
    URL.revokeObjectURL(this.video.src);
    this.video.pause();
    this.video.remove();
    this.#socket?.close();
    if (this.#audio.state !== "closed") this.#audio.close();
  }

  async #start(sound) {
    await this.#audio.audioWorklet.addModule("/page/microphone.js");
    if (this.#stopped) return;
    const socket = (this.#socket = new WebSocket(`ws://${location.host}/stream`));
    socket.onclose = ({ reason }) => {
      if (!this.#stopped) this.onEnd(reason || "facevoice live is not running. Start it again.");
    };
    socket.onmessage = ({ data }) => {
      const update = JSON.parse(data);
      this.#answered = update.frames_received;
      if (!this.#stopped) this.onUpdate(update);
    };
    await new Promise((opened) => (socket.onopen = opened));
    this.chooseModel(this.model);
    const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
    const microphone = new AudioWorkletNode(this.#audio, "microphone", mono);
    microphone.port.onmessage = ({ data }) => this.#sendSound(data);
    sound.connect(microphone);
    this.video.requestVideoFrameCallback(this.#sendFrame);
    await Promise.all([this.#audio.resume(), this.video.play()]);
  }

  #send(kind, number, payload) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(message(kind, number, payload));
  }

  #sendSound({ samples, end }) {
    this.#samples += samples.length;
    this.#origin = end - this.#samples / this.#audio.sampleRate;
    this.#send(SOUND, this.#audio.sampleRate, samples.buffer);
  }

  #sendFrame = (now, { captureTime = now }) => {
    if (this.#stopped) return;
    this.video.requestVideoFrameCallback(this.#sendFrame);
    const time = this.#audio.currentTime - this.#origin - (performance.now() - captureTime) / 1000;
    const busy = this.#sent - this.#answered >= MOST_UNANSWERED;
    if (this.#origin === null || busy || time - this.#lastFrame < SHORTEST_STEP) return;
    this.#lastFrame = time;
    this.#sent += 1;
    const { videoWidth, videoHeight } = this.video;
    const scale = Math.min(1, LONGEST_SIDE / Math.max(videoWidth, videoHeight));
    const canvas = Object.assign(this.#canvas, { width: videoWidth * scale, height: videoHeight * scale });
    canvas.getContext("2d").drawImage(this.video, 0, 0, canvas.width, canvas.height);
    // toBlob would wait for the page to be idle, which can take longer than a frame.
    const base64 = canvas.toDataURL("image/jpeg", 0.85).split(",")[1];
    this.#send(FRAME, time, Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer);
  };
}
