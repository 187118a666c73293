"""What is found from a commit with no tool. A line that ends in « should be a finding, and no other."""

import pytest

from setpoint.errors import UsageError
from tests.design.from_commit.examples import CALLER, CLIENT, drafted, migrate

# For each: the file type, the commit's subject, its diff, and another file.
MIGRATIONS = {
    "one call, not its namesakes, its definition or a mention": (
        "py",
        "Change",
        """
         def total(cart):
        -    return old_price(cart) * 2
        +    return price(cart).amount * 2
        """,
        """
        def old_price(cart):
            # old_price(cart) rounds down
            log("old_price() was called")
            return very_old_price(cart)
        print(old_price(1)) «
        """,
    ),
    "one function of an everyday module": (
        "py",
        "Change",
        """
        -import os
        +import subprocess
        -os.system("make")
        +subprocess.run(["make"], check=True)
        """,
        """
        import os
        os.system(os.environ["EDITOR"]) «
        os.getcwd()
        """,
    ),
    "the part of a module that the subject names": (
        "py",
        "Use pathlib instead of os.path",
        """
         import os
        -name = os.path.join(os.getcwd(), "a")
        +name = Path(os.getcwd(), "a")
        """,
        """
        import os
        os.path.exists("a") «
        os.getcwd()
        """,
    ),
    "one helper of the project's own module": (
        "py",
        "Change",
        """
        -from lib.other import old_slug
        +from lib.text import slug
        -name = old_slug(title)
        +name = slug(title)
        """,
        """
        from lib.other import old_slug «
        from lib.other import indent
        indent(old_slug(title)) «
        indent(title)
        """,
    ),
    "all of a library that another replaced": (
        "py",
        "Change",
        """
        -import requests
        +import httpx
        -page = requests.get(url)
        +page = httpx.get(url)
        """,
        """
        import requests «
        requests.post(url) «
        self.requests.append(url)
        """,
    ),
    "only the function that the subject names": (
        "js",
        "Replace _.assign with spread",
        """
        -const _ = require('lodash')
        +const util = require('util')
        -const all = _.assign({}, a, b)
        +const all = { ...a, ...b }
        """,
        """
        const _ = require('lodash')
        _.assign(a, b) «
        _.debounce(run)
        """,
    ),
    "not what the changed file goes on using": (
        "py",
        "Change",
        """
         import arrow
        -a = arrow.utcnow()
        -b = arrow.utcnow()
        +a = clock.now()
        +b = clock.now()
         c = arrow.get(text)
        """,
        """
        import arrow
        arrow.utcnow() «
        arrow.get(text)
        """,
    ),
    "names of one family, less the one that replaces them": (
        "java",
        "Change",
        """
         class A { void t() {
        -  assertEquals(1, a);
        -  assertTrue(b);
        +  assertThat(a).isEqualTo(1);
        +  assertThat(b).isTrue();
         } }
        """,
        """
        class B { void t() {
          assertNull(a); «
          assertThat(a).isNull();
        } }
        """,
    ),
    "several calls at once": (
        "ts",
        "Change",
        """
        -const a = loadUser(1)
        -const b = loadUser(2)
        -const c = fetchOrders(a)
        -const d = fetchOrders(b)
        +const a = api.user(1)
        +const b = api.user(2)
        +const c = api.orders(a)
        +const d = api.orders(b)
        """,
        """
        loadUser(3) «
        fetchOrders(4) «
        loadStock(5)
        """,
    ),
    "a global object": (
        "js",
        "Change",
        """
        -console.log(a)
        -console.error(b)
        +logger.info(a)
        +logger.error(b)
        """,
        """
        console.log(a) «
        console.warn(b) «
        logger.error(c)
        """,
    ),
    "a method, whatever it is called on": (
        "rb",
        "Change",
        """
         def save(user)
        -  user.update_attributes(name: "a")
        +  user.update(name: "a")
         end
        """,
        """
        order.update_attributes(paid: true) «
        order.update(paid: true)
        """,
    ),
    "a package that shares its name with its replacement": (
        "go",
        "Stop using pkg/errors",
        """
         package a
         import (
        -\t"github.com/pkg/errors"
        +\t"errors"
        +\t"fmt"
         )
         var e = errors.New("a")
        -var f = errors.Wrap(e, "b")
        +var f = fmt.Errorf("b: %w", e)
        """,
        """
        package a
        import "github.com/pkg/errors" «
        var g = errors.New("c")
        var h = errors.WithStack(g) «
        """,
    ),
    "a name that moved to another module": (
        "py",
        "Change",
        """
        -from collections import Mapping
        +from collections.abc import Mapping
         isinstance(a, Mapping)
        """,
        """
        from collections import Mapping, deque «
        from collections import Counter
        isinstance(b, Mapping)
        """,
    ),
    "an import whose successor is inside it": (
        "java",
        "Update tests to JUnit Jupiter",
        """
        -import org.junit.Test;
        +import org.junit.jupiter.api.Test;
         class A { @Test void t() {} }
        """,
        """
        import org.junit.Test; «
        import org.junit.jupiter.api.Disabled;
        class B { @Test void t() {} }
        """,
    ),
    "a module that each folder reaches by another path": (
        "ts",
        "Change",
        """
        -import { request } from './legacyApi'
        +import { http } from './http'
        -export const a = request('/a')
        +export const a = http.get('/a')
        """,
        """
        import { upload } from '../lib/legacyApi.js' «
        upload('/b') «
        form.upload('/c')
        """,
    ),
    "a macro": (
        "rs",
        "Change",
        """
         fn a() -> Result<u8> {
        -    Ok(try!(read()))
        +    Ok(read()?)
         }
        """,
        """
        fn b<'a>(entry: &'a str) { try!(write(entry)); } «
        fn c() { retry!(write()); }
        """,
    ),
    "a keyword": (
        "js",
        "Change",
        """
        -var a = 1
        -var b = 2
        +const a = 1
        +let b = 2
        """,
        """
        var c = 3 «
        // var is hoisted
        const variable = 4
        """,
    ),
    "a few tokens, where one alone stays in use": (
        "go",
        "Change",
        """
         package a
        -func a(x interface{}) {}
        -func b(y []interface{}) {}
        -var c map[string]interface{}
        +func a(x any) {}
        +func b(y []any) {}
        +var c map[string]any
         type D interface {
         \tRead()
         }
        """,
        """
        package a
        var e interface{} «
        type F interface {
        }
        """,
    ),
    "a comparison": (
        "py",
        "Change",
        """
        -one = a == None
        -two = b == None
        -three = c == None
        +one = a is None
        +two = b is None
        +three = c is None
        """,
        """
        d == None «
        d == 1
        """,
    ),
    "a comment that steers a tool": (
        "ts",
        "Change",
        """
        -// @ts-ignore
        +// @ts-expect-error
         a(1)
        """,
        """
        // @ts-ignore «
        b(1)
        // eslint-disable-next-line
        """,
    ),
    "a language that Setpoint does not know": (
        "lua",
        "Change",
        """
        -local n = table.getn(a)
        +local n = #a
        """,
        """
        print(table.getn(b)) «
        print(table.concat(b))
        """,
    ),
    "configuration": (
        "yml",
        "Move off ubuntu-latest",
        """
        -a: {runs-on: ubuntu-latest}
        -b: {runs-on: ubuntu-latest}
        +a: {runs-on: fast}
        +b: {runs-on: fast}
        """,
        """
        c: {runs-on: ubuntu-latest} «
        d: {runs-on: fast}
        """,
    ),
}
EVERYDAY = "def area(box):\n    size = len(box)\n    return round(compute(size), 2)\n"
NO_PATTERN = {
    "a new function": ("Change", " a = 1\n+def b():\n+    return len(a)"),
    "another constant": ("Change", "-size = compute(3)\n+size = compute(4)"),
    "a renamed variable": (
        "Rename size to length",
        "-size = f()\n-g(size)\n-size.h()\n+length = f()\n+g(length)\n+length.h()",
    ),
    "a fixed bug": ("Fix the rounding", "-a = round(b)\n+a = floor(b)"),
    "dead code": (
        "Change",
        " a = 1\n-def b():\n-    compute(1)\n-    compute(2)\n-    compute(3)\n-    compute(4)",
    ),
    "an unused import": ("Change", "-import json\n a = 1"),
    "formatting": ("Change", "-a = compute( 'x',\n-  2 )\n+a = compute(\"x\", 2)"),
    "moved code": ("Change", "-compute(1)\n a = 1\n b = 2\n c = 3\n+compute(1)"),
    "a reworded comment": ("Change", "-# compute the size\n+# work out how large\n a = 1"),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", MIGRATIONS)
def test_finds(project, case):
    suffix, subject, diff, other = MIGRATIONS[case]
    wanted = migrate(project, {f"lib/one.{suffix}": diff}, {f"lib/other.{suffix}": other}, subject)
    draft, found = drafted(project)
    assert found == wanted, draft.design.sensor.options


@pytest.mark.parametrize("case", NO_PATTERN)
def test_sees_no_pattern_in(project, case):
    subject, diff = NO_PATTERN[case]
    migrate(project, {"lib/one.py": diff}, {"lib/other.py": "import json\n" + EVERYDAY}, subject)
    with pytest.raises(UsageError, match="shows no pattern"):
        drafted(project)


def test_noise_beside_the_migration_changes_nothing(project):
    body = "".join(f"line_{n} = helper({n})\n" for n in range(20))
    project.commit({"shop/before.py": body, "shop/gone.py": "unused(1)\n" * 9, "logo.png": b"\0a"})
    noise = {
        "CHANGELOG.md": "-Unreleased\n+Unreleased: drop fetch_json()",
        "uv.lock": "".join(f"-url(a{n})\n+link(b{n})\n" for n in range(9)),
        "shop/tax.py": "".join(f"-rate( 'x{n}' )\n+rate(\"x{n}\")\n" for n in range(9)),
        "tests/test_orders.py": " import shop\n+def test_orders():\n+    assert shop.orders()",
        "web/app.js": "-let a = 1\n+let a = 2",
    }
    others = {
        "shop/stock.py": CALLER,
        "web/other.js": "legacy_http.fetch_json()",
        "README.md": "legacy_http.a",
    }
    wanted = migrate(project, {"shop/orders.py": CLIENT} | noise, others)
    project.write({"shop/before.py": None, "shop/after.py": body, "shop/gone.py": None, "logo.png": b"\0b"})
    project.commit()
    assert drafted(project, "HEAD~2..HEAD")[1] == wanted


def test_scope_takes_in_tests_but_not_vendored_code_or_the_replacement(project):
    wrapper = "+from shop import legacy_http\n+def get(path):\n+    return legacy_http.fetch_json(path)"
    others = {
        "shop/stock.py": CALLER,
        "tests/test_stock.py": CALLER,
        "shop/vendor/lib.py": CALLER.replace(" «", ""),
        "docs/conf.py": "a = 1",
    }
    wanted = migrate(project, {"shop/orders.py": CLIENT, "shop/client.py": wrapper}, others)
    draft, found = drafted(project)
    assert found == wanted
    assert draft.design.scope.change == ("/shop/**/*.py", "/tests/**/*.py")
    assert (draft.design.name, draft.design.controller.unit) == ("no-legacy-http", "file")
    assert draft.design.set_point.goal.startswith("Nothing uses `legacy_http`")


def test_tests_in_which_the_commit_left_the_old_way_are_not_measured(project):
    test = " from shop import legacy_http\n legacy_http.fetch_json(1)\n+assert orders()"
    wanted = migrate(project, {"shop/orders.py": CLIENT, "tests/test_a.py": test}, {"shop/stock.py": CALLER})
    assert drafted(project)[1] == wanted


def test_a_finished_migration_is_called_so(project):
    migrate(project, {"shop/orders.py": CLIENT}, {"shop/stock.py": "# once used legacy_http.fetch_json()"})
    with pytest.raises(UsageError, match=r"removed legacy_http.*none is left: that work is finished"):
        drafted(project)


@pytest.mark.parametrize("saved", [lambda text: text.replace(b"\n", b"\r\n"), lambda text: b"# \xe9" + text])
def test_line_ends_and_encodings_do_not_matter(project, saved):
    old, new = b"\nimport requests\nrequests.get(a)\n", b"\nimport httpx\nhttpx.get(a)\n"
    project.commit({"a b/é.py": saved(old), "a b/other.py": saved(old)})
    project.commit({"a b/é.py": saved(new)})
    assert drafted(project)[1] == {("a b/other.py", 2), ("a b/other.py", 3)}
