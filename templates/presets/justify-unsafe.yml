name: justify-unsafe
set_point:
  goal: Every unsafe block has a SAFETY comment that says why it is sound.
  at_most: 0
sensor:
  kind: ast-grep
  with:
    language: rust
    rule:
      kind: unsafe_block
      not:
        any:
          - &justified
            follows: {regex: '(?i)^/[/*]\s*SAFETY', stopBy: {not: {regex: '^(/[/*]|#\[)'}}}
          - inside: {stopBy: end, <<: *justified}
          - has: {stopBy: end, regex: '(?i)^/[/*]\s*SAFETY'}
controller: {batch: 3}
verify:
  forbid: ['(?i)SAFETY:?\s*(todo|ok|(this|it) is (safe|fine)|safe|trust me)?\W*$']
disturbances: ["The author knows why the block is sound, and so does not write it down."]

preset:
  title: Unexplained unsafe blocks
  languages: [rust]
  value: 3
  rules: [undocumented_unsafe_blocks]
  golden: '// SAFETY:'
  skill:
    why: The compiler cannot check an unsafe block, so the next person to edit it needs the argument.
    how: |
      - Read the `# Safety` section of each unsafe function that the block calls.
      - Above the block, write a `// SAFETY:` comment that says how each condition is met here.
      - If a safe function does the same at the same cost, use it.
      - If you cannot show that it is sound, skip the target and say so plainly: you may have found a bug.
    language: rust
    before: |
      pub fn first(bytes: &[u8]) -> u8 {
          assert!(!bytes.is_empty());
          unsafe { *bytes.get_unchecked(0) }
      }
    after: |
      pub fn first(bytes: &[u8]) -> u8 {
          assert!(!bytes.is_empty());
          // SAFETY: the assertion above shows that index 0 is in bounds.
          unsafe { *bytes.get_unchecked(0) }
      }
    fake: |
      pub fn first(bytes: &[u8]) -> u8 {
          assert!(!bytes.is_empty());
          // SAFETY: this is safe.
          unsafe { *bytes.get_unchecked(0) }
      }
    why_fake: It claims what it should show.
