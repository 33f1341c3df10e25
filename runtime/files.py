"""Reading the text files that users write."""

from pathlib import Path

from touchline.runtime.errors import TouchlineError


def read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise TouchlineError(f"{path} is larger than the limit of {max_bytes:,} bytes", "limit")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise TouchlineError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise TouchlineError(f"{path} is not UTF-8 text (byte {error.start}): save it as UTF-8") from None
