// Runs FOLDER/start.sh under @anthropic-ai/sandbox-runtime: node launch.mjs LIBRARY FOLDER
// Its own command, `srt`, does not say which hosts it refused, and exits with 0 after SIGTERM.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { pathToFileURL } from "node:url";

const [library, folder] = process.argv.slice(2);
const refused = new Set();

async function refuse({ host, port }) {
  const line = `${host}:${port}\n`;
  if (refused.size < 100 && !refused.has(line)) {
    refused.add(line);
    appendFileSync(`${folder}/refused`, line);
  }
  return { allow: false, reason: `${host} is not in actuator.sandbox.allow` };
}

try {
  const { SandboxManager, SandboxRuntimeConfigSchema } = await import(pathToFileURL(library));
  const settings = SandboxRuntimeConfigSchema.parse(JSON.parse(readFileSync(`${folder}/settings.json`, "utf8")));
  await SandboxManager.initialize(settings, refuse);
  const line = await SandboxManager.wrapWithSandbox(`exec /bin/sh ${folder}/start.sh`);
  // The line sets the stand-ins. Should it ever fail to, the program has no key rather than the real one.
  const env = { ...process.env };
  for (const { name } of settings.credentials?.envVars ?? []) delete env[name];
  spawn(line, { shell: true, stdio: "inherit", env }).on("exit", (code, signal) => {
    SandboxManager.cleanupAfterCommand();
    process.exit(code ?? 128 + constants.signals[signal]);
  });
} catch (error) {
  console.error(error.issues?.map(({ path, message }) => `${path.join(".")}: ${message}`).join("\n") ?? error.message);
  process.exit(1);
}
