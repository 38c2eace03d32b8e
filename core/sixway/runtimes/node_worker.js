// Runs Readability for as long as Sixway sends it pages. The protocol is python_worker.py's.
// Its arguments are the mode, then the packages to import, which resolve from the working
// directory. The mode "documented" times `new JSDOM(html)` in place of the call's own DOM.
"use strict";
const fs = require("node:fs");

function say(reply) {
  const line = Buffer.from(JSON.stringify(reply) + "\n");
  for (let sent = 0; sent < line.length; ) sent += fs.writeSync(1, line, sent);
}

say({ pid: process.pid });
console.log = console.info = console.debug = console.error;

const [mode, ...packages] = process.argv.slice(2);
const isRun = mode === "run";
const load = require("node:module").createRequire(require("node:path").resolve("call.js"));
const now = () => Number(process.hrtime.bigint()) / 1e9;
const described = (error) => `${error.name}: ${error.message}`.slice(0, 2000);
const connectionAttempts = [];

function forbidNetwork() {
  require("node:net").Socket.prototype.connect = require("node:dns").lookup = (target) => {
    connectionAttempts.push(JSON.stringify(target));
    throw new Error("Extractors have no network.");
  };
}

// A run's worker waits in the event loop, where an idle Node gives memory back. A timing's does
// not, or work that belongs to a call would be done there, off the clock.
async function readInto(buffer, at) {
  const wanted = [0, buffer, at, buffer.length - at, null];
  const got = isRun && !at
    ? await new Promise((done) => fs.read(...wanted, (_, count) => done(count)))
    : fs.readSync(...wanted);
  return got || process.exit();
}

const head = Buffer.alloc(1 << 16);

// Nothing is sent until the last message is answered, so no read can run into the next one.
async function nextMessage() {
  let start = Buffer.alloc(0);
  while (!start.includes("\n")) {
    start = Buffer.concat([start, head.subarray(0, await readInto(head, 0))]);
  }
  const end = start.indexOf("\n"), request = JSON.parse(start.toString("utf8", 0, end));
  const body = Buffer.alloc(request.size);
  for (let have = start.copy(body, 0, end + 1); have < body.length; ) {
    have += await readInto(body, have);
  }
  return [request, body.toString("utf8")];
}

function loadCall(source) {
  const module = { exports: {} };
  new Function("require", "module", source)(load, module);
  if (mode !== "documented" || !packages.includes("jsdom")) return module.exports;
  const { JSDOM } = load("jsdom");
  return { ...module.exports, buildDocument: (html) => new JSDOM(html).window.document };
}

function extracted(call, html, { options, repeats }) {
  const reply = {}, started = now();
  connectionAttempts.length = 0;
  try {
    const document = call.buildDocument(html);
    reply.dom_seconds = now() - started;
    if (isRun) reply.precheck = call.isProbablyReaderable(document, options); // Before it is consumed.
    const text = call.readText(document, options);
    reply.seconds = now() - started;
    reply.empty = !text.trim();
    if (isRun) {
      Object.assign(reply, { text, stable: true });
      for (let n = 1; n < repeats; n++) reply.stable &&= call.extract(html, options) === text;
    }
    if (connectionAttempts.length) throw new Error(`It tried to reach ${connectionAttempts[0]}`);
  } catch (error) {
    reply.seconds ??= now() - started;
    reply.error = described(error);
  }
  return reply;
}

async function timed(call, html, request) {
  const cpuStarted = process.cpuUsage(), reply = extracted(call, html, request);
  // jsdom leaves work to the event loop, and frees no window until that has turned.
  await new Promise(setImmediate);
  const { user, system } = process.cpuUsage(cpuStarted);
  return { ...reply, cpu_seconds: (user + system) / 1e6 };
}

async function main() {
  const started = now();
  let call;
  try {
    forbidNetwork(); // Inside the timing, as jsdom would have had to load these two itself.
    packages.forEach((name) => load(name));
    say({ seconds: now() - started });
    call = loadCall((await nextMessage())[1]);
  } catch (error) {
    return say({ error: described(error) });
  }
  say({});
  for (;;) {
    const [request, html] = await nextMessage();
    say(isRun ? extracted(call, html, request) : await timed(call, html, request));
  }
}

main();
