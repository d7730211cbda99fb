// The private Python environment that `pi install` builds in its clone of this repository.
// Our packages are installed in editable mode, so the code that runs is always the clone's.
import { spawn } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const root = dirname(import.meta.dirname);
const folder = join(root, ".environment");
/** Tells `doctor` what is installed. An update deletes it, and only a finished build writes it. */
const record = join(root, ".registrations.json");

/** @param {string} name */
const program = (name) =>
  process.platform === "win32" ? join(folder, "Scripts", `${name}.exe`) : join(folder, "bin", name);
export const python = program("python");
export const commandLine = program("pi-extkit");

/** @param {string} path */
export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** @param {string} name */
const importName = (name) => name.replaceAll("-", "_");

export const isReady = () => existsSync(record) && existsSync(python);

/** What the bridge needs to run one extension. @param {string} name */
export const registrationOf = (name) => ({
  python,
  bridge: join(root, "packages/core/src/pi_extkit/pi/bridge"),
  declaration: join(root, "packages", name, "src", importName(name), "declaration.json"),
  folder: join(root, "extensions", `${name}.js`),
  advice: "Run /extkit setup in pi. If that does not help, run /extkit doctor.",
});

/**
 * Run a program to its end.
 * @param {string[]} words @returns {Promise<{ok: boolean, output: string}>}
 */
export function run([file, ...rest], cwd = root) {
  return new Promise((resolve) => {
    const child = spawn(file, rest, { cwd, stdio: ["ignore", "pipe", "pipe"], windowsHide: true });
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding("utf8").on("data", (text) => (output += text));
    child.on("error", (error) => resolve({ ok: false, output: error.message }));
    child.on("close", (code) => resolve({ ok: code === 0, output: output.trimEnd() }));
  });
}

/** @param {string} file */
const works = async (file) => (await run([file, "--version"])).ok;

/** The commands that make an environment and that install into it. */
async function findInstaller() {
  if (await works("uv"))
    return {
      name: "uv",
      create: ["uv", "venv", "--no-project", "--allow-existing", "--python=3.15", folder],
      install: ["uv", "pip", "install", "--reinstall", "--python", python],
    };
  if (await works("python3.15"))
    return {
      name: "python3.15",
      create: ["python3.15", "-I", "-m", "venv", folder],
      install: [python, "-I", "-m", "pip", "install", "--force-reinstall"],
    };
  throw new Error(
    "cc-steer, bang and clutch need uv or Python 3.15, and neither is on PATH.\n" +
      "Install uv (https://docs.astral.sh/uv/), which fetches Python by itself,\n" +
      "or put python3.15 on PATH. Then try again.",
  );
}

/**
 * Make the environment, or repair it and bring it up to date. Libraries that the user added stay.
 * @param {(step: string) => void} progress
 */
export async function build(progress) {
  const { name, create, install } = await findInstaller();
  /** @type {string[]} */
  const names = readJson(join(root, "package.json")).pi.extensions.map(
    (/** @type {string} */ file) => basename(file, ".js"),
  );
  // By path and in one command, so that no index is asked for a name of ours.
  const packages = ["core", ...names].flatMap((one) => ["--editable", `./packages/${one}`]);
  const modules = ["pi_extkit.cli", "pi_extkit.pi.worker", ...names.map(importName)];
  const steps = Object.entries({
    // `pi update` runs `git clean -fdx`, which spares a folder that is a repository of its own.
    [`Making a Python environment with ${name}`]: [create, ["git", "init", folder]],
    "Installing the extensions and their libraries": [[...install, ...packages]],
    "Checking that they load": [[python, "-I", "-c", `import ${modules.join(", ")}`]],
  });

  const isNew = !(await works(python));
  const discard = () => rmSync(folder, { recursive: true, force: true });
  if (isNew) discard();
  rmSync(record, { force: true });
  for (const [index, [step, commands]] of steps.entries()) {
    progress(`[${index + 1}/${steps.length}] ${step}…`);
    for (const command of commands) {
      const { ok, output } = await run(command);
      if (ok) continue;
      if (isNew) discard();
      const cause = output.split("\n").slice(-12).join("\n");
      throw new Error(`${step} failed:\n${cause}\nCorrect that, then try again.`);
    }
  }
  writeFileSync(record, JSON.stringify(names.map(registrationOf)));
}
