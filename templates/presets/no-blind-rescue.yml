name: no-blind-rescue
set_point:
  goal: Ruby code rescues only the errors that it can handle.
  at_most: 0
sensor:
  kind: regex
  with: {pattern: '^[^#]*\brescue +((::)?Exception|nil)\b'}
controller: {batch: 3}
verify:
  forbid: ['\brescue +(Object|BasicObject|false|\[\]|\{\})', 'suppress\((Exception|StandardError)\)', '^\s*rescue\s*$']
disturbances: ["`rescue nil` is the shortest way to quiet a failing line."]

preset:
  title: Blind rescues
  languages: [ruby]
  value: 5
  golden: 'rescue [\w:]+Error\b'
  skill:
    why: "`rescue Exception` swallows signals and `exit`, and `rescue nil` swallows every typo."
    how: |
      - List what the guarded code really raises, and rescue those classes.
      - Prefer a form that does not raise, such as `&.`, `dig` or `exception: false`.
      - Skip a handler that cleans up and raises again, or that guards the top of a thread.
    language: ruby
    before: |
      def read_port(path)
        Integer(File.read(path))
      rescue Exception
        8080
      end
    after: |
      def read_port(path)
        Integer(File.read(path))
      rescue Errno::ENOENT, ArgumentError
        8080
      end
    fake: |
      def read_port(path)
        Integer(File.read(path))
      rescue Object
        8080
      end
    why_fake: Every exception is an Object.
