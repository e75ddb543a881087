// The labels, the team's way of working and the model. A change that cannot be changed back asks first.

import { html } from "../html.js";
import { Topics } from "../parts/facts.js";
import { Field } from "../parts/field.js";
import { confirm, Heading, Panel } from "../parts/lists.js";
import { Loaded, useLoaded } from "../parts/loading.js";
import { save, unsaved } from "../state/saving.js";
import { notify, state } from "../state/store.js";
import { count } from "../words.js";
import { Labels } from "./settings-labels.js";

const RECIPES = {
  default: ["Quick", "Learns from the words themselves. Needs no download, and works in any language."],
  encoder: [
    "Strong, for English",
    "Knows the language already, so it needs far fewer answers. Downloads a language model once.",
  ],
  "encoder-multilingual": [
    "Strong, for other languages",
    "The same, for about a hundred languages. The download is larger.",
  ],
  custom: ["Your own recipe", "It came from a file."],
};

const SPLITTERS = { default: "by punctuation and your marks", spaces: "at spaces and line ends only" };

const set = (name, value, words) => save(`“${words}”`, "screen/setting", { name, value }, { id: name });

// A tick shows the server's value and not the click, so a change that fails does not look saved.
const instead = (act) => (event) => {
  event.preventDefault();
  act();
};

const Switch = ({ name, value, children }) => html`<label class="option">
  <input type="checkbox" checked=${value} onClick=${instead(() => set(name, !value, children))} />
  <span>${children}</span>
</label>`;

function Recipes({ recipe: current, recipes }) {
  const option = ({ name, help, obstacle }) => {
    const [title, meaning] = RECIPES[name] ?? [name, help];
    const warning =
      current === "custom"
        ? "Your own recipe will be discarded. Only its file can bring it back."
        : "The model learns again from your answers. None is lost.";
    const choose = () =>
      name !== current && confirm(`Change to “${title}”?`, warning, { Change: () => set("recipe", name, title) });
    return html`<label class="option">
      <input
        type="radio"
        name="recipe"
        checked=${name === current}
        disabled=${Boolean(obstacle)}
        onClick=${instead(choose)}
      />
      <span>
        <b>${title}</b>
        <br />
        <span class="small muted">${obstacle ? `Cannot run here. ${obstacle}` : meaning}</span>
      </span>
    </label>`;
  };
  const all = current === "custom" ? [{ name: current }, ...recipes] : recipes;
  const isMain = ({ name }) => name in RECIPES || name === current;
  return html`
    ${all.filter(isMain).map(option)}
    <details>
      <summary class="small muted">Models for research</summary>
      <div class="stack">${all.filter((each) => !isMain(each)).map(option)}</div>
    </details>`;
}

function Splitting({ splitter }) {
  const sizeOf = ([sentences, words]) => `${count(sentences, "sentence")} and ${count(words, "word")}`;
  const split = async (name) => {
    const { before, after } = (await save("the new splitting", "screen/split", { name }, { id: "split" })) ?? {};
    if (String(before) !== String(after)) notify(`The texts now have ${sizeOf(after)}. They had ${sizeOf(before)}.`);
    else if (after) notify(`The texts still have ${sizeOf(after)}.`);
  };
  const isSplitting = unsaved("split")?.stage === "waiting";
  const onSubmit = (event) => {
    event.preventDefault();
    const name = event.target.elements.splitter.value;
    confirm(
      "Split the texts again?",
      "No answer is lost. The model starts afresh from them, and words that came split in a file may be split differently.",
      { Split: () => split(name) },
    );
  };
  return html`<${Panel} title="Words and sentences">
    <p class="muted small">
      If you keep marking parts of words, or across false sentence ends, split the texts again. Suggestions then
      follow your marks.
    </p>
    <form class="controls" onSubmit=${onSubmit}>
      <button disabled=${isSplitting}>${isSplitting ? "Splitting…" : "Split again"}</button>
      <select name="splitter" aria-label="How to split">
        ${[...new Set([splitter, ...Object.keys(SPLITTERS)])].map((name) => html`<option key=${name} value=${name}>
          ${SPLITTERS[name] ?? `with ${name}`}
        </option>`)}
      </select>
    </form>
  <//>`;
}

function Sections(settings) {
  const whole = (name, words, max, min = 0) =>
    html`<${Field}
      setting=${{ name }}
      value=${settings[name]}
      name=${words}
      type="number"
      min=${min}
      max=${max}
      parse=${Number}
    />`;
  return html`
    <${Labels} ...${settings} />
    ${state.project.has_spans && state.project.labels.length > 0 && html`<${Topics} />`}
    <div class="columns">
      <div class="stack">
        <${Panel} title="Way of working">
          <${Switch} name="whole_documents" value=${settings.whole_documents}>
            Give people whole documents in turn, to label everything
          <//>
          ${settings.can_nest && html`<${Switch} name="nested" value=${state.project.nested}>
            Allow marks inside other marks
          <//>`}
          ${whole("overlap_percent", "Percent of the text that goes to several people, to measure agreement", 100)}
          ${settings.overlap_percent > 0 && whole("readers", "How many people get each such text", 20, 2)}
          ${whole("audit_every", "One question in this many is a test sentence (0 for none)", 1000)}
        <//>
        ${state.project.has_spans && html`<${Splitting} splitter=${settings.splitter} />`}
      </div>
      <div class="stack">
        <${Panel} title="Model"><${Recipes} ...${settings} /><//>
      </div>
    </div>`;
}

export function Settings() {
  const settings = useLoaded("screen/settings");
  return html`<div class="stack">
    <${Heading} title="Settings">They are the same for everyone. A field is saved when you leave it.<//>
    <${Loaded} from=${settings}>${Sections}<//>
  </div>`;
}
