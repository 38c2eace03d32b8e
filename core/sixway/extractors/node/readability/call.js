const { Readability, isProbablyReaderable } = require("@mozilla/readability");

function buildDocument(html, options) {
  if (options.dom === "linkedom") {
    return require("linkedom").parseHTML(html).document;
  }
  // DOMParser skips the style sheets, which are slow to parse and can make `new JSDOM(html)` throw.
  const { JSDOM, VirtualConsole } = require("jsdom");
  const { window } = new JSDOM("", { virtualConsole: new VirtualConsole() });
  return new window.DOMParser().parseFromString(html, "text/html");
}

// Readability makes links absolute against the document's address. Without one, they stay as is.
function setAddress(document, url) {
  const written = document.querySelector("base[href]")?.getAttribute("href") ?? "";
  const base = URL.canParse(written, url) ? new URL(written, url).href : undefined;
  Object.defineProperties(document, { documentURI: { value: base }, baseURI: { value: base } });
}

function readDocument(document, options) {
  setAddress(document, options.url ?? undefined);
  const article = new Readability(document, options).parse();
  // For Markdown it gives its HTML, which is converted as every other extractor's is.
  const text = (options.format === "markdown" ? article?.content : article?.textContent) ?? "";
  if (options.fields) {
    return { text, title: article?.title, author: article?.byline, date: article?.publishedTime };
  }
  return text;
}

function callLibrary(html, options = {}) {
  return readDocument(buildDocument(html, options), options);
}

module.exports = {
  extract: callLibrary,
  buildDocument,
  readDocument,
  precheck: isProbablyReaderable,
  buildAsDocumented: (html, options) => options.dom === "linkedom"
    ? buildDocument(html, options)
    : new (require("jsdom").JSDOM)(html).window.document,
};
