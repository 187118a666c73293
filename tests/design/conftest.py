import signal

import pytest

from tests.design.drafts import BAD
from tests.rig.tools import need

BLIND = (
    "def read(path):\n    try:\n        return path.read_text()\n    except Exception:\n        return ''\n"
)
CAREFUL = '"""' + "Reads a file with care. " * 20 + '"""\n\n\n' + BLIND.replace("Exception", "OSError")


@pytest.fixture(autouse=True)
def interruptible():
    """A shell starts a background job with SIGINT ignored, which the programs under test would inherit."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def shop(project):
    """A Python project with three blind excepts, whose one check leaves a trace outside the repository."""
    need("ruff")
    project.trace = project.path.parent / "trace"
    project.commit(
        {
            "Makefile": f"test:\n\ttouch {project.trace} litter\n",
            "src/shop/orders.py": BLIND + "\n\n" + BLIND.replace("read(", "reread("),
            "src/shop/stock.py": BLIND + "# FIXME: count the returns\n",
            "src/shop/tax.py": CAREFUL,
            "tests/test_orders.py": BLIND,
        }
    )
    return project


@pytest.fixture
def clients(project):
    """Four calls of an old HTTP client, two of them in one file."""
    project.commit(
        {
            "src/shop/orders.py": BAD.replace("load", "order"),
            "src/shop/stock.py": BAD + "\n\nWARM = old_http.get('/health')\n",
            "src/shop/docs.py": '"""Never write old_http.get(url)."""\n',
            "tests/test_orders.py": BAD,
        }
    )
    return project
