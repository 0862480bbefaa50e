// Sends actions to Python, and tells the reader when nothing will come of them.

import { setAttributes, setText } from "./dom.js";

const PATIENCE_MILLISECONDS = 3000;
const GONE = "The kernel has restarted or stopped. Run the cell again to use this widget.";
const SILENT =
  "The kernel has not answered. It may be busy. If it has restarted, run the cell again.";

export class Kernel {
  // `onServed` is called when all that was sent has been served.
  constructor(model, root, notice, id, onServed) {
    Object.assign(this, { model, root, notice, id, sent: 0, isGone: false });
    this.listeners = {
      "change:_served": () => {
        if (model.get("_served") !== this.ticket) return;
        this.settle("");
        onServed();
      },
      // The widget manager says this when it cuts a model off, at a restart.
      comm_live_update: () => this.settle(GONE),
    };
    for (const [event, listener] of Object.entries(this.listeners)) model.on(event, listener);
  }

  get ticket() {
    return `${this.id}-${this.sent}`;
  }

  settle(message) {
    clearTimeout(this.timer);
    this.timer = null;
    this.isGone = message === GONE;
    setText(this.notice, message);
    setAttributes(this.root, { "data-kernel": this.isGone ? "gone" : "ready" });
  }

  send(action, value) {
    if (this.isGone) return;
    this.sent += 1;
    setAttributes(this.root, { "data-kernel": "asked" });
    // Not every notebook reports a restart, and none reports that another cell is running.
    this.timer ??= setTimeout(() => setText(this.notice, SILENT), PATIENCE_MILLISECONDS);
    try {
      this.model.send({ action, value, ticket: this.ticket });
    } catch {
      this.settle(GONE);
    }
  }

  close() {
    clearTimeout(this.timer);
    for (const [event, listener] of Object.entries(this.listeners)) this.model.off(event, listener);
  }
}
