// The list of labels: their digits and definitions, and a box to find one by name.

import { state } from "./api.js";
import { fill, h, kbd } from "./dom.js";
import { codes, colourOf } from "./labels.js";

const ROOMY = 8; // with more labels than this, only one definition shows at a time

export class Palette {
  typed = "";

  constructor(choose) {
    this.choose = (id) => {
      this.last = id;
      choose(id);
    };
    this.finder = h("input", { type: "search", ariaLabel: "Find a label", placeholder: "Find a label (L)", dir: "auto" });
    this.finder.oninput = () => this.draw();
    this.finder.onblur = () => ((this.finder.value = ""), this.draw());
    this.finder.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== "Escape") return;
      event.stopPropagation();
      const [best] = this.matches();
      if (event.key === "Enter" && this.finder.value && best) this.choose(best.id);
      this.finder.blur();
    };
    this.list = h("div.choices");
    this.definition = h("p.definition", { dir: "auto" });
    const hint = h("p.hint", {}, "Select words with the mouse or the arrow keys, then press a label's number.");
    this.element = h("aside.palette", { ariaLabel: "Labels" }, this.finder, this.list, this.definition, hint);
  }

  get active() {
    return state.merged[this.last] ?? state.labels[0].id;
  }

  type(digit) {
    const typed = this.typed + digit;
    const used = codes().slice(0, state.labels.length);
    this.typed = typed.length === 1 && used.some((code) => code.length > 1 && code[0] === typed) ? typed : "";
    if (used.includes(typed)) this.choose(state.labels[used.indexOf(typed)].id);
    this.draw();
  }

  matches() {
    const query = this.finder.value.trim().toLowerCase();
    const rank = ({ name }) => (name.toLowerCase() === query ? -1 : name.toLowerCase().indexOf(query));
    return state.labels.filter(({ name }) => name.toLowerCase().includes(query)).sort((a, b) => rank(a) - rank(b));
  }

  // `current` is the label of the selection.
  draw(current = this.current) {
    this.current = current;
    const digits = new Map(codes().map((code, i) => [state.labels[i], code]));
    const explain = (label) => fill(this.definition, label?.definition && [h("b", {}, label.name), " ", label.definition]);
    const choice = (label) => {
      const code = digits.get(label) ?? "";
      const button = h(
        "button.choice",
        { style: colourOf(label.id), ariaPressed: label.id === current, title: label.definition || label.name },
        code && kbd(code),
        h("bdi.name", {}, label.name),
        label.definition && h("span.meaning", { dir: "auto" }, label.definition),
      );
      button.classList.toggle("ruled-out", !code.startsWith(this.typed));
      return Object.assign(button, { onclick: () => this.choose(label.id), onpointerenter: () => explain(label) });
    };
    this.element.classList.toggle("crowded", state.labels.length > ROOMY);
    fill(this.list, this.matches().map(choice));
    explain(state.labels.find((label) => label.id === (current ?? this.active)));
  }
}
