import { Capture } from "./capture.js";
import { drawBoxes, Plot } from "./drawing.js";

const PROBLEMS = {
  NotAllowedError:
    "The browser was refused the camera or the microphone. Allow both for this page, in the " +
    "address bar and in the system's privacy settings, or play a video file.",
  NotFoundError: "No camera or no microphone was found. Connect both, or play a video file.",
  NotReadableError: "The camera or the microphone is in use. Close the program that has it.",
  NotSupportedError: "This browser can't play that source. Try an MP4 or WebM video with sound.",
};
const RATE_SECONDS = 2;
const SILENT_DB = -85;

const element = (id) => document.getElementById(id);
const plots = {
  energy: new Plot(element("energy"), -70, 0),
  lips: new Plot(element("lips"), 0, 0.25),
  scores: new Plot(element("scores"), 0, 1),
};
let capture = null;
let frameTimes = [];
let lastDrawn = -Infinity;

function verdict(faces) {
  const speakers = faces.filter((face) => face.speaking).map((face) => face.track);
  if (speakers.length) return `Speaking: face ${speakers.join(" and face ")}`;
  if (!faces.length) return "No face in view.";
  const heard = plots.energy.points.some(([, , level]) => level > SILENT_DB);
  return heard ? "Nobody in view is speaking." : "No sound is arriving. Is it muted?";
}

function onUpdate(update) {
  plots.scores.threshold = update.mark_from;
  const energy = update.energy.map(([time, level]) => [time, null, level]);
  for (const [name, points] of Object.entries({ energy, lips: update.lips, scores: update.scores })) {
    plots[name].add(points, update.time);
  }
  // Sound alone comes fifty times a second, and is not worth a picture each time.
  if (update.new_frame || update.time - lastDrawn > 0.1) {
    lastDrawn = update.time;
    if (update.new_frame) frameTimes.push(update.time);
    frameTimes = frameTimes.filter((time) => time > update.time - RATE_SECONDS);
    element("rate").textContent = `${Math.round(frameTimes.length / RATE_SECONDS)} frames a second`;
    element("verdict").textContent = verdict(update.faces);
    drawBoxes(element("boxes"), capture.video, update.faces);
    for (const plot of Object.values(plots)) plot.draw();
  }
  // For scripts that follow the page.
  dispatchEvent(new CustomEvent("speakers", { detail: update }));
}

function stop(problem = "") {
  if (capture) drawBoxes(element("boxes"), capture.video, []);
  capture?.stop();
  capture = null;
  Object.assign(element("problem"), { textContent: problem, hidden: !problem });
  element("verdict").textContent = "Choose the camera or a file to begin.";
  element("rate").textContent = "";
  element("stop").disabled = true;
}

async function start(use) {
  stop();
  for (const plot of Object.values(plots)) plot.points = [];
  [frameTimes, lastDrawn] = [[], -Infinity];
  const started = (capture = new Capture({ onUpdate, onEnd: stop }));
  started.chooseModel(element("model").value);
  element("stage").prepend(started.video);
  element("stop").disabled = false;
  element("verdict").textContent = "Starting…";
  try {
    await use(started);
  } catch (error) {
    if (capture === started) stop(PROBLEMS[error.name] ?? `Could not start: ${error.message}`);
  }
}

element("camera").onclick = () => start((source) => source.useCamera());
element("choose").onclick = () => element("file").click();
element("file").onchange = ({ target }) => {
  const [file] = target.files;
  if (file) start((source) => source.useFile(file));
  target.value = "";
};
element("stop").onclick = () => stop();
element("model").onchange = ({ target }) => capture?.chooseModel(target.value);
