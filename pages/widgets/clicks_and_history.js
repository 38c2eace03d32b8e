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

  // A click is carried out, or the reader is told that it was not. The server cannot speak of a
  // click that it never hears, so those are told of here.
  const ACTION = "[class*='st-key-act-'], .st-key-sign-out";
  const PATIENCE_MS = 10_000;
  const lostConnections = new Set();
  let unanswered = null; // The last click, until the script run that it starts has ended.

  // Returns the mark of the connection that drew the screen.
  function connectionMark() {
    const marked = document.querySelector("[class*='st-key-sw-connection-']");
    return marked?.className.match(/st-key-sw-connection-(\w+)/)[1];
  }

  // Returns the button that a click or a key presses. Enter in a form presses its first one.
  function pressedBy({ type, key, target }) {
    if (type === "click" || key === "Enter" || key === " ") {
      const form = key === "Enter" && target.closest?.("input")?.closest("[data-testid=stForm]");
      if (form) return form.querySelector("[data-testid=stFormSubmitButton] button");
      return target.closest?.("button");
    }
  }

  function onPress(event) {
    const button = pressedBy(event);
    const action = button?.closest(ACTION);
    if (!action || button.disabled || button.ariaChecked === "true") return;
    const words = button.querySelector("[data-testid=stMarkdownContainer]") ?? button;
    const label = `“${words.textContent}”`;
    if ([...lostConnections].some((mark) => action.className.includes(`-${mark}`))) {
      event.preventDefault();
      event.stopImmediatePropagation();
      tell(`${label} was not carried out, because this tab was reconnecting. Try again.`);
      return;
    }
    tell(null);
    const click = { label, signsOut: action.matches(".st-key-sign-out"), heard: isRunning() };
    unanswered = click;
    setTimeout(() => {
      if (unanswered !== click || click.heard) return;
      click.overdue = true;
      tell(`Sixway has not answered, so ${label} may not have been carried out.`);
    }, PATIENCE_MS);
  }

  function appState() {
    return document.querySelector("[data-testid=stApp]").dataset;
  }

  function isRunning() {
    return appState().testScriptState === "running";
  }

  function onAppState() {
    const click = unanswered;
    if (appState().testConnectionState !== "CONNECTED") {
      if (connectionMark()) lostConnections.add(connectionMark());
      unanswered = null;
      if (click) {
        tell(`The connection broke, so ${click.label} may not have been carried out. Check, and try again.`);
      }
    } else if (click && isRunning()) {
      click.heard = true;
      if (click.overdue) tell(null);
    } else if (click?.heard && appState().testScriptState === "notRunning") {
      unanswered = null;
      if (document.querySelector(".st-key-sw-sign-in") && !click.signsOut) {
        tell(`${click.label} was not carried out, because you are signed out.`);
      }
    }
  }

  // Shows one notice until it is closed or the next action. Null takes it away.
  function tell(text) {
    document.getElementById("sw-notice")?.remove();
    if (!text) return;
    const notice = Object.assign(document.createElement("div"), { id: "sw-notice", role: "alert" });
    const close = Object.assign(document.createElement("button"), { textContent: "Close" });
    close.onclick = () => notice.remove();
    notice.append(text, close);
    document.body.append(notice);
  }

  for (const type of ["click", "keydown"]) addEventListener(type, onPress, true);
  new MutationObserver(onAppState).observe(document, {
    subtree: true,
    attributeFilter: ["data-test-connection-state", "data-test-script-state"],
  });
})();
