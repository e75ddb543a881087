// What a higher or lower bar of confidence finds, and the choice of the bar for downloads.

import { html } from "../html.js";
import { setThreshold, threshold } from "../state/downloads.js";
import { percent } from "../words.js";
import { Panel } from "./lists.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM, RIGHT] = [440, 170, 30, 8, 22, 16];
const x = (bar) => LEFT + bar * (WIDTH - LEFT - RIGHT);
const y = (share) => TOP + (1 - share) * (HEIGHT - TOP - BOTTOM);

// A point has its precision and recall once there are enough test sentences.
export function Threshold({ points }) {
  const onChange = (event) => setThreshold(event.target.value ? Number(event.target.value) : null);
  const figures = ({ precision, recall }) =>
    precision === undefined ? "" : precision === null ? ": nothing is marked" : `: precision ${percent(precision)}, recall ${percent(recall)}`;
  return html`<label class="controls">Spreadsheets keep
    <select value=${threshold() ?? ""} onChange=${onChange}>
      <option value="">the model's best marks</option>
      ${points.map((point) => html`<option value=${point.min_confidence}>
        at least ${percent(point.min_confidence)}% sure${figures(point)}
      </option>`)}
    </select>
  </label>`;
}

export function Tradeoff({ points }) {
  const chosen = points.find((point) => point.min_confidence === threshold());
  const line = (name) =>
    html`<polyline
      class=${name}
      points=${points.filter((point) => point[name] !== null).map((point) => `${x(point.min_confidence)},${y(point[name])}`).join(" ")}
    />`;
  const ticks = [0, 0.25, 0.5, 0.75, 1];
  return html`<${Panel} title="Find more, or be surer?" id="tradeoff">
    <p class="muted small">
      The model says how sure it is of each mark. Keeping only the surer ones gives fewer mistakes, and misses more.
      These figures are for your own texts.
    </p>
    <svg class="chart" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="Precision and recall at each level of confidence. The list below gives the figures.">
      ${ticks.map((tick) => html`
        <line x1=${x(0)} x2=${x(1)} y1=${y(tick)} y2=${y(tick)} />
        <text x=${LEFT - 6} y=${y(tick) + 4} text-anchor="end">${percent(tick)}</text>
        <text x=${x(tick)} y=${HEIGHT - 4} text-anchor="middle">${percent(tick)}%</text>`)}
      ${chosen && html`<line
        class="chosen"
        x1=${x(chosen.min_confidence)}
        x2=${x(chosen.min_confidence)}
        y1=${y(0)}
        y2=${y(1)}
      />`}
      ${line("precision")}${line("recall")}
    </svg>
    <p class="legend small">
      <span class="precision">Precision</span>
      <span class="recall">Recall</span>
      <span class="muted">by the least confidence kept</span>
    </p>
    <${Threshold} points=${points} />
  <//>`;
}
