// Preloaded in the tests. Their pis end before optimised code would pay for its compilation.
require("node:v8").setFlagsFromString("--max-opt=1");
