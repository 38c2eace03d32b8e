async function callLibrary(html, { url, ...options } = {}) {
  const { Defuddle } = await import("defuddle/node");
  const { parseHTML } = await import("linkedom");
  // Without useAsync: false, it asks other sites about some pages.
  // It has no plain text. For that it gives its HTML, which is converted as every other one's is.
  const settings = { ...options, markdown: options.format !== "text", useAsync: false };
  const found = await Defuddle(parseHTML(html).document, url ?? undefined, settings);
  const text = found.content;
  if (options.fields) {
    return { text, title: found.title, author: found.author, date: found.published };
  }
  return text;
}

module.exports = { extract: callLibrary };
