// Tests the package as its user gets it: packs it, installs the tarball into a project of its own, and there compiles
// and runs the tests and the examples. Arguments go to Node, such as --test-name-pattern=watch.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
// It is inside the package so that it finds the development dependencies, such as NATS.
const project = join(root, "build", "installed");
const env = { WEFT_TEST_BINARY: join(root, "..", "..", "bin", "weft"), ...process.env };

function run(command, args, cwd = project) {
  try {
    execFileSync(command, args, { cwd, env, stdio: "inherit" });
  } catch (error) {
    process.stderr.write(`${error.message}\n`);
    process.exit(1);
  }
}

function write(name, json) {
  writeFileSync(join(project, name), JSON.stringify(json));
}

rmSync(project, { recursive: true, force: true });
mkdirSync(project, { recursive: true });
run("npm", ["pack", "--loglevel=error", "--pack-destination", project], root);
const [tarball] = readdirSync(project);

write("package.json", { private: true, type: "module" });
run("npm", ["install", "--offline", "--no-audit", "--no-fund", `./${tarball}`]);

for (const folder of ["test", "examples"]) {
  cpSync(join(root, folder), join(project, folder), { recursive: true });
}
write("tsconfig.json", { extends: join(root, "tsconfig.base.json"), include: ["test", "examples"] });
run(process.execPath, [join(root, "node_modules", "typescript", "bin", "tsc")]);
run(process.execPath, ["--test-reporter=spec", ...process.argv.slice(2), join("test", "index.js")]);
