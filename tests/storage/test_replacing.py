import sys

import pytest

from sheaf.storage.atomic import replacing


@pytest.mark.skipif(sys.platform == "win32", reason="It has no such links and modes.")
def test_a_replaced_file_stays_private_and_a_link_to_it_stays_a_link(tmp_path):
    real, link = tmp_path / "pay.csv", tmp_path / "latest.csv"
    real.touch(0o600)
    link.symlink_to(real)
    with replacing(link) as partial:
        partial.write_bytes(b"new")
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)
    assert link.is_symlink()
