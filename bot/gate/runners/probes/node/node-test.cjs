// A reporter for `node --test`.
const { resolve } = require("node:path");
const { begin, end, record } = require("./probe.cjs");

module.exports = async function* (events) {
  begin();
  const titles = [];
  const errors = new Map();
  for await (const { type, data } of events) {
    const file = data?.file?.replace(/^file:\/\//, "");
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:stderr" && /^\w*Error\b/.test(data.message)) errors.set(resolve(file), data.message);
    if (type !== "test:pass" && type !== "test:fail") continue;

    const { error, type: kind } = data.details;
    const own = error && error.failureType !== "subtestsFailed";
    const path = titles.slice(0, data.nesting + 1);
    if (resolve(data.name) === file) {
      // A file stands in as a test when it has none, or when its process fails.
      if (own) record(file, [], "broken", errors.get(file) ?? error.message);
    } else if (data.skip !== undefined || data.todo !== undefined) {
      record(file, path, "skipped");
    } else if (own) {
      record(file, path, kind === "suite" ? "broken" : "failed", error.cause ?? error);
    } else if (!error && kind !== "suite") {
      record(file, path, "passed");
    }
  }
  end();
};
