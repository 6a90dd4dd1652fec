// What the JavaScript probes share.
const { appendFileSync } = require("node:fs");
const path = require("node:path");
const { stripVTControlCharacters } = require("node:util");
const { root, files } = require("../request.json");

const REPORT = path.join(__dirname, "..", "javascript.jsonl");
const selected = files.map((file) => path.join(root, file));
const plainArguments = [...process.argv];

const write = (record) => appendFileSync(REPORT, `${JSON.stringify(record)}\n`);
const clean = (text) => Buffer.from(stripVTControlCharacters(String(text)).slice(0, 3000)).toString();

// `titles` is empty for a file that could not be loaded. `error` is an Error or its text.
function record(absolute, titles, status, error = "") {
  const file = absolute ? path.relative(root, absolute) : "";
  const stack = String(error.stack ?? error);
  const line = file && stack.split(`${file}:`)[1]?.match(/^\d+/);
  write({
    status,
    file,
    id: clean([file, ...titles].join(" > ")),
    name: clean(titles.at(-1) ?? ""),
    failure: clean(error.message ? `${error.name ?? "Error"}: ${error.message}` : error),
    place: line ? `${file}:${line}` : "",
  });
}

module.exports = {
  selected,
  record,
  begin: () => write({ status: "begin" }),
  end: () => write({ status: "end" }),
  // Once a runner has read its arguments, since a test may read them too.
  restoreArguments: () => process.argv.splice(0, Infinity, ...plainArguments),
};
