name: no-explicit-any
set_point:
  goal: TypeScript code says what its types are; it never says any.
  at_most: 0
sensor:
  kind: ast-grep
  with:
    language: [typescript, tsx]
    rule: {kind: predefined_type, regex: ^any$}
controller: {batch: 5}
verify:
  forbid: ['\bas (unknown|never) as\b', '\bas never\b', ':\s*Function\b', 'typeof JSON\.parse']
disturbances: ["`any` is the quickest way past a red build."]

preset:
  title: Explicit any
  languages: [typescript]
  leave_out: ["*.d.ts"]
  value: 4
  rules: [no-explicit-any, noExplicitAny]
  estimate: 'any\b(?<=[:,s] any)(?! \w)|<any\b'
  golden: ': unknown\b'
  skill:
    why: One `any` switches the compiler off for every value that is derived from it.
    how: |
      - Find the real type from the callers and the uses. Look for one that the project or a library exports.
      - For data from outside, use `unknown` and narrow it with a check that runs.
      - Use a type parameter where a value only passes through.
      - Keep exported types compatible, and run the compiler. Skip a target that would need a cast.
    language: typescript
    before: |
      export function messageOf(error: any): string {
        return error.message;
      }
    after: |
      export function messageOf(error: unknown): string {
        return error instanceof Error ? error.message : String(error);
      }
    fake: |
      export function messageOf(error: object): string {
        return (error as unknown as Error).message;
      }
    why_fake: A double cast checks as little as `any` did, and is harder to find.
