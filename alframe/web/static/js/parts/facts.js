// Attributes and relations in Settings, Progress, Review and Team.

import { html } from "../html.js";
import { factAt } from "../state/facts.js";
import { save } from "../state/saving.js";
import { notify, state } from "../state/store.js";
import { count, listed, number, percent } from "../words.js";
import { confirm, DocumentLink, Excerpt, Panel, Table, WORDS } from "./lists.js";
import { Loaded, useLoaded } from "./loading.js";

const LabelChoice = ({ name, words, labels, usual, children }) => html`<select name=${name} aria-label=${words}>
  ${children}${labels.map((label) => html`<option value=${label.id} defaultSelected=${label === usual}>${label.name}</option>`)}
</select>`;

function Topic({ name, kind, words }) {
  const act = async () =>
    (await save(`the removal of ${name}`, "screen/topic", { name, remove: true })) && notify(`${name} is removed.`);
  const warning = "Its answers are kept, and count again if you add it again under the same name.";
  return html`<div class="controls" key=${name}>
    <span><b><bdi>${name}</bdi></b> <span class="muted small">${kind}: ${words}</span></span>
    <span class="gap" />
    <button class="slim" aria-label="Remove ${name}" onClick=${() => confirm(`Remove ${name}?`, warning, { Remove: act })}>
      Remove
    </button>
  </div>`;
}

// `onAdd` says whether it took the topic, whose labels go by their ids.
export function TopicForms({ labels, onAdd }) {
  const add = (described) => async (event) => {
    event.preventDefault();
    const given = Object.fromEntries(new FormData(event.target));
    if (await onAdd({ name: given.topic, ...described(given) })) event.target.reset();
  };
  const attribute = ({ values, label }) => ({ values: values.split(","), labels: label ? [[Number(label)]] : [] });
  const relation = ({ head, tail }) => ({ labels: [[Number(head), Number(tail)]] });
  return html`
    <form class="controls" onSubmit=${add(attribute)}>
      <input name="topic" aria-label="New attribute" placeholder="Attribute, such as negation" size="24" ...${WORDS} />
      <input name="values" aria-label="Its values" placeholder="affirmed, negated" required pattern=".*\\S.*,.*\\S.*" title="Two values or more, with commas between them" />
      <${LabelChoice} labels=${labels} name="label" words="The label that has it"><option value="">For every label</option><//>
      <button>Add attribute</button>
    </form>
    <form class="controls" onSubmit=${add(relation)}>
      <${LabelChoice} labels=${labels} name="head" words="From this label" />
      <input name="topic" aria-label="New relation" placeholder="Relation, such as causes" ...${WORDS} />
      <${LabelChoice} labels=${labels} usual=${labels[1]} name="tail" words="To this label" />
      <button>Add relation</button>
    </form>`;
}

// Adds what is typed in those forms. False if one is not complete, which it then shows.
export function addTypedTopics() {
  const forms = [...document.querySelectorAll("[name=topic]")].filter(({ value }) => value.trim()).map(({ form }) => form);
  for (const form of forms) {
    form.closest("details").open = true;
    if (!form.reportValidity()) return false;
    form.requestSubmit();
  }
  return true;
}

export function Topics() {
  const add = (body) => save(`the new ${body.name}`, "screen/topic", body, { id: "new topic" });
  return html`<${Panel} title="Attributes and relations" id="topics">
    ${state.project.topics.map(Topic)}
    <${TopicForms} labels=${state.project.labels} onAdd=${add} />
  <//>`;
}

export function FactScores({ facts }) {
  const score = ({ f1 }) => html`${percent(f1.value)} <span class="muted">(${percent(f1.low)} to ${percent(f1.high)})</span>`;
  const rows = facts.map(({ name, value, count, estimate }) => [
    html`<bdi>${name}${value !== true && `: ${value}`}</bdi>`,
    number(count),
    estimate ? score(estimate) : html`<span class="muted">too few to tell</span>`,
  ]);
  return (
    facts.length > 0 &&
    html`<${Panel} title="Attributes and relations" id="fact-scores">
      <${Table} columns=${["Fact", "Answered", "Score"]} rows=${rows} />
      <p class="muted small">
        On the test sentences, where the marks are right. In new text, each wrong or missed mark loses its facts too.
      </p>
    <//>`
  );
}

export const FactAgreement = ({ facts }) =>
  facts.length > 0 &&
  html`<${Panel} title="Attributes and relations">
    <${Table}
      columns=${["People", "Both answered", "The same"]}
      rows=${facts.map(({ people, items, same }) => [listed(people), number(items), `${percent(same / items)}%`])}
    />
  <//>`;

// The likely slips or the differences, by the name of their run.
export function FactList({ path, run, how, verb }) {
  const list = useLoaded(path, {}, { isBusy: () => how === "review" });
  const Row = (row) => html`<li key=${[row.document, row.marks, row.attribute].join()}>
    <div class="text">
      <${Excerpt} row=${row} place="none" />
      ${row.options.filter(({ given, people }) => given || people.length).map(({ words, people }) => html`<p class="small">
        <span class="muted">${people.length ? listed(people) : "Answer"}:</span> <bdi>${words}</bdi>
      </p>`)}
      <${DocumentLink} row=${row} />
    </div>
    <div class="aside"><a class="button slim" href=${factAt(row, how)}>${verb}</a></div>
  </li>`;
  return (
    list.data?.total > 0 &&
    html`<${Loaded} from=${list}>${({ rows, total }) => html`
      <div class="controls">
        <h2>Attributes and relations</h2>
        <a class="button" href="#label?run=${run}">${verb} ${count(total, "answer")} one by one</a>
      </div>
      <ul class="rows">${rows.map(Row)}</ul>`}<//>`
  );
}
