name: no-ioutil
set_point:
  goal: Go code uses io and os; the deprecated io/ioutil is gone.
  at_most: 0
sensor:
  kind: regex
  with: {pattern: '\bioutil\.[A-Z]'}
controller: {batch: 10}
verify:
  forbid: ['\b(?!import\b)\w+ +"io/ioutil"']
disturbances: [Snippets from before Go 1.16 still use it.]

preset:
  title: Deprecated io/ioutil
  languages: [go]
  value: 3
  golden: '\b(os\.ReadFile|io\.ReadAll)\('
  skill:
    why: The package has been deprecated since Go 1.16, and only forwards to `io` and `os`.
    how: |
      - `ReadAll`, `Discard` and `NopCloser` are in `io`; `ReadFile` and `WriteFile` are in `os`.
      - `TempFile` is `os.CreateTemp`, and `TempDir` is `os.MkdirTemp`.
      - `os.ReadDir` returns `DirEntry`, not `FileInfo`: call `Info()` where a size or a time is used.
      - Tidy the imports as `gofmt` would.
    language: go
    before: |
      package store

      import "io/ioutil"

      func load(name string) ([]byte, error) {
      	return ioutil.ReadFile(name)
      }
    after: |
      package store

      import "os"

      func load(name string) ([]byte, error) {
      	return os.ReadFile(name)
      }
    fake: |
      package store

      import files "io/ioutil"

      func load(name string) ([]byte, error) {
      	return files.ReadFile(name)
      }
    why_fake: It is the same package under another name.
