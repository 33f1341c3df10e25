"""The kernel that tells the authenticator when to read the keys again."""

from touchline.ext.file_dates import dates_of


def test_dates_differ_exactly_when_a_plain_look_does(tmp_path):
    key, other = tmp_path / "ada.key", tmp_path / "other"

    def look():
        plain = [path.exists() and (path.stat().st_ino, path.stat().st_ctime_ns) for path in (tmp_path, key)]
        return plain, dates_of((bytes(tmp_path), bytes(key)))

    looks = [look(), look()]
    for change in (
        key.touch,
        lambda: key.write_text("new"),
        other.touch,
        lambda: other.replace(key),
        key.unlink,
    ):
        change()
        looks += [look(), look()]
    assert len({dates for _, dates in looks}) >= 3
    assert all((a[0] == b[0]) == (a[1] == b[1]) for a in looks for b in looks)
