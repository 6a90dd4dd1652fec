from contextlib import ExitStack

import pytest

from tests.gate.support import Judge


@pytest.fixture
def judge(tmp_path):
    """Makes a gate on a real repository, in the real sandbox."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Judge(tmp_path, *arguments, **options))
