// Shows the screen that Python drew, and reports clicks and keys. It knows no game.

import { Board } from "./board.js";
import { Chart } from "./chart.js";
import { add, hasFocus, setAttributes, setText, showButtons } from "./dom.js";
import { Kernel } from "./kernel.js";
import { fit, revealNode, revealWidget, scrollerOf } from "./viewport.js";

const SEEK_DELAY_MILLISECONDS = 15;
const MAX_TYPED_LETTERS = 1000;
// JupyterLab takes no shortcut from inside an element that has this.
const OWN_KEYS = "data-lm-suppress-shortcuts";

const isSave = (event) => (event.ctrlKey || event.metaKey) && event.key === "s";

class View {
  constructor(model, parent) {
    const id = `plyground-${Math.random().toString(36).slice(2)}`;
    this.model = model;
    this.screen = {};
    // It takes the focus of any click that no part of it takes, which would else go to the cell.
    const root = (this.root = add(parent, "div", "plyground", { tabindex: -1, [OWN_KEYS]: "" }));
    const notice = add(root, "div", "plyground-notice", { role: "alert" });
    const controls = add(root, "div", "plyground-controls");
    this.buttons = add(controls, "span", "plyground-buttons");
    this.slider = add(controls, "input", "", { type: "range", min: 0, "aria-label": "Step" });
    this.position = add(controls, "span", "plyground-position");
    this.entry = add(controls, "input", "plyground-entry", {
      type: "text",
      placeholder: "Type a move",
      "aria-label": "Type a move",
      maxlength: MAX_TYPED_LETTERS,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: false,
    });
    const panels = add(root, "div", "plyground-panels");
    const side = add(panels, "div", "plyground-side");
    this.board = new Board(side);
    this.status = add(side, "div", "plyground-status", { role: "status" });
    side.append(this.board.moves);
    this.chart = new Chart(panels, id);
    this.kernel = new Kernel(model, root, notice, id, () => this.served());

    root.addEventListener("click", (event) => this.click(event));
    root.addEventListener("keydown", (event) => this.keydown(event));
    this.slider.addEventListener("input", () => this.drag());
  }

  // With `follow`, the page scrolls to keep the outcome on view.
  send(action, value = 0, follow = false) {
    this.follows = follow;
    this.kernel.send(action, value);
  }

  served() {
    this.isSeeking = Boolean(this.seekTimer);
    this.showSlider();
    if (this.follows) revealWidget(this.root);
  }

  click({ target }) {
    const part = target.closest("[data-action]");
    if (!part || part.getAttribute("aria-disabled") === "true") return;
    const isStep = Boolean(this.screen.slider) && this.buttons.contains(part);
    this.send(part.dataset.action, Number(part.dataset.value), isStep);
  }

  // A drag makes many events, and the kernel needs only the latest.
  drag() {
    this.isSeeking = true;
    clearTimeout(this.seekTimer);
    this.seekTimer = setTimeout(() => {
      this.seekTimer = null;
      this.send("seek", Number(this.slider.value), true);
    }, SEEK_DELAY_MILLISECONDS);
  }

  keydown(event) {
    if (isSave(event)) return;
    event.stopPropagation();
    const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
    // Shift makes capitals and "+", and Ctrl with Alt makes letters on some keyboards.
    const isChord =
      key.length === 1 ? metaKey || ctrlKey !== altKey : ctrlKey || metaKey || altKey || shiftKey;
    if (!isChord && !event.isComposing && this.press(key, event.target)) event.preventDefault();
  }

  // Returns whether the key is used up, so that the browser must do no more with it.
  press(key, target) {
    const { keys, isPlayable } = this.screen;
    if (target === this.entry) return this.pressInEntry(key);
    if (key === "Escape") return this.leave();
    if (target.matches("button") && (key === "Enter" || key === " ")) return false;
    if (Object.hasOwn(keys, key)) {
      this.send(keys[key], 0, true);
      return true;
    }
    if (!isPlayable) return key === " ";
    if (this.board.press(key)) return true;
    // The letter then lands in the box.
    if (key.length === 1) this.entry.focus();
    return false;
  }

  pressInEntry(key) {
    const text = this.entry.value.trim();
    if (!["Enter", "Escape", "ArrowUp", "ArrowDown"].includes(key)) return false;
    if (key === "Enter" && text) this.send("type", text);
    if (key === "Enter" || key === "Escape") this.entry.value = "";
    this.board.focus();
    return true;
  }

  // Gives the keys back to the notebook.
  leave() {
    const cell = this.root.closest(".jp-Cell");
    if (cell) cell.focus({ preventScroll: true });
    else this.root.getRootNode().activeElement.blur();
    return true;
  }

  showSlider() {
    const { slider } = this.screen;
    this.slider.hidden = this.position.hidden = !slider;
    if (!slider) return;
    this.slider.max = slider.maximum;
    if (!this.isSeeking) this.slider.value = slider.value;
    setAttributes(this.slider, { "aria-valuetext": slider.label });
    setText(this.position, slider.label);
  }

  show() {
    const screen = this.model.get("_shown");
    if (!screen.board) return;
    const hadFocus = hasFocus(this.root);
    const hasMoved =
      screen.status !== this.screen.status || screen.slider?.value !== this.screen.slider?.value;
    this.screen = screen;
    setAttributes(this.root, { "data-chart": screen.chartKind });
    this.board.show(screen);
    this.chart.show(screen);
    setText(this.status, screen.status);
    showButtons(this.buttons, screen.buttons);
    this.entry.hidden = !screen.isPlayable;
    this.showSlider();
    this.fit();
    if (hasMoved) revealNode(this.chart);
    // What had the focus is gone, as "Try again" is once it was pressed.
    if (hadFocus && !hasFocus(this.root)) this.board.focus({ preventScroll: true });
  }

  fit() {
    if (this.screen.board && this.root.offsetWidth) fit(this);
  }
}

function render({ model, el }) {
  const view = new View(model, el);
  const show = () => view.show();
  model.on("change:_shown", show);
  show();

  // The view is put on the page only after this returns, and its size is first known then.
  let width = 0;
  const sizes = new ResizeObserver(() =>
    requestAnimationFrame(() => {
      view.fit();
      if (view.root.offsetWidth === width) return;
      if (!width) sizes.observe(scrollerOf(view.root) ?? view.root);
      width = view.root.offsetWidth;
      revealNode(view.chart);
    }),
  );
  sizes.observe(view.root);

  // Saving is the one shortcut that is let through. This runs before JupyterLab's own listener.
  const admitSave = (event) => view.root.toggleAttribute(OWN_KEYS, !isSave(event));
  window.addEventListener("keydown", admitSave, true);

  return () => {
    window.removeEventListener("keydown", admitSave, true);
    sizes.disconnect();
    view.kernel.close();
    model.off("change:_shown", show);
  };
}

export default { render };
