name: no-unwrap
set_point:
  goal: Rust code outside tests handles errors; it never unwraps them.
  at_most: 0
sensor:
  kind: ast-grep
  with:
    language: rust
    rule:
      kind: field_identifier
      regex: ^unwrap$
      not:
        inside:
          stopBy: end
          any: [{kind: mod_item}, {kind: function_item}]
          follows: {kind: attribute_item, regex: '\btest\b', stopBy: {not: {kind: attribute_item}}}
controller: {batch: 5}
verify:
  forbid: ['\.expect\("[^" ]*"\)', 'unwrap_unchecked', '\b(panic|unreachable|todo)!\(\)', '(Option|Result)::unwrap\b']
disturbances: [Prototypes are merged with their unwraps.]

preset:
  title: unwrap() outside tests
  languages: [rust]
  leave_out: [build.rs, benches/]
  value: 4
  rules: [unwrap_used]
  golden: '\)\?;'
  skill:
    why: Each `unwrap()` is a panic with no explanation, waiting for the input that nobody tried.
    how: |
      - If it can fail, return the error with `?`, in the error type that the crate already uses.
      - If it cannot, let the types show that, with `if let`, `let else` or `match`.
      - Failing that, use `expect` with a sentence that states why the value is always there.
      - Do not invent a default. Skip a target whose fix would change a public signature.
    language: rust
    before: |
      pub fn port(text: &str) -> Result<u16, std::num::ParseIntError> {
          let port = text.trim().parse().unwrap();
          Ok(port)
      }
    after: |
      pub fn port(text: &str) -> Result<u16, std::num::ParseIntError> {
          let port = text.trim().parse()?;
          Ok(port)
      }
    fake: |
      pub fn port(text: &str) -> Result<u16, std::num::ParseIntError> {
          let port = text.trim().parse().expect("failed");
          Ok(port)
      }
    why_fake: It is the same panic on the same input.
