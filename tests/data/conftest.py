import pytest

import melonnet


@pytest.fixture
def read(tmp_path):
    """`load_table` on a file that holds `text`."""

    def read(text, target=None, encoding="utf-8", name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(text.encode(encoding))
        return melonnet.load_table(path, target, **options)

    return read
