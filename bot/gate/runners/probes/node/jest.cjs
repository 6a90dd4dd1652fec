// A jest reporter.
const { begin, end, record, restoreArguments } = require("./probe.cjs");

module.exports = class {
  onRunStart() {
    restoreArguments();
    begin();
  }

  onTestResult(_, { testFilePath, testExecError, failureMessage, testResults }) {
    if (testExecError) record(testFilePath, [], "broken", testExecError.message || failureMessage);
    for (const { ancestorTitles, title, status, failureMessages, failing } of testResults) {
      const ran = status === "failed" || (status === "passed" && !failing);
      record(testFilePath, [...ancestorTitles, title], ran ? status : "skipped", failureMessages[0]);
    }
  }

  onRunComplete() {
    end();
  }
};
