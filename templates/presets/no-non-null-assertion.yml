name: no-non-null-assertion
set_point:
  goal: TypeScript code checks for null; it never asserts it away.
  at_most: 0
sensor:
  kind: ast-grep
  with:
    language: [typescript, tsx]
    rule: {kind: non_null_expression}
controller: {batch: 5}
verify:
  forbid: ['\bas (any|never|unknown|NonNullable|string|number)\b']
disturbances: [Editors offer `!` as a quick fix.]

preset:
  title: Non-null assertions
  languages: [typescript]
  value: 3
  rules: [no-non-null-assertion, noNonNullAssertion]
  estimate: '!(?<=[\w)\]]!)([.;,)\[]| [-+*/])'
  skill:
    why: A wrong `!` fails later and elsewhere, as "cannot read properties of undefined".
    how: |
      - First try to arrange the code so that the compiler can see that the value is there.
      - If it can be absent, handle that. If its absence is a bug, throw an error that names it.
      - Do not reach for `?.` or a made-up default: that turns a crash into a wrong answer.
      - Skip an index in a hot loop whose bounds are plain.
    language: typescript
    before: |
      export function total(prices: Map<string, number>, item: string, count: number): number {
        return prices.get(item)! * count;
      }
    after: |
      export function total(prices: Map<string, number>, item: string, count: number): number {
        const price = prices.get(item);
        if (price === undefined) throw new Error(`${item} has no price`);
        return price * count;
      }
    fake: |
      export function total(prices: Map<string, number>, item: string, count: number): number {
        return (prices.get(item) as number) * count;
      }
    why_fake: A cast is the same promise with the same lack of proof.
