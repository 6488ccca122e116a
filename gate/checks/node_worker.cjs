// Runs the user's check functions, one JSON line in and one out.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const readline = require("node:readline");
const { pathToFileURL } = require("node:url");

const reply = process.stdout.write.bind(process.stdout);
// Whatever the user's code prints must not touch the pipe.
process.stdout.write = process.stderr.write.bind(process.stderr);

const loaded = new Map();

async function load(file, code) {
  if (fs.existsSync(file) && fs.readFileSync(file, "utf8") === code) {
    return import(pathToFileURL(file));
  }
  // The check's own text decides, where the checkout holds another version of the file.
  if (/^export /m.test(code)) {
    return import(`data:text/javascript,${encodeURIComponent(code)}`);
  }
  const unit = new Module(file);
  unit.filename = file;
  unit.paths = Module._nodeModulePaths(path.dirname(file));
  unit._compile(code, file);
  return { default: unit.exports };
}

async function call(job) {
  const key = `${job.file}\n${job.code}`;
  if (!loaded.has(key)) loaded.set(key, load(job.file, job.code));
  const exported = await loaded.get(key);
  const check = exported[job.function] ?? exported.default?.[job.function];
  if (typeof check !== "function") throw new Error(`it exports no function "${job.function}"`);
  try {
    return await check(job.text, job.case);
  } catch (error) {
    if (error?.name === "AssertionError") return [false, error.message];
    throw error;
  }
}

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    try {
      reply(`${JSON.stringify({ result: (await call(JSON.parse(line))) ?? null })}\n`);
    } catch (error) {
      reply(`${JSON.stringify({ error: String(error).slice(0, 300) })}\n`);
    }
  }
})();
