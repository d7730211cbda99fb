// Preloaded in the tests. Their pis end before optimised code would pay for its compilation.
for (const flag of ["--max-opt=1", "--no-wasm-tier-up", "--no-wasm-dynamic-tiering"])
  require("node:v8").setFlagsFromString(flag);
