// Node loads this into every process. If that process is a test runner, it gets a reporter.
const { realpathSync, existsSync } = require("node:fs");
const path = require("node:path");

// Set while a runner reports, so that its workers and the runners which its tests start stay silent.
const CLAIMED = "GREENPATCH_PROBE_CLAIMED";
const MOCHA = /\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.c?js)$/;
const beside = (name) => path.join(__dirname, name);
const script = existsSync(process.argv[1] ?? "") ? realpathSync(process.argv[1]) : "";

// The selected tests may belong to a later step of the same command.
const tolerant = (selected) =>
  selected.length && !process.argv.includes("--passWithNoTests") ? ["--passWithNoTests"] : [];

function jest({ selected }) {
  process.argv.splice(2, 0, ...selected.map((file) => file.replace(/[^\w/]/g, "\\$&")));
  process.argv.push("--reporters=default", `--reporters=${beside("jest.cjs")}`, ...tolerant(selected));
}

function vitest({ selected }) {
  process.argv.splice(process.argv[2] === "run" ? 3 : 2, 0, ...selected);
  process.argv.push("--reporter=default", `--reporter=${beside("vitest.mjs")}`, ...tolerant(selected));
}

// Node has read its own options by now, so it starts again with more.
function nodeTest() {
  const given = [...process.execArgv, process.env.NODE_OPTIONS].join(" ");
  const options = [`--test-reporter=${beside("node-test.cjs")}`, "--test-reporter-destination=stderr"];
  if (!/--test-reporter[= ]/.test(given)) options.push("--test-reporter=spec");
  if (!given.includes("--test-reporter-destination")) options.push("--test-reporter-destination=stdout");
  const { status } = require("node:child_process").spawnSync(
    process.execPath,
    [...options, ...process.execArgv, ...process.argv.slice(1)],
    { stdio: "inherit", env: { ...process.env, [CLAIMED]: "node" } },
  );
  process.exit(status ?? 1);
}

function runner() {
  if (process.execArgv.includes("--test")) return nodeTest;
  if (/\/jest(-cli)?\/bin\/jest\.js$/.test(script)) return jest;
  if (/\/vitest\/vitest\.mjs$/.test(script)) return vitest;
}

if (process.env[CLAIMED] === "node" && process.env.NODE_TEST_CONTEXT) {
  // `node --test` starts one process a file, and has no option that narrows the files it was given.
  const { selected } = require("./probe.cjs");
  process.env[CLAIMED] = "1";
  if (selected.length && !selected.includes(script)) process.exit(0);
} else if (!process.env[CLAIMED] && MOCHA.test(script)) {
  // Its launcher may start a second process, so the one that runs the tests makes the claim.
  require("./mocha.cjs")(require(script.replace(MOCHA, "/mocha")).Runner, CLAIMED);
} else if (!process.env[CLAIMED] && runner()) {
  const probe = require("./probe.cjs");
  process.env[CLAIMED] = "1";
  runner()(probe);
}
