// Readability spends a fifth of its time asking jsdom's selector engine for elements by their
// names. A plain walk of jsdom's tree finds the same ones, in the same order.
let jsdom;
const bySelector = Readability.prototype._getAllNodesWithTag;

Readability.prototype._getAllNodesWithTag = function (node, names) {
  const key = Object.getOwnPropertySymbols(node).find((symbol) => symbol.description === "impl");
  if (!key) return bySelector(node, names); // Another DOM.
  const { domSymbolTree, wrapperForImpl } = (jsdom ??= {
    ...require("jsdom/lib/jsdom/living/helpers/internal-constants.js"),
    ...require("jsdom/lib/generated/idl/utils.js"),
  });
  const found = [], root = node[key], within = { root };
  const wanted = names.map((name) => name.toLowerCase());
  for (let at = root; (at = domSymbolTree.following(at, within)); ) {
    const name = at._localName;
    if (name === undefined) continue;
    if (name.includes(":")) return bySelector(node, names); // The engine may take <o:p> for <p>.
    if (wanted.includes(name)) found.push(wrapperForImpl(at));
  }
  return found;
};
