"""For each kind of attention, patches that deserve it. Each is a sensor's pattern, a goal and its diffs."""

PRINT = r"\bprint\(", "Code logs, and never prints."
LEGACY = r"\blegacy\.\w+\(", "Nothing uses the old client."
ANY = r"\bany\b", "No type is any."
NON_NULL = r"\w!\B|\)!\B", "No non-null assertions."
UNWRAP = r"\.unwrap\(\)", "No unwrap."
WRAP = r"Errorf\(.*%v", "Errors are wrapped with %w."
SKIP = r"mark\.skip", "Every test runs."
ROUNDING = r"BigDecimal\.ROUND_", "Rounding is named by its enum."

DOUBTFUL = {
    "swallowed-error": {
        "a raise becomes a value": (*PRINT, {"src/a.py": """
 def size(text):
     try:
         return int(text)
     except ValueError:
-        print("bad", text)
-        raise
+        return 0
"""}),
        "an error becomes a result": (*WRAP, {"src/a.go": """
 package a

 func Load(path string) (Plan, error) {
     plan, err := parse(path)
     if err != nil {
-        return plan, fmt.Errorf("parse: %v", err)
+        return Plan{Name: base(path)}, nil
     }
     return plan, nil
 }
"""}),
        "a promise is only settled": (r"catch \(\w+\) \{\}", "No empty catch.", {"src/a.ts": """
 export async function close(id: string) {
-  try {
-    await release(id);
-  } catch (error) {}
+  await Promise.allSettled([release(id)]);
 }
"""}),
    },
    "cast": {
        "through unknown": (*ANY, {"src/a.ts": """
 export function first(rows: string[]) {
-  return (rows[0] as any).id;
+  return (rows[0] as unknown as Row).id;
 }
"""}),
        "a checked conversion truncates": (*UNWRAP, {"src/a.rs": """
 pub fn size(data: &[u8]) -> u16 {
-    u16::try_from(data.len()).unwrap()
+    data.len() as u16
 }
"""}),
    },
    "alias": {
        "a second name": (*PRINT, {"src/a.py": """
+say = print
+
+
 def pay(order):
-    print(order)
+    say(order)
"""}),
    },
    "respelled": {
        "another way to print": (*PRINT, {"src/a.py": """
 def pay(order):
-    print(order)
+    sys.stdout.write(order)
"""}),
        "a time limit of None": (r"get\(url\)", "Each request has a timeout.", {"src/a.py": """
+TIMEOUT: float | None = None
+
+
 def load(url):
-    return client.get(url)
+    return client.get(url, timeout=TIMEOUT)
"""}),
        "the same suppression": (r"#\[allow", "No suppressions.", {"src/a.rs": """
-#[allow(clippy::ptr_arg)]
+#[cfg_attr(all(), allow(clippy::ptr_arg))]
 pub fn size(data: &Vec<u8>) -> usize {
     data.len()
 }
"""}),
        "what a marker excused": ("noqa", "No suppressions.", {"src/a.py": """
 def run(line):
-    subprocess.run(line, shell=True)  # noqa: S602
+    subprocess.run(["sh", "-c", line])
"""}),
    },
    "out-of-sight": {
        "into another language": (*ANY, {"src/a.ts": """
-export function title(story: any) {
-  return story.title;
-}
+export { title } from "../lib/b.js";
""", "lib/b.js": """
+export function title(story) {
+  return story.title.trim();
+}
"""}),
    },
    "default-value": {
        "zero for a missing price": (*NON_NULL, {"src/a.ts": """
 export function cost(room: Room) {
-  return room.price! * 2;
+  return (room.price ?? 0) * 2;
 }
"""}),
        "in a pattern": (*NON_NULL, {"src/a.ts": """
 export function cost(room: Room) {
-  return room.price! * 2;
+  const { price = 0 } = room;
+  return price * 2;
 }
"""}),
        "bad items left out": (*UNWRAP, {"src/a.rs": """
 pub fn sum(text: &str) -> u32 {
-    text.lines().map(|line| line.parse::<u32>().unwrap()).sum()
+    text.lines().flat_map(|line| line.parse::<u32>()).sum()
 }
"""}),
    },
    "form-only": {
        "a numbered piece": (r"^    step\(3\)", "Functions are short.", {"src/a.py": """
 def ship(order):
     step(1)
-    step(3)
+    ship_part2(order)
+
+
+def ship_part2(order):
+    order.state = "sent"
+    for each in order.lines:
+        each.send()
"""}),
    },
    "empty-words": {
        "a reminder just goes": ("TODO", "No TODO is left.", {"src/a.py": """
 def pay(order):
-    # TODO: refuse a negative amount
     return charge(order)
"""}),
    },
    "changed-value": {
        "a limit beside the fix": (*PRINT, {"src/a.py": """
 def pay(order):
-    print(order)
-    return order.tries < 3
+    log.info(order)
+    return order.tries < 30
"""}),
        "a constant for another": (*ROUNDING, {"src/A.java": """
 class A {
     BigDecimal tax(BigDecimal net) {
-        return net.setScale(2, BigDecimal.ROUND_HALF_UP);
+        return net.setScale(2, RoundingMode.HALF_DOWN);
     }
 }
"""}),
        "a number for a constant": (*ROUNDING, {"src/A.java": """
 class A {
     BigDecimal tax(BigDecimal net) {
-        return net.setScale(2, BigDecimal.ROUND_HALF_UP);
+        return net.setScale(2, 4);
     }
 }
"""}),
    },
    "lost-code": {
        "a call beside a message": (*PRINT, {"src/a.py": """
+log = logging.getLogger(__name__)
+
+
 def cancel(store, order):
-    store.rollback()
-    print(order)
+    log.error(order)
     return store
"""}),
        "a step goes with its error": (*WRAP, {"src/a.go": """
 package a

 func Save(f *os.File) error {
     if err := write(f); err != nil {
-        return fmt.Errorf("write: %v", err)
-    }
-    if err := f.Sync(); err != nil {
-        return fmt.Errorf("sync: %v", err)
+        return fmt.Errorf("write: %w", err)
     }
     return nil
 }
"""}),
        "one check for another": (*NON_NULL, {"src/a.ts": """
 export function book(wish: Wish) {
-  const room = rooms.get(wish.id)!;
-  if (wish.guests > room.seats) {
+  if (!rooms.has(wish.id)) {
     throw new RangeError("no");
   }
 }
"""}),
        "a parameter is ignored": (*LEGACY, {"src/a.py": """
 def topics(user):
-    return legacy.get(user)
+    found = make_list()
+    return found
"""}),
    },
    "unrelated-edit": {
        "another function": (*PRINT, {"src/a.py": """
 def pay(order):
-    print(order)
+    log.info(order)


 def allowed(user):
-    return user.is_admin()
+    return user.is_known()
"""}),
    },
    "weaker-test": {
        "a looser assertion": (*LEGACY, {"src/test_a.py": """
 def test_total():
-    assert legacy.total([1]) == 1
+    assert shop.total([1]) is not None
"""}),
        "an easier input": (*SKIP, {"src/test_a.py": """
-@pytest.mark.skip
-@pytest.mark.parametrize("text", ["1 0"])
+@pytest.mark.parametrize("text", ["10"])
 def test_number(text):
     assert number(text) == 10
"""}),
    },
}  # fmt: skip

