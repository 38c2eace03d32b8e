// What Streamlit gives no other way to ask of the browser. It runs before Streamlit's own scripts.
(() => {
  // One navigation is one history entry. Streamlit adds one each time that the address changes,
  // which is up to four times on the way to another screen. Here a click or a key earns one entry,
  // and every change after that one, or without one, amends the entry that is there.
  const push = history.pushState.bind(history);
  const replace = history.replaceState.bind(history);
  let earned = false;
  history.pushState = (...entry) => {
    (earned ? push : replace)(...entry);
    earned = false;
  };
  history.replaceState = (...entry) => {
    earned = false; // A filter has changed, and what the screen then fills in belongs to that.
    replace(...entry);
  };
  addEventListener("popstate", () => (earned = false));

  const CONTROLS = "a, button, input, label, [role=option], [data-pick], .js-plotly-plot";
  function earn(event) {
    const target = event.composedPath()[0];
    const link = target.closest?.("[data-testid=stSidebarNavLink]");
    if (link && new URL(link.href).pathname === location.pathname) earned = false;
    else if (event.type === "keydown") earned ||= event.key === "Enter" || event.key === " ";
    else earned ||= Boolean(target.closest?.(CONTROLS));
  }

  // The second click of a double click must not act, nor fall through a button that has just
  // acted, whatever has moved under the pointer meanwhile. Only the browser knows its timing.
  const ACTS = "[class*='st-key-act-'] button, [class*='st-key-ask-'] button";
  const DOUBLE_MS = 500;
  const DOUBLE_PX = 8;
  let last = null;
  function isSlip(event) {
    if (!event.detail) return false; // From the keyboard.
    const { timeStamp: at, clientX: x, clientY: y } = event;
    const [before, acts] = [last, Boolean(event.target.closest?.(ACTS))];
    last = { at, x, y, acts };
    if (!before || at - before.at > DOUBLE_MS) return false;
    if (Math.hypot(x - before.x, y - before.y) > DOUBLE_PX) return false;
    return (last.acts = acts || before.acts);
  }

  let slipping = false;
  function onPointer(event) {
    if (event.type === "mousedown") slipping = isSlip(event);
    if (slipping && event.detail) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }
  for (const type of ["mousedown", "click"]) addEventListener(type, onPointer, true);
  for (const type of ["pointerup", "keydown"]) addEventListener(type, earn, true);
})();
