// Prints, as JSON, what GitHub's parser finds wrong with workflows: node parse_workflows.mjs PACKAGE FILE...
import { readFileSync } from "node:fs";
import { register } from "node:module";
import { pathToFileURL } from "node:url";

// The package is written for a bundler, and imports JSON without saying so.
const hook = `export const load = (url, context, next) =>
  next(url, url.endsWith(".json") ? { ...context, importAttributes: { type: "json" } } : context)`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);

const [folder, ...files] = process.argv.slice(2);
const parser = await import(pathToFileURL(`${folder}/dist/index.js`));
const errors = [];
for (const name of files) {
  const file = { name, content: readFileSync(name, "utf8") };
  const { context, value } = parser.parseWorkflow(file, new parser.NoOperationTraceWriter());
  if (value) await parser.convertWorkflowTemplate(context, value); // only this checks needs, cron and if
  errors.push(...context.errors.getErrors().map((error) => error.message));
}
console.log(JSON.stringify(errors));
