// Runs Readability for as long as Sixway sends it pages. The protocol is python_worker.py's.
"use strict";
const { createRequire } = require("node:module");
const path = require("node:path");
const { Worker } = require("node:worker_threads");

const connectionAttempts = [];

function forbidNetwork() {
  const refuse = (target) => {
    connectionAttempts.push(JSON.stringify(target));
    throw new Error("Extractors have no network.");
  };
  require("node:net").Socket.prototype.connect = refuse;
  require("node:dns").lookup = refuse;
}

// Extraction is synchronous, so only another thread can notice that Sixway is gone.
function endWithParent() {
  const watch = `setInterval(() => {
    try { if (process.ppid === ${process.ppid}) return process.kill(process.ppid, 0); } catch {}
    process.kill(process.pid, "SIGKILL");
  }, 250);`;
  new Worker(watch, { eval: true }).unref();
}

// Packages resolve from the working directory, which is where they were installed.
function load(source) {
  const module = { exports: {} };
  new Function("require", "module", source)(createRequire(path.resolve("call.js")), module);
  return module.exports;
}

function answer(call, html, { options, repeats }) {
  connectionAttempts.length = 0;
  const started = performance.now();
  const document = call.buildDocument(html);
  const precheck = call.isProbablyReaderable(document, options); // Before the document is consumed.
  const text = call.readText(document, options);
  const seconds = (performance.now() - started) / 1000;
  let stable = true;
  for (let repeat = 1; repeat < repeats; repeat++) stable &&= call.extract(html, options) === text;
  if (connectionAttempts.length) throw new Error(`It tried to reach ${connectionAttempts[0]}`);
  return { text, seconds, stable, precheck };
}

async function* messages() {
  let chunks = [], length = 0, request = null;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    length += chunk.length;
    if (!request) {
      const buffer = Buffer.concat(chunks), end = buffer.indexOf("\n");
      if (end < 0) continue;
      request = JSON.parse(buffer.toString("utf8", 0, end));
      chunks = [buffer.subarray(end + 1)];
      length = chunks[0].length;
    }
    if (length < request.size) continue;
    yield [request, Buffer.concat(chunks).toString("utf8")];
    chunks = [], length = 0, request = null;
  }
}

async function main() {
  endWithParent();
  forbidNetwork();
  console.log = console.error;
  let call = null;
  // Waiting for input yields to the event loop, without which jsdom's windows are never freed.
  for await (const [request, body] of messages()) {
    let reply = {};
    try {
      if (call) reply = answer(call, body, request);
      else call = load(body);
    } catch (error) {
      reply = { error: `${error.name}: ${error.message}` };
    }
    process.stdout.write(JSON.stringify(reply) + "\n");
  }
}

main();
