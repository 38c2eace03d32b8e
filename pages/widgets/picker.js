// A table whose rows can be clicked. The markup comes from sixway.views.markup, which escapes it.
export default function ({ data, parentElement, setTriggerValue }) {
  let box = parentElement.querySelector(".sw-picker");
  if (!box) {
    box = parentElement.appendChild(document.createElement("div"));
    box.className = "sw-picker";
  }
  if (box.shown !== data) box.innerHTML = box.shown = data;
  box.onclick = box.onkeydown = (event) => {
    const row = event.target.closest("[data-pick]");
    if (row && (event.type === "click" || event.key === "Enter")) {
      setTriggerValue("picked", row.dataset.pick);
    }
  };
}
