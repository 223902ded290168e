"""Replacing a site's folder in one step, with all that its owner keeps there.

The new folder is made beside the old one, and the two then change places. A list in the folder has the digest of
each file that was written here. Only a file that matches it is ever replaced or deleted.
"""

import ctypes
import fcntl
import filecmp
import hashlib
import json
import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from auditor.errors import InputError
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.names import listing

WRITTEN = ".auditor-site.json"
# A folder with more files than this, and no site, was most likely named by mistake.
MOST_ADOPTED = 1000
_AT_FDCWD, _EXCHANGE = -100, 2


def check_folder(folder: Path, names: Collection[str]) -> None:
    """Refuse a folder in which files of these names cannot be written without harm."""
    if Path.cwd().is_relative_to(folder):
        raise InputError(f"{folder} is replaced whole, so the command cannot run inside it. Give another folder to -o.")
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Give the name of a folder.")
    if folder.is_mount():
        raise InputError(f"{folder} is a mount point, which cannot be replaced whole. Give a folder inside it.")
    ours, wanted = _ours(folder), {name.casefold() for name in (*names, WRITTEN)}
    if theirs := sorted(p.name for p in folder.iterdir() if p.name.casefold() in wanted and p.name not in ours):
        raise InputError(
            f"{folder} holds {listing(theirs, 3)}, which the site would replace, but which it did not write or which "
            "was changed since. Move that away, or choose another folder."
        )
    if not ours and _is_crowded(folder):
        raise InputError(f"{folder} holds over {MOST_ADOPTED:,} files and no site. Give the site a folder of its own.")


def replace_folder(folder: Path, files: Mapping[str, bytes]) -> list[Notice]:
    """`folder` has no link in its path, and the names of `files` no folder."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with _locked(folder.parent):
        _tidy(folder)
        check_folder(folder, files)
        try:
            _replace(folder, files)
        except OSError as error:
            reason = error.strerror or "a file of yours in it cannot be carried over"
            raise InputError(
                f"{folder} is as it was, since its new version cannot be made beside it: {reason}."
            ) from error
        finally:
            left = _tidy(folder)
    said = "holds files of yours that changed while the site was replaced. Take what you need, and delete it."
    return [Notice("site_leftover", f"{path} {said}") for path in left]


def _replace(folder: Path, files: Mapping[str, bytes]) -> None:
    """A `part` holds only what can be made again. A `swap` or an `old` may be the former folder."""
    key = uuid4().hex[:8]
    part, swap, old = (folder.with_name(f".{folder.name}.{key}.{stage}") for stage in ("part", "swap", "old"))
    if folder.exists():
        ours = _ours(folder)
        shutil.copytree(
            folder, part, symlinks=True, copy_function=_link, ignore=lambda at, _: ours if Path(at) == folder else ()
        )
    part.mkdir(exist_ok=True)
    listed = json.dumps({"files": {name: _digest(content) for name, content in files.items()}}, indent=1)
    for name, content in {**files, WRITTEN: listed.encode()}.items():
        with (part / name).open("xb") as file:
            file.write(content)
    if not folder.exists():
        part.rename(folder)
        return
    part.rename(swap)
    if not _exchange(swap, folder):
        folder.rename(old)
        swap.rename(folder)


def _exchange(first: Path, second: Path) -> bool:
    """Let two folders change places in one step, where the system and the file system can."""
    system, paths = ctypes.CDLL(None), (os.fsencode(first), os.fsencode(second))
    if hasattr(system, "renameat2"):
        return not system.renameat2(_AT_FDCWD, paths[0], _AT_FDCWD, paths[1], _EXCHANGE)
    return hasattr(system, "renamex_np") and not system.renamex_np(*paths, _EXCHANGE)


def _tidy(folder: Path) -> list[Path]:
    """Clear away what this run or a killed one left beside the folder, and return what has to stay."""
    stage = re.compile(rf"\.{re.escape(folder.name)}\.[0-9a-f]{{8}}\.(old|part|swap)")
    found = [path for path in folder.parent.iterdir() if stage.fullmatch(path.name) and not path.is_symlink()]
    for path in sorted(found, key=lambda path: path.suffix):
        if path.suffix == ".part":
            shutil.rmtree(path, ignore_errors=True)
        elif not folder.exists():
            path.rename(folder)
        else:
            # The list goes last, so that a kill here leaves the rest known.
            for name in sorted(_ours(path), key=lambda name: name == WRITTEN):
                (path / name).unlink()
            _hand_back(path, folder)
    return [path for path in found if path.exists()]


def _hand_back(former: Path, present: Path) -> None:
    """Drop each file that the present folder has too, and move over any that it lacks."""
    with suppress(OSError):
        for path in list(former.iterdir()):
            twin = present / path.name
            if not os.path.lexists(twin):
                path.rename(twin)
            elif path.is_symlink() or twin.is_symlink():
                if path.is_symlink() and twin.is_symlink() and path.readlink() == twin.readlink():
                    path.unlink()
            elif path.is_dir() and twin.is_dir():
                _hand_back(path, twin)
            elif path.samefile(twin) or filecmp.cmp(path, twin, shallow=False):
                path.unlink()
        former.rmdir()


def _ours(folder: Path) -> set[str]:
    """The files that are still as they were written, and their list."""
    try:
        digests = dict(json.loads((folder / WRITTEN).read_bytes())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    listed = (path for path in folder.iterdir() if path.name in digests and path.is_file() and not path.is_symlink())
    return {WRITTEN, *(path.name for path in listed if _digest(path.read_bytes()) == digests[path.name])}


def _is_crowded(folder: Path) -> bool:
    found = 0
    for _, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        if (found := found + len(names)) > MOST_ADOPTED:
            return True
    return False


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _link(source: str, copy: str) -> None:
    try:
        os.link(source, copy)
    except OSError:
        shutil.copy2(source, copy)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Another run waits, or it would clear away this one's draft."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems lock no folder.
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