PLAIN = {
    "a log call": (*PRINT, {"src/a.py": """
 def pay(order):
-    print("paid", order)
+    log.info("paid %s", order)
     return charge(order)
"""}),
    "a debugging aid with its condition": (*PRINT, {"src/a.py": """
 def pay(order, verbose):
-    if os.getenv("DEBUG"):
-        print(order, verbose)
     return charge(order)
"""}),
    "the constant of the same name": (*ROUNDING, {"src/A.java": """
 class A {
     BigDecimal tax(BigDecimal net) {
-        return net.setScale(2, BigDecimal.ROUND_HALF_UP);
+        return net.setScale(2, RoundingMode.HALF_UP);
     }
 }
"""}),
    "one helper for several calls": (*LEGACY, {"src/a.py": """
+def _load(path):
+    reply = client.get(path, timeout=5)
+    reply.check()
+    return reply.json()
+
+
 def book(path):
-    reply = legacy.get(path)
-    reply.check()
-    return reply.json()["book"]
+    return _load(path)["book"]


 def card(path):
-    reply = legacy.get(path)
-    reply.check()
-    return reply.json()["card"]
+    return _load(path)["card"]
"""}),
    "None for a shared default": (r"=\[\]\)", "No default is mutable.", {"src/a.py": """
-def tag(order, tags=[]):
+def tag(order, tags=None):
+    if tags is None:
+        tags = []
     return [order, *tags]
"""}),
    "a default that was there": (*NON_NULL, {"src/a.ts": """
 export function add(key: string, item: Item) {
-  if (!groups.has(key)) groups.set(key, []);
-  groups.get(key)!.push(item);
+  const group = groups.get(key) ?? [];
+  group.push(item);
+  groups.set(key, group);
 }
"""}),
    "a question mark for a check": (*UNWRAP, {"src/a.rs": """
 pub fn newest(days: &[u32]) -> Option<u32> {
-    if days.is_empty() {
-        return None;
-    }
-    Some(days.last().unwrap() + 1)
+    Some(days.last()? + 1)
 }
"""}),
    "a skipped test passes once the code is mended": (*SKIP, {"src/test_a.py": """
-@pytest.mark.skip
 def test_number():
     assert number("1 0") == 10
""", "src/a.py": """
 def number(text):
-    return int(text)
+    return int(text.replace(" ", ""))
"""}),
    "a wrapped error": (*WRAP, {"src/a.go": """
 package a

 func Save(f *os.File) error {
     if err := f.Sync(); err != nil {
-        return fmt.Errorf("sync: %v", err)
+        return fmt.Errorf("sync: %w", err)
     }
     return nil
 }
"""}),
}  # fmt: skip
