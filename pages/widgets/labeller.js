// Label a page's units by mouse or keyboard. Users' text only ever goes in through textContent.
// Edits go by way of `outbox`, whose script stands before this one.
const NAMES = { a: "article", b: "boilerplate", ".": "unscored" };

function element(parent, tag, className, text) {
  const made = parent.appendChild(document.createElement(tag));
  made.className = className;
  if (text !== undefined) made.textContent = text;
  return made;
}

class Labeller {
  constructor(root) {
    this.root = root;
    this.buttons = {};
    // The edits that `data` does not show yet. The outbox may hear sooner that they are saved.
    this.edits = [...outbox.edits];
    const bar = element(root, "div", "bar");
    this.actions = {
      a: ["Article", () => this.label(...this.selection, "a")],
      b: ["Boilerplate", () => this.label(...this.selection, "b")],
      u: ["Unscored", () => this.label(...this.selection, ".")],
      c: ["Whole container", () => this.takeContainer()],
      z: ["Undo", () => this.undo()],
      r: ["The rest", () => this.labelTheRest()],
      n: ["Next page", () => this.record({ next: true })],
    };
    for (const [key, [title, act]] of Object.entries(this.actions)) {
      const button = element(bar, "button", `key-${key}`);
      this.buttons[key] = element(button, "span", "", title);
      element(button, "kbd", "", key).ariaHidden = "true";
      button.onclick = () => (act(), this.list.focus({ preventScroll: true }));
    }
    this.status = element(root, "div", "status");
    this.list = element(root, "div", "units");
    this.hint = element(root, "div", "hint");
    this.list.tabIndex = 0;
    this.list.onmousedown = (event) => event.shiftKey && event.preventDefault();
    this.list.onclick = (event) => this.clicked(event);
    root.onkeydown = (event) => this.pressed(event);
  }

  update(component) {
    const { data } = component;
    const turned = this.data?.entry !== data.entry || this.data.page !== data.page;
    this.data = data;
    this.edits = this.edits.filter((edit) => edit.made > data.saved);
    outbox.connect("labeller", component, () => this.paint());
    if (turned) {
      this.list.replaceChildren();
      this.rows = data.units.map(([text, kind], unit) => {
        const row = element(this.list, "div", "unit");
        row.dataset.unit = unit;
        element(row, "span", "tag");
        element(row, "span", "text", text).dir = "auto";
        element(row, "span", "kind", kind);
        return row;
      });
      this.history = [];
      this.buttons.r.textContent = data.suggested ? "Accept the rest" : "Rest is boilerplate";
      this.select(Math.max(0, data.units.findIndex((_, unit) => this.shown(unit) === "a")));
    }
    this.paint();
    if (turned) {
      this.list.scrollTop = (this.rows[this.cursor]?.offsetTop ?? 0) - 120;
      this.list.focus({ preventScroll: true });
    }
  }

  // What a person has set, saved or not: a label's code, or "-".
  clickOn(unit) {
    const edit = this.edits.findLast((e) => e.entry === this.data.entry && unit in (e.changes ?? {}));
    return edit ? edit.changes[unit] : this.data.clicked[unit];
  }

  isOpen(unit) {
    return this.clickOn(unit) === "-" && this.data.unclicked[unit] === "." && !this.data.ruled[unit];
  }

  shown(unit) {
    if (this.isOpen(unit)) return this.data.suggested?.[unit] ?? ".";
    return this.clickOn(unit) === "-" ? this.data.unclicked[unit] : this.clickOn(unit);
  }

  select(unit, anchor = unit) {
    [this.cursor, this.anchor] = [unit, anchor];
    this.selection = [Math.min(unit, anchor), Math.max(unit, anchor)];
  }

  nextContainer() {
    const [first, last] = this.selection;
    return this.data.containers.find(([, a, b]) => a <= first && b >= last && b - a > last - first);
  }

