// Fits a widget to the part of the notebook that is on view.

const MARGIN = 8;
// Around the chosen node, so that its neighbours show too.
const NODE_MARGIN = 36;
// In pixels. Below these, scrolling the page is better than shrinking further.
const MIN_BOARD_WIDTH = 240;
const MIN_CHART_HEIGHT = 150;
const MIN_STATUS_HEIGHT = 48;
// What a board leaves for the words and any buttons under it.
const FOOT_HEIGHTS = { tree: 130, graph: 80, cells: MIN_STATUS_HEIGHT, moves: 120 };

// What scrolls the notebook. A notebook that puts an output in a frame of its own sizes that
// frame to the output, so there is nothing to fit to.
export function scrollerOf(element) {
  const page = window.parent === window ? document.documentElement : null;
  return element.closest(".jp-WindowedPanel-outer") ?? page;
}

function visibleBand(scroller) {
  const top = scroller === document.documentElement ? 0 : scroller.getBoundingClientRect().top;
  return { top: top + MARGIN, bottom: top + scroller.clientHeight - MARGIN };
}

// Shrinks the parts until all of the widget can be on view at once.
export function fit({ root, board, status, chart, screen }) {
  const scroller = scrollerOf(root);
  const roomFrom = (part) => {
    if (!scroller?.clientHeight) return Infinity;
    const { top, bottom } = visibleBand(scroller);
    const offset = part.getBoundingClientRect().top - root.getBoundingClientRect().top;
    return bottom - top - offset - MARGIN;
  };
  const set = (name, pixels) =>
    root.style.setProperty(name, isFinite(pixels) ? `${Math.floor(pixels)}px` : "");
  const foot = FOOT_HEIGHTS[screen.chartKind ?? (screen.cells ? "cells" : "moves")];
  const width = (roomFrom(board.element) - foot) * board.aspect;
  set("--board-width", Math.min(screen.boardWidth, Math.max(MIN_BOARD_WIDTH, width)));
  if (!screen.chart) return;
  const isStacked = chart.element.offsetTop > status.offsetTop;
  const statusHeight = roomFrom(status) - (isStacked ? MIN_CHART_HEIGHT + MARGIN : 0);
  set("--status-height", Math.max(MIN_STATUS_HEIGHT, statusHeight));
  set("--chart-height", Math.max(MIN_CHART_HEIGHT, roomFrom(chart.element)));
}

// Scrolls the panel, and never the page, until the chosen node is on view.
export function revealNode({ element, chosen }) {
  if (!chosen) return;
  const node = chosen.getBoundingClientRect();
  const frame = element.getBoundingClientRect();
  const overshoot = (near, size, room) => {
    const margin = Math.max(0, Math.min(NODE_MARGIN, (room - node[size]) / 2));
    const start = node[near] - frame[near];
    return Math.min(start - margin, Math.max(0, start + node[size] + margin - room));
  };
  element.scrollBy(
    overshoot("left", "width", element.clientWidth),
    overshoot("top", "height", element.clientHeight),
  );
}

// Scrolls the page if a part of the widget is out of view. It goes to the top, where it has room to
// grow, so that the buttons move from under the pointer only once.
export function revealWidget(root) {
  const scroller = scrollerOf(root);
  if (!scroller) return;
  const band = visibleBand(scroller);
  const { top, bottom } = root.getBoundingClientRect();
  const isOnView = top >= band.top - MARGIN && bottom <= band.bottom + MARGIN;
  if (!isOnView) scroller.scrollBy(0, top - band.top);
}
