// A vitest reporter.
import { createRequire } from "node:module";

const { begin, end, record, restoreArguments } = createRequire(import.meta.url)("./probe.cjs");

function walk(file, task, titles) {
  const { state, errors = [] } = task.result ?? {};
  if (!task.tasks) {
    const passed = state === "pass" && !task.fails;
    record(file, titles, state === "fail" ? "failed" : passed ? "passed" : "skipped", errors[0]);
    return;
  }
  if (errors.length) record(file, titles, "broken", errors[0]);
  for (const child of task.tasks) walk(file, child, [...titles, child.name]);
}

export default class {
  onInit() {
    restoreArguments();
  }

  // From vitest 3.
  onTestRunEnd(modules) {
    this.onFinished(modules.map(({ task }) => task));
  }

  // Until vitest 3, which calls both.
  onFinished(files = []) {
    if (this.finished) return;
    this.finished = true;
    begin();
    for (const file of files) walk(file.filepath, file, []);
    end();
  }
}
