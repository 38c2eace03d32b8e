// A user's page, in a frame with no scripts, no forms and no origin.
export default function ({ data, parentElement }) {
  let frame = parentElement.querySelector("iframe");
  if (!frame) {
    frame = document.createElement("iframe");
    frame.setAttribute("sandbox", "");
    frame.title = "The page, with its blocks coloured";
    frame.referrerPolicy = "no-referrer";
    frame.style.cssText = "width:100%;height:72vh;border:1px solid #8885;border-radius:8px;background:#fff";
    parentElement.appendChild(frame);
  }
  if (frame.srcdoc !== data) frame.srcdoc = data;
}
