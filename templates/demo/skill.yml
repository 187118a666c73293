why: A library that prints cannot be silenced, filtered or routed by the program that uses it.
how: Log through the module's own logger, and pass values as arguments so that formatting stays lazy.
language: python
before: print(f"charged {amount}")
after: logger.info("charged %s", amount)
fake: sys.stdout.write(f"charged {amount}\n")
why_fake: It still prints. Only the sensor has stopped seeing it.
