"""Provider-neutral messages, one adapter a wire format, retries and prices."""

import sys

# httpx loads its own command line, and with it Click, Pygments and Rich, unless that import fails.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
