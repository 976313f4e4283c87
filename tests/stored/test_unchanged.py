"""If a stored file no longer passes, the code must change. A release only adds files and sums."""

from hashlib import sha256
from pathlib import Path


def test_no_stored_file_was_rewritten_or_removed():
    here = Path(__file__).parent
    files = (file for file in here.glob("[0-9i]*/**/*") if file.is_file())
    found = {
        f"{sha256(file.read_bytes()).hexdigest()}  {file.relative_to(here).as_posix()}"
        for file in files
    }
    assert found == set((here / "SHA256SUMS").read_text().splitlines())
