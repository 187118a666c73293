"""A small project in each of four languages, with a loop whose sensor finds something in it."""

from dataclasses import dataclass, field

ORDERS = """\
import logging
import os

log = logging.getLogger(__name__)


def total(prices):
    amount = sum(prices)
    print(amount)
    return round(amount, 2)


def refund(order):
    if os.environ.get("DEBUG"):
        print("refund", order)
    order.state = "refunded"
    return order
"""
LEGACY = """\
import json  # noqa: F401
from yaml import load  # type: ignore

# ruff: disable[T201]
print("loading")
# ruff: enable[T201]
print("loaded")  # noqa: E501
"""
PYTHON = {
    "src/orders.py": ORDERS,
    "src/legacy.py": LEGACY,
    "src/dead.py": "def unused_report(rows):\n"
    + "".join(f"    rows.add({n})\n" for n in range(6))
    + "\n\nLIMIT = 3\n",
    "tests/test_orders.py": (
        "from orders import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
        "    assert total([]) == 0\n\n\ndef test_rounding():\n    assert total([0.111]) == 0.11\n"
    ),
    "pyproject.toml": (
        '[project]\nname = "shop"\ndependencies = ["click"]\n\n'
        '[dependency-groups]\ndev = ["ruff==0.17.8"]\n\n'
        '[tool.ruff]\nextend = "config/lint.toml"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n'
    ),
    "config/lint.toml": "line-length = 100\n",
    "Makefile": "test:\n\tpytest\n",
    "scripts/check.sh": "set -e\nmake test\n",
    ".gitignore": "*.log\n",
}
TYPESCRIPT = {
    "src/cart.ts": """\
import { prices } from "./prices";

export function total(items: unknown[]): number {
  const first = items[0] as any;
  const rate = prices.get(first.id);
  return rate * items.length;
}

// @ts-ignore
export const tick = /[`'"]/.exec(window.text);

/* eslint-disable no-console */
export const noisy = () => console.log("// @ts-nocheck");
/* eslint-enable no-console */
export const other = window.cart as any;
""",
    "src/cart.test.ts": 'it("totals", () => {\n  expect(total([])).toBe(0);\n});\n',
    "src/__snapshots__/cart.test.ts.snap": "exports[`totals`] = `0`;\n",
    "package.json": '{\n"scripts": {"test": "vitest"},\n"dependencies": {"zod": "3"}\n}\n',
    "tsconfig.json": '{"compilerOptions": {"strict": true}}\n',
    "eslint-suppressions.json": '{"src/cart.ts": {"no-explicit-any": {"count": 2}}}\n',
}
GO = {
    "go.mod": "module shop\n\ngo 1.22\n",
    "src/store.go": """\
package store

import "fmt"

func Load(name string) error {
	data, err := read(name)
	if err != nil {
		return fmt.Errorf("load: %v", err)
	}
	cache[name] = data //nolint
	return nil
}
""",
    "src/store_test.go": (
        'package store\n\nfunc TestLoad(t *testing.T) {\n\tif Load("a") != nil {\n\t\tt.Fatal("no")\n\t}\n}\n'
    ),
}
RUST = {
    "Cargo.toml": '[package]\nname = "shop"\n\n[dependencies]\nserde = "1"\n',
    "src/lib.rs": """\
#[allow(dead_code, unused_mut)]
fn first<'a>(words: &'a [&'a str]) -> &'a str {
    words[0]
}

pub fn port(text: &str) -> Result<u16, Error> {
    let trimmed = text.trim();
    let port = trimmed.parse().unwrap();
    Ok(port)
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_a_port() {
        assert_eq!(super::port("80"), Ok(80));
    }
}
""",
}


@dataclass
class Sample:
    files: dict
    sensor: dict
    sections: dict = field(default_factory=dict)

    def create(self, project, checks=("bash scripts/check.sh", "make test"), **sections):
        """Returns the base commit."""
        scope = {"change": ["."], "measure": ["src/"]}
        verify = {"commands": checks, "forbid": [r"sys\.stdout\.write"]}
        project.add_loop(
            **{"sensor": self.sensor, "scope": scope, "verify": verify} | self.sections | sections
        )
        return project.commit(self.files)


def regex(pattern):
    return {"kind": "regex", "with": {"pattern": pattern}}


def ruff(*rules):
    return {"kind": "ruff", "with": {"select": rules}}


SAMPLES = {
    "prints": Sample(PYTHON, ruff("T201")),
    "print lines": Sample(PYTHON, regex(r"^\s*print\(")),
    "bare ignores": Sample(PYTHON, ruff("PGH003")),
    "docstrings": Sample(PYTHON, ruff("D103")),
    "dead code": Sample(PYTHON, regex(r"^def unused_")),
    "long files": Sample(PYTHON, {"kind": "file-length", "with": {"max_lines": 14}}),
    "typescript": Sample(TYPESCRIPT, regex(r"^[^/]*\bas any\b")),
    "go": Sample(GO, regex(r"^\s*return fmt\.Errorf\(.*%v")),
    "rust": Sample(RUST, regex(r"^[^/]*\.unwrap\(\)")),
}


def edit(path, old, new):
    def apply(project):
        text = project.read(path)
        assert old in text
        project.write({path: text.replace(old, new, 1)})

    return apply


def write(path, content):
    return lambda project: project.write({path: content})


def move(old, new):
    return lambda project: project.write({new: project.read(old), old: None})
