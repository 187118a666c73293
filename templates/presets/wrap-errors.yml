name: wrap-errors
set_point:
  goal: Go errors are wrapped with %w, so that callers can inspect them.
  at_most: 0
sensor:
  kind: ast-grep
  with:
    language: go
    rule:
      kind: argument_list
      inside: {kind: call_expression, regex: '^fmt\.Errorf\('}
      has: {regex: '^err(\.Error\(\))?$'}
      not: {regex: '%w'}
controller: {batch: 8}
verify:
  forbid: ['errors\.New\(.*(\.Error\(\)|Sprint)']
disturbances: ["`%v` works as well as `%w` until someone calls `errors.Is`."]

preset:
  title: Unwrapped errors
  languages: [go]
  value: 4
  rules: [errorlint]
  estimate: 'fmt\.Errorf\((?!.*%w).*\berr\b'
  golden: 'fmt\.Errorf\(.*%w'
  skill:
    why: "`%v` keeps an error's text and loses the error, so `errors.Is` and `errors.As` stop working."
    how: |
      - Change the verb that formats the error to `%w`, and drop any `.Error()`. Keep the text the same.
      - Search the callers for `errors.Is` and `errors.As`: a check that never matched may match now.
      - Skip the target where a package hides the cause on purpose, to keep it out of its API.
    language: go
    before: |
      package store

      import "fmt"

      func loadFailed(name string, err error) error {
      	return fmt.Errorf("load %s: %v", name, err)
      }
    after: |
      package store

      import "fmt"

      func loadFailed(name string, err error) error {
      	return fmt.Errorf("load %s: %w", name, err)
      }
    fake: |
      package store

      import "errors"

      func loadFailed(name string, err error) error {
      	return errors.New("load " + name + ": " + err.Error())
      }
    why_fake: The cause is still flattened into text.
