name: no-empty-catch
set_point:
  goal: No catch block drops an error without a word.
  at_most: 0
sensor:
  kind: ast-grep
  with:
    language: [javascript, typescript, tsx]
    rule: {kind: statement_block, regex: '^\{\s*\}$', inside: {kind: catch_clause}}
controller: {batch: 4}
verify:
  forbid: ['\bvoid (0|e|err|error)\b', '(?i)(//|/\*)\s*(ignored?|no-?op|empty|do nothing)\W*$', '\.catch\(\(\) => \{\s*\}\)']
disturbances: ["An empty catch quiets a noisy call during development, and stays."]

preset:
  title: Empty catch blocks
  languages: [javascript, typescript]
  value: 4
  rules: [no-empty, noEmptyBlockStatements]
  estimate: '\bcatch\s*(\(\w*\))?\s*\{\s*\}'
  golden: 'catch \(\w+\) \{'
  skill:
    why: An empty catch makes a failure look like success, and leaves nothing to debug with.
    how: |
      - Work out which failure the author expected. Handle that one and throw the others on.
      - If the work is optional, report the error through the project's logger.
      - If every failure really is harmless, write a comment that says why.
    language: javascript
    before: |
      export function forget(fs, path) {
        try {
          fs.unlinkSync(path);
        } catch (error) {}
      }
    after: |
      export function forget(fs, path) {
        try {
          fs.unlinkSync(path);
        } catch (error) {
          if (error.code !== "ENOENT") throw error;
        }
      }
    fake: |
      export function forget(fs, path) {
        try {
          fs.unlinkSync(path);
        } catch (error) {
          void error;
        }
      }
    why_fake: The block is no longer empty, and still does nothing.
