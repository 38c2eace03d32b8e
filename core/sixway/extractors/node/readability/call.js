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

function toMarkdown(html) {
  const Turndown = require("turndown");
  const service = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced" });
  const rule = (filter, replacement) => service.addRule(String(filter), { filter, replacement });
  service.use(require("@joplin/turndown-plugin-gfm").tables);
  service.escape = (text) => Turndown.prototype.escape(text).replace(/<|&(?=#?\w+;)/g, "\\$&");
  rule(["sub", "sup"], (text, { localName: tag }) => `<${tag}>${text}</${tag}>`);
  rule(["h1", "h2", "h3", "h4", "h5", "h6"], (text, { localName: [, level] }) =>
    `\n\n${"#".repeat(level)} ${text.trim().replace(/\s*\n\s*/g, " ")}\n\n`);
  rule("pre", (_, pre) => {
    for (const end of Array.from(pre.querySelectorAll("br, div, p")).reverse()) {
      if (!end.textContent.endsWith("\n")) end.after("\n");
    }
    const fence = pre.textContent.includes("```") ? "`````" : "```";
    return `\n\n${fence}\n${pre.textContent.replace(/\n$/, "")}\n${fence}\n\n`;
  });
  // A cell is one line in Markdown, so a table that lays out blocks is unwrapped.
  const laysOut = (node) => /^(TABLE|CAPTION|T[RDH])$/.test(node.nodeName)
    && node.closest("table")?.querySelector("table, pre, h1, h2, h3");
  rule(laysOut, (text) => `\n\n${text}\n\n`);
  // Nor can a link span blocks, so it moves to its first words.
  const spans = (node) => node.nodeName === "A" && node.querySelector("p,div,li,h1,h2,h3,h4,h5,h6");
  rule(spans, (text, link) => text.replace(/^( *(?:(?:#+|[>*]|\d+\.) +)*)(\**[\p{L}\p{N}].*)/mu,
    (_, marks, words) => `${marks}[${words}](<${link.getAttribute("href") ?? ""}>)`));
  return service.turndown(html);
}

function readDocument(document, options) {
  const article = new Readability(document, options).parse();
  let text = article?.textContent ?? "";
  if (options.format === "markdown") {
    text = toMarkdown(article?.content ?? "");
  }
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
