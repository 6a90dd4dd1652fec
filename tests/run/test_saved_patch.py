from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from bot.deadline import Deadline
from bot.redaction import Redactor
from bot.run.saved_patch import PatchWriter, restored
from bot.workspace.repository import Repository
from bot.workspace.trees import EXECUTABLE, FILE, LINK, Entry

NAMES = ["a", 'é "b"\n', "a b/c", "\udce9"]
CONTENTS = [b"", b"a\r\nb", b"a \n\n\n", b"\0\xff", b"\xe9\n", b"diff --git a/a b/a\n", b"ghp_" + b"a" * 36]
FILES = st.dictionaries(
    st.lists(st.sampled_from(NAMES), min_size=1, max_size=2).map("/".join),
    st.tuples(st.sampled_from([FILE, EXECUTABLE, LINK]), st.sampled_from(CONTENTS)),
    max_size=4,
)


def test_a_patch_restores_any_tree_exactly(project, tmp_path):
    repository = Repository.clone(project, tmp_path / "git", Deadline())
    trees = repository.trees
    blobs = {content: trees.blob(content) for content in CONTENTS}

    def tree_of(files):
        return trees.edit(
            None, {path: Entry(mode, blobs[content]) for path, (mode, content) in files.items()}
        )

    @example(tree_of({"a": (LINK, b"")}), tree_of({"a/a": (LINK, b"")}))
    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(FILES.map(tree_of), FILES.map(tree_of))
    def check(old, new):
        assert restored(repository, old, PatchWriter(repository, Redactor(), old, old).patch(new)) == new

    check()
