import pytest

from tests.support.wires import WIRES


@pytest.fixture(params=list(WIRES))
def wire(request):
    return request.param
