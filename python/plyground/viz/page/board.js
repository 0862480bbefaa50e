// A board's picture, and over or under it what the keyboard and screen readers use: its cells, or
// a button for each move. These outlive the picture, which every move replaces, so they can
// keep the focus.

import { add, hasFocus, setAttributes, showButtons } from "./dom.js";

// Where a key leads from a place in a grid, without leaving it.
function placeAfter(key, place, count, columns) {
  const column = place % columns;
  const goal = {
    ArrowLeft: place - (column > 0),
    ArrowRight: place + (column < columns - 1),
    ArrowUp: place - columns,
    ArrowDown: place + columns,
    Home: place - column,
    End: place - column + columns - 1,
  }[key];
  return goal < 0 || goal >= count ? place : goal;
}

export class Board {
  constructor(parent) {
    this.element = add(parent, "div", "plyground-board");
    this.picture = add(this.element, "div", "", { "aria-hidden": true });
    this.grid = add(this.element, "div", "plyground-cells");
    this.moves = add(parent, "div", "plyground-buttons plyground-moves", {
      role: "toolbar",
      "aria-label": "Moves",
    });
    // What the arrows move among, and the place of the one that Tab stops at.
    this.choices = [];
    this.cursor = 0;
    this.screen = {};
    for (const part of [this.grid, this.moves]) {
      part.addEventListener("focusin", ({ target }) => {
        this.moveCursor(this.choices.indexOf(target));
      });
    }
  }

  show(screen) {
    const { cells, isPlayable, moves } = screen;
    const wasChoosing = hasFocus(this.moves) || (hasFocus(this.element) && !this.choices.length);
    if (screen.board !== this.screen.board) {
      this.picture.innerHTML = screen.board;
      const { width, height } = this.picture.firstElementChild.viewBox.baseVal;
      this.aspect = width / height;
    }
    this.screen = screen;
    if (cells) this.showCells(cells, isPlayable);
    showButtons(this.moves, moves);
    this.grid.hidden = !cells;
    this.moves.hidden = !moves.length;
    this.choices = !isPlayable ? [] : cells ? this.cells : [...this.moves.children];
    setAttributes(this.element, {
      role: cells ? "group" : "img",
      "aria-label": cells ? "Board" : `${screen.boardText}\n${screen.boardTitle}`,
      tabindex: cells && isPlayable ? -1 : 0,
    });
    setAttributes(this.grid, {
      role: isPlayable ? "grid" : "table",
      "aria-label": screen.boardTitle,
    });
    if (this.choices.length) this.moveCursor(Math.min(this.cursor, this.choices.length - 1));
    if (wasChoosing) this.focus({ preventScroll: true });
  }

  showCells({ labels, columns, frame, targets }, isPlayable) {
    if (!this.cells) {
      let row;
      this.cells = labels.map((_, cell) => {
        if (cell % columns === 0) row = add(this.grid, "div", "", { role: "row" });
        const playing = { role: "gridcell", "data-action": "cell", "data-value": cell };
        return add(row, "div", "", isPlayable ? playing : { role: "cell" });
      });
      this.cursor = Math.floor(labels.length / columns / 2) * columns + Math.floor(columns / 2);
    }
    ["left", "top", "width", "height"].forEach((side, index) => {
      this.grid.style[side] = `${100 * frame[index]}%`;
    });
    const playable = new Set(targets);
    this.cells.forEach((element, cell) => {
      setAttributes(element, { "aria-label": labels[cell] });
      element.classList.toggle("playable", playable.has(cell));
    });
  }

  moveCursor(place) {
    if (place < 0) return;
    this.cursor = place;
    this.choices.forEach((each, at) => setAttributes(each, { tabindex: at === place ? 0 : -1 }));
  }

  focus(options) {
    (this.choices[this.cursor] ?? this.element).focus(options);
  }

  // Returns whether the key was of use.
  press(key) {
    const count = this.choices.length;
    const { cells } = this.screen;
    // The buttons wrap as they fit, so they count as one row.
    const along = cells ? key : ({ ArrowUp: "ArrowLeft", ArrowDown: "ArrowRight" }[key] ?? key);
    const place = placeAfter(along, this.cursor, count, cells?.columns ?? count);
    const isOnChoice = count > 0 && hasFocus(this.choices[this.cursor]);
    if (place === undefined && key !== "Enter" && key !== " ") return false;
    if (isOnChoice && place === undefined) this.choices[this.cursor].click();
    // The first key only shows where the cursor is.
    else if (isOnChoice) this.moveCursor(place);
    this.focus();
    return true;
  }
}
