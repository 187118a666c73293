name: no-print-stack-trace
set_point:
  goal: Exceptions are logged or thrown on; they are never just printed.
  at_most: 0
sensor:
  kind: regex
  with: {pattern: '\.printStackTrace\(\)'}
controller: {batch: 6}
verify:
  forbid: ['System\.(out|err)\b', '::printStackTrace', 'println\((e|ex|error|exception)\b']
disturbances: [IDEs fill a new catch block with `printStackTrace()`.]

preset:
  title: printStackTrace() calls
  languages: [java, kotlin]
  value: 4
  golden: '(?i)\blog(ger)?\.(warn|error|log)\('
  skill:
    why: The trace misses the logs, and the code goes on as if nothing had failed.
    how: |
      - If the caller cannot go on, throw, with the exception as the cause.
      - If it can, log through the framework that the project uses, passing the exception itself.
      - After an `InterruptedException`, also restore the thread's interrupt flag.
    language: java
    before: |
      class Mailer {
          void send(Runnable delivery) {
              try {
                  delivery.run();
              } catch (IllegalStateException e) {
                  e.printStackTrace();
              }
          }
      }
    after: |
      class Mailer {
          private static final System.Logger LOG = System.getLogger(Mailer.class.getName());

          void send(Runnable delivery) {
              try {
                  delivery.run();
              } catch (IllegalStateException e) {
                  LOG.log(System.Logger.Level.WARNING, "The mail was not sent", e);
              }
          }
      }
    fake: |
      class Mailer {
          void send(Runnable delivery) {
              try {
                  delivery.run();
              } catch (IllegalStateException e) {
                  e.printStackTrace(System.err);
              }
          }
      }
    why_fake: It prints the same trace to the same place.
