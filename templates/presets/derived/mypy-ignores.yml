set_point:
  goal: No module needs an override to pass mypy.
  at_most: 0
sensor: {kind: mypy, count_ignored: true}
controller: {batch: 8, unit: file}
verify:
  forbid: ['\bcast\(', '(:|->)\s*(\w+\.)?Any\s*[,)=:]']
disturbances: [New code in a module that mypy lets off is not checked either.]

preset:
  title: mypy's overrides
  skill:
    why: Nothing checks a module that mypy lets off, yet every module that imports it trusts its types.
    how: |
      - Work the types out from the body, the callers and the tests. Narrow a value with a check that runs.
      - Where mypy has found a real fault, fix it and say so.
      - When a module's last error is fixed, take the module out of the override, or the override out of the config.
    not_a_fix: "`Any`, `cast`, or a `type: ignore` comment in place of the override."
    skip: Where the error comes from a library's wrong or missing types.
