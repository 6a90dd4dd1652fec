from bot.deadline import Deadline
from bot.workspace.blobs import Blobs
from bot.workspace.folder import Folder
from bot.workspace.repository import Repository


def test_a_file_whose_folder_was_away_for_a_moment_is_read_at_the_next_look(project, tmp_path):
    blobs, files = Blobs(Repository.clone(project, tmp_path / "git", Deadline()).trees), Folder(project)
    statuses = {"tests/test_calc.py": files.status("tests/test_calc.py")}

    (project / "tests").rename(project / "away")
    assert blobs.store(files, statuses) == {"tests/test_calc.py": None}
    (project / "away").rename(project / "tests")

    assert blobs.store(files, statuses)["tests/test_calc.py"].is_file
