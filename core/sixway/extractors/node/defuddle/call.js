// It gives no plain text, and `textContent` alone would run its blocks together.
function toText({ document }) {
  const blocks = "p,div,br,li,dt,dd,tr,pre,blockquote,figcaption,caption,summary,h1,h2,h3,h4,h5,h6";
  for (const block of document.querySelectorAll(blocks)) {
    if (block.localName !== "br") block.before("\n");
    block.after("\n");
  }
  for (const cell of document.querySelectorAll("td, th")) cell.after("\t");
  return document.body.textContent.trim();
}

async function callLibrary(html, { url, ...options } = {}) {
  const { Defuddle } = await import("defuddle/node");
  const { parseHTML } = await import("linkedom");
  // Without useAsync: false, it asks other sites about some pages.
  const settings = { ...options, markdown: true, useAsync: false };
  if (options.format === "text") {
    settings.markdown = false;
  }
  const found = await Defuddle(parseHTML(html).document, url ?? undefined, settings);
  let text = found.content;
  if (options.format === "text") {
    text = toText(parseHTML(`<html><body>${text}</body></html>`));
  }
  if (options.fields) {
    return { text, title: found.title, author: found.author, date: found.published };
  }
  return text;
}

module.exports = { extract: callLibrary };