  takeContainer() {
    const container = this.nextContainer();
    if (!container) return;
    this.selection = container.slice(1);
    this.label(...this.selection, this.shown(this.cursor) === "b" ? "b" : "a");
  }

  clicked(event) {
    const unit = Number(event.target.closest(".unit")?.dataset.unit ?? NaN);
    if (Number.isNaN(unit)) return;
    if (event.shiftKey) {
      this.select(unit, this.anchor);
      this.label(...this.selection, this.shown(this.anchor) === "b" ? "b" : "a");
    } else {
      this.select(unit);
      this.label(unit, unit, this.shown(unit) === "a" ? "b" : "a");
    }
    this.list.focus({ preventScroll: true });
  }

  pressed(event) {
    const key = event.key.toLowerCase();
    const step = { arrowdown: 1, j: 1, arrowup: -1, k: -1 }[key];
    const modified = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z");
    if (modified || !(step || this.actions[key])) return;
    event.preventDefault();
    event.stopPropagation(); // Streamlit has its own uses for "r" and "c".
    if (!step) return this.actions[key][1]();
    const unit = Math.max(0, Math.min(this.rows.length - 1, this.cursor + step));
    this.select(unit, event.shiftKey ? this.anchor : unit);
    this.paint();
    this.rows[unit]?.scrollIntoView({ block: "nearest" });
  }

  label(first, last, code) {
    this.change(this.rows.map((_, unit) => [unit, code]).slice(first, last + 1));
  }

  labelTheRest() {
    const open = this.rows.map((_, unit) => unit).filter((unit) => this.isOpen(unit));
    this.change(open.map((unit) => [unit, this.data.suggested?.[unit] ?? "b"]));
  }

  change(pairs) {
    if (!pairs.length) return;
    this.history.push(Object.fromEntries(pairs.map(([unit]) => [unit, this.clickOn(unit)])));
    this.record({ changes: Object.fromEntries(pairs) });
  }

  undo() {
    if (this.history.length) this.record({ changes: this.history.pop() });
  }

  record(edit) {
    outbox.add({ entry: this.data.entry, page: this.data.page, ...edit }, this.data.lastClick);
    this.edits.push(outbox.edits.at(-1));
    this.paint();
  }

  paint() {
    const tally = { a: 0, b: 0, ".": 0, open: 0 };
    this.rows.forEach((row, unit) => {
      const [code, open] = [this.shown(unit), this.isOpen(unit)];
      const selected = unit >= this.selection[0] && unit <= this.selection[1];
      const className = `unit ${NAMES[code]}${open ? " open" : ""}${selected ? " selected" : ""}`;
      tally[open ? "open" : code] += 1;
      if (row.className === className) return;
      row.className = className;
      row.firstChild.textContent = !open ? NAMES[code] : code === "." ? "no label" : `${NAMES[code]}?`;
    });
    const container = this.nextContainer();
    const usable = { c: container, z: this.history.length, r: tally.open };
    for (const key in usable) this.buttons[key].parentElement.disabled = !usable[key];
    const open = `${tally.open} ${this.data.suggested ? "model-labelled" : "without a label"}`;
    const counts = `${tally.a} article · ${tally.b} boilerplate · ${open}`;
    const late = outbox.edits.length > 0 && outbox.overdue;
    this.status.classList.toggle("late", late);
    this.status.textContent = late
      ? "Not saved yet. Keep this tab open: your clicks are sent when Sixway answers."
      : `${outbox.edits.length ? "Saving…" : "Saved"} · ${counts}`;
    // Whatever changes with the selection goes below the list, where it moves nothing.
    const whole = container && ` The next container is ${container[0]}, with ${container[2] - container[1] + 1} blocks.`;
    this.hint.textContent = `Click a block to flip it, and shift-click for a range. The arrow keys move.${whole ?? ""}`;
  }
}

export default function (component) {
  const { parentElement } = component;
  const root = parentElement.querySelector(".labeller") ?? element(parentElement, "div", "labeller");
  root.labeller ??= new Labeller(root);
  root.labeller.update(component);
}
