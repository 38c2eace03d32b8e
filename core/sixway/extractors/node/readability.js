const { Readability, isProbablyReaderable } = require("@mozilla/readability");
const { JSDOM, VirtualConsole } = require("jsdom");

// DOMParser skips the style sheets, which are slow to parse and can make `new JSDOM(html)` throw.
// Readability consumes its document, so every call needs a new one.
function buildDocument(html) {
  const { window } = new JSDOM("", { virtualConsole: new VirtualConsole() });
  return new window.DOMParser().parseFromString(html, "text/html");
}

function readText(document, options = {}) {
  return new Readability(document, options).parse()?.textContent ?? "";
}

function extract(html, options = {}) {
  return readText(buildDocument(html), options);
}

module.exports = { extract, buildDocument, readText, isProbablyReaderable };
