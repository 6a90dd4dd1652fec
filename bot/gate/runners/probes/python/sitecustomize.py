"""Python imports this at start-up. It waits for unittest's runner to be imported, and loads nothing else."""

import sys
from importlib.machinery import PathFinder


class Watcher:
    def find_spec(self, name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name == "unittest.runner" else None
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_install(module):
            execute(module)
            install(module.TextTestRunner)

        spec.loader.exec_module = execute_and_install
        return spec


def install(runner):
    """A program may have dropped the probes from `sys.path`, and must still run."""
    if HERE in sys.path:
        import greenpatch_unittest

        greenpatch_unittest.install(runner)


HERE = __file__.rpartition("/")[0]
sys.meta_path.insert(0, Watcher())

hidden = PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if folder != HERE])
if hidden:
    from importlib.util import module_from_spec

    hidden.loader.exec_module(module_from_spec(hidden))
