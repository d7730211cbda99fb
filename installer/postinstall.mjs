// npm runs this during `pi install` and `pi update`.
import { build } from "./environment.mjs";

try {
  await build(console.log);
  console.log("cc-steer, bang and clutch are ready. Start pi, or restart the one that runs.");
} catch (error) {
  console.error(`\n${Object(error).message}\n`);
  process.exitCode = 1;
}
