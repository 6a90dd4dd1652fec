// Listens to mocha's runner, beside whichever reporter the project chose.
const { begin, end, record } = require("./probe.cjs");

module.exports = (Runner, claimed) => {
  const { run } = Runner.prototype;
  Runner.prototype.run = function (...options) {
    if (!process.env[claimed]) {
      process.env[claimed] = "1";
      begin();
      const listen = (status) => (test, error) =>
        record(test.file, test.titlePath(), test.type === "hook" ? "broken" : status, error);
      this.on("pass", listen("passed")).on("fail", listen("failed")).on("pending", listen("skipped"));
      this.once("end", end);
      this.suite.bail(false).eachTest((test) => test.parent.bail(false));
    }
    return run.apply(this, options);
  };
};
