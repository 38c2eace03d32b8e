// Times Readability in a fresh Node. The protocol is python_probe.py's. Its arguments are the route
// to the DOM, then the packages to import, which resolve from the working directory.
"use strict";
const fs = require("node:fs");
const say = (reply) => fs.writeSync(1, JSON.stringify(reply) + "\n");
say({});
console.log = console.info = console.debug = console.error;

const [route, ...packages] = process.argv.slice(2);
const load = require("node:module").createRequire(require("node:path").resolve("call.js"));
const now = () => Number(process.hrtime.bigint()) / 1e9;
const described = (error) => `${error.name}: ${error.message}`.slice(0, 200);

function forbidNetwork() {
  require("node:net").Socket.prototype.connect = require("node:dns").lookup = () => {
    throw new Error("Extractors have no network.");
  };
}

function read(size) {
  const buffer = Buffer.alloc(size);
  for (let have = 0, got; have < size; have += got) {
    got = fs.readSync(0, buffer, have, size - have);
    if (!got) process.exit();
  }
  return buffer;
}

function nextMessage() {
  let line = "";
  while (!line.endsWith("\n")) line += read(1);
  const request = JSON.parse(line);
  return [request, read(request.size).toString("utf8")];
}

async function timed(buildDocument, readText, html, options) {
  const reply = {}, cpuStarted = process.cpuUsage(), started = now();
  let text = "";
  try {
    const document = buildDocument(html);
    reply.dom_seconds = now() - started;
    text = readText(document, options);
  } catch (error) {
    reply.error = described(error);
  }
  reply.seconds = now() - started;
  // jsdom leaves work to the event loop, and frees no window until that has turned.
  await new Promise(setImmediate);
  const { user, system } = process.cpuUsage(cpuStarted);
  return { ...reply, cpu_seconds: (user + system) / 1e6, empty: !text.trim() };
}

async function main() {
  const started = now();
  try {
    forbidNetwork(); // Inside the timing, as jsdom would have had to load these two itself.
    packages.forEach((name) => load(name));
  } catch (error) {
    return say({ error: described(error) });
  }
  say({ seconds: now() - started });
  const module = { exports: {} };
  new Function("require", "module", nextMessage()[1])(load, module);
  let { buildDocument, readText } = module.exports;
  if (route === "documented" && packages.includes("jsdom")) {
    const { JSDOM } = load("jsdom");
    buildDocument = (html) => new JSDOM(html).window.document;
  }
  say({});
  for (;;) {
    const [{ options }, html] = nextMessage();
    say(await timed(buildDocument, readText, html, options));
  }
}

main();
