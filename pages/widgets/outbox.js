// The clicks that the server has not yet saved. They belong to the tab, not to a screen, so they
// outlast a change of screen, a reload and a restart of the server.
//
// All of them are sent each time, until the server says that it has them. Each carries the time at
// which it was made, by the server's clock, which is what makes it harmless to send one twice.
class Outbox {
  static KEY = "sixway unsaved clicks";

  constructor() {
    this.edits = this.stored();
    this.latest = this.edits.at(-1)?.made ?? 0;
    this.ahead = 0;
    this.couriers = {};
    this.patience = 1000;
    this.sentAt = 0;
    addEventListener("beforeunload", (event) => this.edits.some((edit) => edit.changes) && event.preventDefault());
    // A message that is sent on the way to another screen would turn the reader back.
    for (const type of ["click", "popstate"]) addEventListener(type, () => (this.sentAt = performance.now()), true);
    setInterval(() => this.retry(), 250);
  }

  // What a component has heard from the server, and its way to answer.
  connect(name, component, changed = () => {}) {
    const { saved, now } = component.data;
    this.couriers[name] = { ...component, changed };
    if (!(now <= this.heardAt)) [this.heardAt, this.ahead] = [now, now - Date.now()];
    this.latest = Math.max(this.latest, saved);
    if (this.edits.some((edit) => edit.made <= saved)) this.patience = 1000;
    this.keep(this.edits.filter((edit) => edit.made > saved));
  }

  // An edit has `changes`, or asks for the `next` page.
  // `seen` is the time of the last click on the page that the reader has been shown.
  add(edit, seen) {
    this.latest = Math.max(this.latest + 1, seen + 1, Date.now() + this.ahead);
    this.keep([...this.edits, { ...edit, made: this.latest }]);
    this.send(edit.next ? "frame" : "labeller");
  }

  get overdue() {
    return this.patience > 3000;
  }

  retry() {
    if (!this.edits.length || performance.now() - this.sentAt < this.patience) return;
    this.patience = Math.min(this.patience * 2, 4000);
    this.send("frame");
    this.couriers.labeller?.changed();
  }

  // The labeller redraws only its own part of the screen, which is quick. But only the frame is on
  // every screen, and only the frame is heard by a server that has been restarted.
  send(courier) {
    this.sentAt = performance.now();
    const message = { edits: this.edits, attempt: this.sentAt };
    if (courier === "frame") this.couriers.frame?.setTriggerValue("outbox", message);
    else this.couriers.labeller.setStateValue("outbox", message);
  }

  keep(edits) {
    this.edits = edits;
    try {
      sessionStorage.setItem(Outbox.KEY, JSON.stringify(edits));
    } catch {} // Storage may be full or forbidden. The warning before leaving still holds.
  }

  stored() {
    try {
      return JSON.parse(sessionStorage.getItem(Outbox.KEY)) ?? [];
    } catch {
      return [];
    }
  }
}

const outbox = (window.sixwayOutbox ??= new Outbox());
