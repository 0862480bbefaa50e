// Shows the screen that Python drew, and reports clicks. It knows no game.

const STEPPING_KEYS = { ArrowLeft: "back", ArrowRight: "next", Home: "start", End: "end" };

function add(parent, tag, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

// The buttons are kept, so that the one in use keeps the focus.
function showButtons(parent, wanted) {
  while (parent.children.length > wanted.length) parent.lastChild.remove();
  wanted.forEach(({ label, action, enabled, value }, index) => {
    const button = parent.children[index] ?? add(parent, "button");
    Object.assign(button, { textContent: label, disabled: !enabled });
    Object.assign(button.dataset, { action, value: value ?? 0 });
  });
}

// Scrolls the panel, and never the page, until the chosen node is on view.
function reveal(panel) {
  const chosen = panel.querySelector(".chosen")?.getBoundingClientRect();
  if (!chosen) return;
  const frame = panel.getBoundingClientRect();
  const margin = 24;
  const overshoot = (near, far) =>
    Math.min(0, chosen[near] - frame[near] - margin) + Math.max(0, chosen[far] - frame[far] + margin);
  panel.scrollBy(overshoot("left", "right"), overshoot("top", "bottom"));
}

function render({ model, el }) {
  const root = add(el, "div", "plyground");
  const controls = add(root, "div", "plyground-controls");
  const buttons = add(controls, "span", "plyground-buttons");
  const slider = Object.assign(add(controls, "input"), { type: "range", min: 0 });
  const position = add(controls, "span", "plyground-position");
  const panels = add(root, "div", "plyground-panels");
  const side = add(panels, "div", "plyground-side");
  const board = add(side, "div", "plyground-board");
  const status = add(side, "div", "plyground-status");
  const moves = add(side, "div", "plyground-buttons plyground-moves");
  const chart = add(panels, "div", "plyground-chart");
  status.setAttribute("role", "status");

  let drawn = {};
  let dragging = false;
  let seekTimer = null;

  const send = (action, value = 0) => model.send({ action, value: Number(value) });

  root.addEventListener("click", (event) => {
    const target = event.target.closest("[data-action]");
    if (target) send(target.dataset.action, target.dataset.value);
  });
  // JupyterLab would take these keys for itself.
  root.dataset.lmSuppressShortcuts = "true";
  root.addEventListener("keydown", (event) => {
    if (slider.hidden || !(event.key in STEPPING_KEYS)) return;
    event.preventDefault();
    event.stopPropagation();
    send(STEPPING_KEYS[event.key]);
  });
  // A drag makes many events, and the kernel needs only the latest.
  slider.addEventListener("input", () => {
    const { value } = slider;
    dragging = true;
    clearTimeout(seekTimer);
    seekTimer = setTimeout(() => send("seek", value), 15);
  });
  slider.addEventListener("change", () => (dragging = false));

  function show() {
    const screen = model.get("_shown");
    if (!screen.board) return;
    side.style.width = `${screen.boardWidth}px`;
    if (screen.board !== drawn.board) board.innerHTML = screen.board;
    if (screen.chart !== drawn.chart) chart.innerHTML = screen.chart;
    if (screen.status !== drawn.status) reveal(chart);
    chart.hidden = !screen.chart;
    status.textContent = screen.status;

    showButtons(buttons, screen.buttons);
    showButtons(moves, screen.moves ?? []);

    slider.hidden = position.hidden = !screen.slider;
    if (screen.slider) {
      const { label, value, maximum } = screen.slider;
      slider.max = maximum;
      if (!dragging) slider.value = value;
      slider.setAttribute("aria-label", label);
      position.textContent = label;
    }
    drawn = screen;
  }

  model.on("change:_shown", show);
  show();
  requestAnimationFrame(() => reveal(chart));
  return () => model.off("change:_shown", show);
}

export default { render };
