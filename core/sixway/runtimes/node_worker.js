// Runs one Node extractor for as long as Sixway sends it pages. The protocol is python_worker.py's.
// Its arguments are the mode, then the packages to import, which resolve from the working directory.
//
// The call exports `extract(html, options)`, which may be async. It may also export:
// - `buildDocument(html, options)` and `readDocument(document, options)`, the two halves of
//   `extract`, which are then timed apart;
// - with those, `precheck(document, options)`, whose answer a run stores;
// - `buildAsDocumented`, which the mode "documented" times in place of `buildDocument`.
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
const filename = require("node:path").resolve("call.js");
const load = require("node:module").createRequire(filename);
const now = () => Number(process.hrtime.bigint()) / 1e9;
const described = (error) => `${error?.name ?? "Error"}: ${error?.message ?? error}`.slice(0, 2000);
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

// So that its `require` and its `import()` both look in the working directory.
function evaluated(source) {
  const vm = require("node:vm"), module = { exports: {} };
  const importModuleDynamically = vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
  const settings = { filename, importModuleDynamically };
  vm.compileFunction(source, ["require", "module"], settings)(load, module);
  return module.exports;
}

function imported(name) {
  try {
    return load(name);
  } catch (error) {
    if (!/^ERR_(PACKAGE_PATH_NOT_EXPORTED|REQUIRE_)/.test(error.code)) throw error;
    return evaluated("module.exports = (name) => import(name);")(name);
  }
}

function understood(output) {
  const given = typeof output === "object" && output !== null ? output : { text: output };
  const markdown = given.markdown != null, text = (markdown ? given.markdown : given.text) ?? "";
  if (typeof text !== "string") throw new TypeError(`It returned ${typeof text}, not text.`);
  const names = ["title", "author", "date"].filter((name) => name in given);
  return { text, markdown, fields: Object.fromEntries(names.map((n) => [n, given[n] ?? null])) };
}

function sizeOf({ text, fields }) {
  const given = Object.keys(fields).length ? JSON.stringify(fields) : "";
  return Buffer.byteLength(text) + Buffer.byteLength(given);
}

async function extracted(call, html, { options, repeats, output_limit: limit }) {
  const reply = {}, started = now();
  connectionAttempts.length = 0;
  try {
    let output;
    if (call.buildDocument) {
      const build = (mode === "documented" && call.buildAsDocumented) || call.buildDocument;
      const document = await build(html, options);
      reply.dom_seconds = now() - started;
      // Before the document is consumed.
      if (isRun && call.precheck) reply.precheck = await call.precheck(document, options);
      output = await call.readDocument(document, options);
    } else {
      output = await call.extract(html, options);
    }
    reply.seconds = now() - started;
    const result = understood(output);
    if (sizeOf(result) > limit) return { too_much_output: true };
    reply.empty = !result.text.trim();
    if (isRun) {
      Object.assign(reply, result, { stable: true });
      for (let n = 1; n < repeats; n++) {
        reply.stable &&= understood(await call.extract(html, options)).text === result.text;
      }
    }
    if (connectionAttempts.length) throw new Error(`It tried to reach ${connectionAttempts[0]}`);
  } catch (error) {
    reply.seconds ??= now() - started;
    reply.error = described(error);
  }
  return reply;
}

async function timed(call, html, request) {
  const cpuStarted = process.cpuUsage(), reply = await extracted(call, html, request);
  // jsdom leaves work to the event loop, and frees no window until that has turned.
  await new Promise(setImmediate);
  const { user, system } = process.cpuUsage(cpuStarted);
  return { ...reply, cpu_seconds: (user + system) / 1e6 };
}

async function main() {
  const started = now();
  let call, id;
  try {
    forbidNetwork(); // Inside the timing, as jsdom would have had to load these two itself.
    for (const name of packages) await imported(name);
    say({ seconds: now() - started });
    const [request, source] = await nextMessage();
    id = request.id;
    call = evaluated(source);
  } catch (error) {
    return say({ id, error: described(error) });
  }
  say({ id });
  for (;;) {
    const [request, html] = await nextMessage();
    say({ ...(await (isRun ? extracted : timed)(call, html, request)), id: request.id });
  }
}

main();
