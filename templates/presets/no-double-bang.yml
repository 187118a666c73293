name: no-double-bang
set_point:
  goal: Kotlin code handles null; it never asserts it away with !!.
  at_most: 0
sensor:
  kind: regex
  with: {pattern: '^[^"/*]*[\w)\]]!!'}
controller: {batch: 5}
verify:
  forbid: ['(require|check)NotNull\([^{]*$', 'throw (Kotlin)?NullPointerException', '\bas (String|Int|Long)\b(?!\?)']
disturbances: [Converting Java to Kotlin leaves `!!` behind.]

preset:
  title: Kotlin's !! operator
  languages: [kotlin]
  value: 3
  golden: '(require|check)NotNull\('
  skill:
    why: "`!!` throws a NullPointerException with no message, in a language built to prevent them."
    how: |
      - First try to make the type non-null where the value is made, or read it into a local and check it.
      - If null can occur, handle it with `?:` or `?.let`.
      - If null is a bug, use `checkNotNull` or `requireNotNull` with a message that names what is missing.
    language: kotlin
    before: |
      fun price(prices: Map<String, Int>, item: String): Int {
          return prices[item]!!
      }
    after: |
      fun price(prices: Map<String, Int>, item: String): Int {
          return requireNotNull(prices[item]) { "$item has no price" }
      }
    fake: |
      fun price(prices: Map<String, Int>, item: String): Int {
          return prices[item] as Int
      }
    why_fake: The cast throws the same exception.
