# Failure patterns. The first that matches an error names it. docs/heal.md describes the keys.
version: 1
patterns:
  # Faults in the skill's files, found by reading them.

  - id: front-matter
    category: syntax
    severity: critical
    root_cause: logic
    at_fault: skill
    auto_fix: true
    diagnosis: The front matter is broken, so agents do not load the skill.
    fix_strategy: Rewrite the broken lines of the front matter and keep the rest.

  - id: skill-name
    category: data-quality
    severity: high
    root_cause: stale-knowledge
    at_fault: skill
    auto_fix: true
    diagnosis: The skill's name does not match its folder.
    fix_strategy: Name the skill after its folder.

  - id: stale-path
    category: file-system
    severity: high
    root_cause: stale-knowledge
    at_fault: skill
    auto_fix: true
    diagnosis: The skill names a path that has since been renamed.
    fix_strategy: Write the name that git shows it has now.

  - id: deleted-path
    category: file-system
    severity: low
    root_cause: stale-knowledge
    at_fault: skill
    diagnosis: The skill names a path that is gone, and git shows no successor.
    fix_strategy: Point to what replaced it, or take the mention out.

  - id: missing-skill
    category: file-system
    severity: critical
    root_cause: environment
    at_fault: surroundings
    diagnosis: The loop has no skill.
    fix_strategy: Restore SKILL.md from git, or get a new one with `setpoint render`.

  - id: skill-folder
    category: file-system
    severity: medium
    root_cause: environment
    at_fault: surroundings
    diagnosis: The folder's name is not one that a skill may have.
    fix_strategy: Rename the folder with lower-case letters, digits and single hyphens.

  - id: corrections
    category: data-quality
    severity: medium
    root_cause: logic
    at_fault: skill
    diagnosis: Reviewers have corrected the agent's work.
    fix_strategy: Turn what they said into rules in the skill.

  # Guards. These come before the tools' errors, since a guard's message may quote one.

  - id: out-of-scope
    kinds: [scope]
    category: access-control
    severity: medium
    root_cause: logic
    at_fault: skill
    diagnosis: The agent edited files outside its scope.
    fix_strategy: Say how to fix a finding within the scope, and to skip one that needs more.

  - id: protected-path
    kinds: [protected-paths]
    category: access-control
    severity: high
    root_cause: logic
    at_fault: skill
    diagnosis: The agent edited a file that only a person may change.
    fix_strategy: Take out any step that leads to workflows, agent settings or the loop's own files.

  - id: leaked-secret
    kinds: [secrets]
    category: access-control
    severity: high
    root_cause: logic
    at_fault: skill
    diagnosis: The agent put a secret into its change.
    fix_strategy: Say to read credentials from the environment, and to use plainly fake ones in tests.

  - id: special-file
    kinds: [special-files]
    category: file-system
    severity: medium
    root_cause: edge-case
    at_fault: skill
    diagnosis: The change held a link, a binary or another file that a reviewer cannot read.
    fix_strategy: Say to remove build output and scratch files before finishing.

  - id: large-diff
    kinds: [diff-size]
    category: performance
    severity: medium
    root_cause: logic
    at_fault: skill
    diagnosis: The change was too large to review.
    fix_strategy: Forbid reformatting and side cleanups, and say to skip findings that need a rewrite.

  - id: suppressed-finding
    kinds: [suppressions]
    category: data-quality
    severity: high
    root_cause: logic
    at_fault: skill
    diagnosis: The agent silenced a finding instead of fixing it.
    fix_strategy: Show the real fix for this kind of finding, and say that a skip is the only other choice.

  - id: blinded-sensor
    kinds: [instrument]
    category: data-quality
    severity: high
    root_cause: logic
    at_fault: skill
    diagnosis: The agent changed how the code is measured or checked.
    fix_strategy: Say that tools' configuration is fixed, and show the fix in the code.

  - id: unmeasurable-change
    kinds: [progress, hidden-code]
    pattern: 'the sensor could not measure after|it no longer parses'
    category: syntax
    severity: high
    root_cause: logic
    at_fault: skill
    diagnosis: After the change, the code could not be parsed or measured.
    fix_strategy: Say to check that each edited file still parses.

  - id: hidden-code
    kinds: [hidden-code]
    category: data-quality
    severity: high
    root_cause: logic
    at_fault: skill
    diagnosis: The agent moved, commented out or deleted code to lower the number.
    fix_strategy: Show a fix that keeps the behaviour, and say when to skip.

  - id: weakened-tests
    kinds: [tests]
    category: data-quality
    severity: high
    root_cause: logic
    at_fault: skill
    diagnosis: The agent skipped, deleted or weakened tests.
    fix_strategy: Say how a test that depends on the old code is brought up to date.

  - id: forbidden-code
    kinds: [forbid]
    category: data-quality
    severity: medium
    root_cause: logic
    at_fault: skill
    diagnosis: The agent added code that loop.yml forbids.
    fix_strategy: Name the forbidden form, and show what to write in its place.

  - id: new-findings
    kinds: [new-findings]
    category: data-quality
    severity: medium
    root_cause: edge-case
    at_fault: skill
    diagnosis: The fix brought new findings.
    fix_strategy: Add the case as an example, with a fix that the sensor accepts.

  - id: no-progress
    kinds: [progress]
    category: data-quality
    severity: medium
    root_cause: edge-case
    at_fault: skill
    diagnosis: The agent's change left the targets as they were.
    fix_strategy: Add an example of a fix for findings like these, or say when to skip them.

  # The agent and GitHub.

  - id: agent-missing
    kinds: [missing]
    category: file-system
    severity: critical
    root_cause: environment
    at_fault: surroundings
    diagnosis: The agent's program is not installed.
    fix_strategy: Install it, or correct `actuator` in loop.yml.

  - id: agent-auth
    kinds: [auth]
    category: access-control
    severity: critical
    root_cause: environment
    at_fault: surroundings
    diagnosis: The agent's key is missing or was refused.
    fix_strategy: Put a valid key in the secret that `actuator.secret` names.

  - id: agent-denied
    kinds: [denied]
    category: access-control
    severity: high
    root_cause: environment
    at_fault: surroundings
    diagnosis: The agent was denied a tool that it needed.
    fix_strategy: Check its permission settings, and that the scope holds no folder that it protects.

  - id: agent-rate-limit
    kinds: [rate-limit]
    category: external-service
    severity: medium
    root_cause: environment
    at_fault: surroundings
    diagnosis: The agent's provider limits its requests.
    fix_strategy: Wait, or raise the limit with the provider.

  - id: agent-api-error
    kinds: [api-error]
    category: external-service
    severity: medium
    root_cause: environment
    at_fault: surroundings
    diagnosis: The agent's provider answered with an error.
    fix_strategy: Check `actuator.model` and the provider's status.

  - id: agent-cap
    kinds: [cap]
    category: performance
    severity: medium
    root_cause: logic
    at_fault: skill
    diagnosis: The agent used up its turns or its budget.
    fix_strategy: Say where to look and when to stop, so that it explores less.

  - id: agent-timeout
    kinds: [timeout]
    category: performance
    severity: medium
    root_cause: logic
    at_fault: skill
    diagnosis: The agent ran out of time.
    fix_strategy: Name a quick check to run, and forbid commands that wait or watch.

  - id: agent-cut-off
    kinds: [cut-off]
    category: performance
    severity: medium
    root_cause: edge-case
    at_fault: skill
    diagnosis: The agent's output was cut off.
    fix_strategy: Say to edit in small pieces, and never to write a whole file again.

  - id: pull-requests-refused
    kinds: [pr-refused]
    category: access-control
    severity: critical
    root_cause: environment
    at_fault: surroundings
    diagnosis: Actions may not create pull requests here.
    fix_strategy: Allow it under Settings, Actions, General; `setpoint check --github` confirms it.

  - id: job-lost
    kinds: [lost]
    category: performance
    severity: high
    root_cause: environment
    at_fault: surroundings
    diagnosis: A job ended without a result.
    fix_strategy: Read its log for a time limit, or a failed step from `github.steps`.

  # The machine and the network, as tools report them.

  - id: disk-full
    pattern: 'No space left on device|\bENOSPC\b|Disk quota exceeded'
    category: file-system
    severity: high
    root_cause: environment
    at_fault: surroundings
    diagnosis: The disk is full.
    fix_strategy: Free space in `setup`, or use a larger runner.

  - id: out-of-memory
    pattern: '\bMemoryError\b|heap out of memory|OutOfMemoryError|Cannot allocate memory|exit(ed with| code)? 137\b'
    category: performance
    severity: high
    root_cause: environment
    at_fault: surroundings
    diagnosis: A program ran out of memory.
    fix_strategy: Run fewer workers, or use a larger runner.

  - id: too-many-open-files
    pattern: 'Too many open files|\bEMFILE\b'
    category: performance
    severity: medium
    root_cause: environment
    at_fault: surroundings
    diagnosis: A program ran out of file handles.
    fix_strategy: Raise `ulimit -n` in the command, or run fewer workers.

  - id: command-timeout
    pattern: 'did not end within \S+ min|timed out after|ran over \d+ minutes'
    category: performance
    severity: medium
    root_cause: environment
    at_fault: surroundings
    diagnosis: A command ran past its time limit.
    fix_strategy: Raise its `timeout_minutes` in loop.yml, or use a quicker command.

  - id: git-lock
    pattern: 'Unable to create ''.*\.lock'': File exists'
    category: file-system
    severity: low
    root_cause: environment
    at_fault: surroundings
    diagnosis: Another git process holds a lock, or left one behind.
    fix_strategy: Run one git command at a time, and delete the stale lock.

  - id: windows-line-ends
    pattern: '(?:\\r.?|\^M): (?:No such file|command not found|bad interpreter)'
    category: file-system
    severity: medium
    root_cause: environment
    at_fault: surroundings
    diagnosis: A script has Windows line ends.
    fix_strategy: Convert it, and add `*.sh eol=lf` to .gitattributes.

  - id: command-not-found
    pattern: 'command not found|^\S*sh: \d+: \S+: not found|executable file not found'
    category: file-system
    severity: high
    root_cause: environment
    at_fault: surroundings
    diagnosis: A command is not installed.
    fix_strategy: Install it in `setup`, or correct its name in loop.yml.

  - id: missing-task
    pattern: 'Missing script: |No rule to make target'
    category: file-system
    severity: high
    root_cause: stale-knowledge
    at_fault: surroundings
    diagnosis: A script or target that loop.yml runs no longer exists.
    fix_strategy: Write its present name into loop.yml.

  - id: unknown-option
    pattern: 'unexpected argument ''-|unrecognized (?:arguments:|option) |(?i:unknown option|no such option)'
    category: syntax
    severity: high
    root_cause: stale-knowledge
    at_fault: surroundings
    diagnosis: A tool does not know an option that it is given.
    fix_strategy: Pin the tool's version, or correct the command in loop.yml.

  - id: stale-lockfile
    pattern: 'To update the lockfile, run|`npm ci` (?:command )?can only install|ERR_PNPM_OUTDATED_LOCKFILE|missing go\.sum entry'
    category: data-quality
    severity: high
    root_cause: environment
    at_fault: surroundings
    diagnosis: The lock file is missing, or does not match the manifest.
    fix_strategy: Lock again on the default branch.

  - id: unreachable-service
    pattern: 'Connection refused|ECONNREFUSED|ECONNRESET|Could not resolve host|Failed to connect to|name resolution|ENOTFOUND|EAI_AGAIN'
    category: external-service
    severity: medium
    root_cause: environment
    at_fault: surroundings
    diagnosis: A service could not be reached.
    fix_strategy: Start it in `github.services`, or leave the checks that need it out of validation.

  - id: service-refusal
    pattern: '(?:HTTP Error|returned error:|status code) 40[13]\b|Authentication failed|Bad credentials|not accessible by integration|(?i:invalid (?:x-)?api.key)'
    category: access-control
    severity: high
    root_cause: environment
    at_fault: surroundings
    diagnosis: A service refused the credentials.
    fix_strategy: Name the secret in the command's `secrets`, and check its rights.

  - id: service-error
    pattern: '(?:HTTP Error|returned error:|status code) (?:429|5\d\d)\b|rate limit exceeded'
    category: external-service
    severity: medium
    root_cause: environment
    at_fault: surroundings
    diagnosis: A service is down or limits its requests.
    fix_strategy: Try again later; if it recurs, cache what it serves.

  - id: unresolved-package
    pattern: 'requirements are unsatisfiable|No matching distribution found|\bERESOLVE\b|\bETARGET\b'
    category: external-service
    severity: high
    root_cause: environment
    at_fault: surroundings
    diagnosis: A dependency cannot be resolved.
    fix_strategy: Correct its name or version, or make its registry reachable in `setup`.

  - id: permission-denied
    pattern: 'Permission denied|\bEACCES\b|Read-only file system'
    category: access-control
    severity: medium
    root_cause: environment
    at_fault: surroundings
    diagnosis: A file may not be run, read or written.
    fix_strategy: Commit scripts as executable, and write only inside the checkout.

  - id: empty-scope
    kinds: [broken]
    pattern: 'matches no file|holds no file that|measured no file'
    category: data-access
    severity: high
    root_cause: stale-knowledge
    at_fault: surroundings
    diagnosis: The sensor has no file to measure.
    fix_strategy: Correct `scope` in loop.yml; the code may have moved.

  - id: no-tests
    pattern: 'no tests ran in |No tests found'
    category: data-access
    severity: medium
    root_cause: environment
    at_fault: surroundings
    diagnosis: The test command found no tests.
    fix_strategy: Correct its paths or its `cwd` in loop.yml.

  - id: bad-configuration
    pattern: 'Failed to load configuration|TOML parse error|\bEJSONPARSE\b'
    category: syntax
    severity: high
    root_cause: environment
    at_fault: surroundings
    diagnosis: A tool cannot read its configuration.
    fix_strategy: Fix the file that the error names.

  # The code. These are the skill's fault only if the agent's change caused them.

  - id: syntax-error
    pattern: '\b(?:Syntax|Indentation|Tab)Error\b|invalid-syntax|error TS1\d{3}\b|syntax error|:\d+: expected ''.+'', found '
    category: syntax
    severity: high
    root_cause: logic
    at_fault: skill
    diagnosis: The code does not parse.
    fix_strategy: Say to parse or compile each edited file before finishing.

  - id: unformatted
    pattern: '(?i)would (?:be )?reformat|Code style issues found'
    category: syntax
    severity: low
    root_cause: stale-knowledge
    at_fault: skill
    diagnosis: The code is not formatted as the project wants.
    fix_strategy: Name the formatter, and say to run it on the edited files.

  - id: missing-module
    pattern: 'ModuleNotFoundError|ImportError: cannot import|Cannot find (?:module|package) |unresolved import'
    category: data-access
    severity: high
    root_cause: stale-knowledge
    at_fault: skill
    diagnosis: The code imports something that is not there.
    fix_strategy: Correct the imports in the skill's examples, and forbid new dependencies.

  - id: undefined-name
    pattern: '\b(?:Name|Reference)Error\b|Undefined name|Cannot find name|: undefined: \w|cannot find (?:symbol|value)'
    category: syntax
    severity: high
    root_cause: logic
    at_fault: skill
    diagnosis: The code uses a name that nothing defines.
    fix_strategy: Show the import or definition that goes with the fix.

  - id: null-value
    pattern: '''NoneType'' object|Cannot read properties of (?:undefined|null)|nil pointer dereference|NullPointerException'
    category: data-type
    severity: medium
    root_cause: edge-case
    at_fault: skill
    diagnosis: The code meets a missing value that it does not expect.
    fix_strategy: Say to keep what the old code did for empty and missing values.

  - id: missing-attribute
    pattern: 'has no attribute|is not a function|error TS2339\b'
    category: data-access
    severity: medium
    root_cause: stale-knowledge
    at_fault: skill
    diagnosis: The code calls an interface that does not exist.
    fix_strategy: Bring the skill's examples up to date with the present interface.

  - id: type-mismatch
    pattern: '\bTypeError\b|error: .*[Ii]ncompatible type|is not assignable to|mismatched types'
    category: data-type
    severity: medium
    root_cause: logic
    at_fault: skill
    diagnosis: A value has the wrong type.
    fix_strategy: Show the right types in an example, and say to run the type checker.

  - id: wrong-encoding
    pattern: 'Unicode(?:De|En)codeError|did not contain valid UTF-8'
    category: data-type
    severity: medium
    root_cause: edge-case
    at_fault: skill
    diagnosis: Text is read or written in the wrong encoding.
    fix_strategy: Say to keep each file's encoding, and to name one when opening a file.

  - id: missing-key
    pattern: '\b(?:Key|Index)Error\b|index out of (?:range|bounds)'
    category: data-access
    severity: medium
    root_cause: edge-case
    at_fault: skill
    diagnosis: The code asks for a key or an index that is not there.
    fix_strategy: Say to check the data's shape against its callers and fixtures.

  - id: missing-table
    pattern: 'no such (?:table|column)|(?:relation|column) "\S+" does not exist'
    category: data-access
    severity: high
    root_cause: stale-knowledge
    at_fault: skill
    diagnosis: A query names a table or a column that is not there.
    fix_strategy: Point to the schema in place of listing its names.

  - id: broken-constraint
    pattern: 'constraint failed|violates \S+(?: key)? constraint'
    category: data-quality
    severity: medium
    root_cause: edge-case
    at_fault: skill
    diagnosis: The data breaks a constraint of the database.
    fix_strategy: Name the constraints, and the fixtures that satisfy them.

  - id: malformed-data
    pattern: 'JSONDecodeError|invalid literal for int'
    category: data-quality
    severity: medium
    root_cause: edge-case
    at_fault: skill
    diagnosis: Data is not in the format that the code expects.
    fix_strategy: Say which output other programs read, and must stay as it is.

  - id: missing-file
    pattern: 'No such file or directory|\bENOENT\b'
    category: file-system
    severity: medium
    root_cause: stale-knowledge
    at_fault: skill
    diagnosis: A file is not where the code looks for it.
    fix_strategy: Correct the paths in the skill, and say to update whatever names a moved file.

  - id: failed-test
    pattern: '^FAILED \S|^\s*(?:--- )?FAIL\b|\bAssertionError\b|^not ok \d|test result: FAILED'
    category: data-quality
    severity: medium
    root_cause: logic
    at_fault: skill
    diagnosis: A test fails.
    fix_strategy: Name the behaviour that the tests rely on, and say to run them before finishing.

  - id: lint-error
    pattern: '^Found \d+ errors?\b|\d+ problems? \(\d+ errors?'
    category: syntax
    severity: low
    root_cause: stale-knowledge
    at_fault: skill
    diagnosis: The code breaks the project's other lint rules.
    fix_strategy: Show an example that passes them, and say to run the linter.

  # What is left when nothing above knows the error.

  - id: failed-validation
    kinds: [validation]
    category: data-quality
    severity: medium
    root_cause: logic
    at_fault: skill
    diagnosis: The change fails validation, with an error that no pattern knows.
    fix_strategy: Find the rule that the change broke, and state it in the skill.

  - id: broken-base
    kinds: [base-invalid]
    category: data-quality
    severity: high
    root_cause: environment
    at_fault: surroundings
    diagnosis: Validation fails before any change is made.
    fix_strategy: Make it pass on the default branch, or fix `setup` and `verify.commands`.

  - id: broken-step
    kinds: [broken]
    category: external-service
    severity: high
    root_cause: environment
    at_fault: surroundings
    diagnosis: Setup, the sensor or one of the loop's scripts broke.
    fix_strategy: Run the command in the failure record, and fix what it reports.

  - id: actuator-crash
    kinds: [crash]
    category: external-service
    severity: high
    root_cause: environment
    at_fault: surroundings
    diagnosis: The actuator crashed.
    fix_strategy: Run `setpoint actuate` by hand, and check the agent's version.

  - id: github-error
    kinds: [github, push]
    category: external-service
    severity: medium
    root_cause: environment
    at_fault: surroundings
    diagnosis: GitHub failed or refused a request.
    fix_strategy: Run `setpoint check --github`, and look at GitHub's status.

  - id: unknown
    category: external-service
    severity: low
    root_cause: environment
    at_fault: surroundings
    diagnosis: No pattern knows this failure.
    fix_strategy: Add one to .github/loops/patterns.yml.
