// Boxes over the video, and scrolling plots.
const SECONDS_SHOWN = 8;
const LONGEST_GAP = 0.5;
// Okabe and Ito's palette.
const COLOURS = ["#56B4E9", "#E69F00", "#CC79A7", "#009E73", "#D55E00", "#0072B2"];
const colourOf = (track) => (track === null ? "#444" : COLOURS[track % COLOURS.length]);

function cleared(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.clearRect(0, 0, width, height);
  return pen;
}

export function drawBoxes(canvas, video, faces) {
  const width = 800;
  const height = Math.round((width * video.videoHeight) / video.videoWidth) || 450;
  const pen = cleared(canvas, width, height);
  pen.font = "600 18px system-ui, sans-serif";
  for (const { track, box, speaking } of faces) {
    const [left, top, right, bottom] = box.map((edge, at) => edge * (at % 2 ? height : width));
    const label = speaking ? `${track} speaking` : `${track}`;
    pen.strokeStyle = pen.fillStyle = colourOf(track);
    pen.lineWidth = speaking ? 7 : 1.5;
    pen.strokeRect(left, top, right - left, bottom - top);
    const labelTop = Math.max(top - 26, 0);
    pen.fillRect(left - pen.lineWidth / 2, labelTop, pen.measureText(label).width + 16, 26);
    pen.fillStyle = "black";
    pen.fillText(label, left + 6, labelTop + 19);
  }
}

export class Plot {
  points = []; // [time, track, value]
  threshold = null;

  constructor(canvas, low, high) {
    Object.assign(this, { canvas, low, high });
  }

  add(points, now) {
    this.now = now;
    this.points = [...this.points, ...points].filter(([time]) => time > now - SECONDS_SHOWN);
  }

  draw() {
    const size = [this.canvas.clientWidth, this.canvas.clientHeight];
    const [width, height] = size.map((side) => Math.round(side * devicePixelRatio));
    const pen = cleared(this.canvas, width, height);
    const share = (value) => Math.min(Math.max((value - this.low) / (this.high - this.low), 0), 1);
    const y = (value) => height - 2 - share(value) * (height - 4);
    pen.fillStyle = "#999";
    if (this.threshold) pen.fillRect(0, y(this.threshold), width, 1);
    pen.lineWidth = 2 * devicePixelRatio;
    for (const track of new Set(this.points.map((point) => point[1]))) {
      let before = -Infinity;
      pen.beginPath();
      for (const [time, , value] of this.points.filter((point) => point[1] === track)) {
        const x = width * (1 - (this.now - time) / SECONDS_SHOWN);
        pen[time - before > LONGEST_GAP ? "moveTo" : "lineTo"](x, y(value));
        before = time;
      }
      pen.strokeStyle = colourOf(track);
      pen.stroke();
    }
  }
}
