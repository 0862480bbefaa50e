// A graph or a tree. Its panel holds the focus, since every step replaces the picture.

import { add, setAttributes } from "./dom.js";

// A tree shrinks no further than this, or its small print could not be read.
const MIN_TREE_SCALE = 0.75;

export class Chart {
  constructor(parent, id) {
    this.id = id;
    this.element = add(parent, "div", "plyground-chart", { tabindex: 0 });
  }

  get chosen() {
    return this.element.querySelector(".chosen");
  }

  show({ chart, chartKind }) {
    this.element.hidden = !chart;
    if (!chart || chart === this.drawn) return;
    this.element.innerHTML = this.drawn = chart;
    const picture = this.element.firstElementChild;
    const title = picture.querySelector("title");
    const { width } = picture.viewBox.baseVal;
    const isTree = chartKind === "tree";
    const role = isTree ? "tree" : "group";
    setAttributes(this.element, { role, "aria-label": title.textContent });
    picture.style.maxWidth = `${width}px`;
    if (!isTree) return;
    picture.style.minWidth = `${MIN_TREE_SCALE * width}px`;
    picture.setAttribute("role", "none");
    title.remove();
    const nodes = [];
    for (const shape of picture.children) {
      if (shape.getAttribute("role") === "treeitem") nodes.push(shape);
      else shape.setAttribute("aria-hidden", true);
    }
    // They are drawn in another order than that of the search.
    nodes.sort((a, b) => a.dataset.value - b.dataset.value);
    for (const node of nodes) node.id = `${this.id}-${node.dataset.value}`;
    setAttributes(this.element, {
      "aria-owns": nodes.map((node) => node.id).join(" "),
      "aria-activedescendant": this.chosen?.id ?? null,
    });
  }
}
