from contextlib import ExitStack

import pytest

from tests.support.sandboxes import Box


@pytest.fixture
def make_box(tmp_path):
    with ExitStack() as boxes:

        def make(kind, **options):
            box = Box(tmp_path, kind, **options)
            boxes.callback(box.sandbox.close)
            return box

        yield make


@pytest.fixture
def box(make_box, kind):
    return make_box(kind)
