"""Gives Python the copy-on-write view of local files that OverlayFileSystem.java gives Hadoop, in the same staging folder.

It only turns a path into one in staging. The guards lie beneath it, and refuse each write that it does not turn.
Python 2.7 runs it too, through sparklift_backport.py, so it keeps to the syntax of both but for annotations.
"""

import errno
import io
import os
import re
import shutil
import stat
import threading
import uuid
from contextlib import contextmanager
from typing import Any, Callable, Dict, Iterator, List, NoReturn, Optional, Set

WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
LOG_NAME = re.compile(r"\.log(\.[\d_-]+)?$")
# Starts the plain file that stands for a link in staging, where a real one could lead a write to production.
LINK_TEXT = b"a link to "
# With its id, this tells a process from those on other machines.
PROCESS = uuid.uuid4().hex
LOCK = threading.Lock()
THREAD = threading.local()


@contextmanager
def real_files() -> Iterator[None]:
    """Within it, this thread sees the real file system."""
    outer, THREAD.is_real = getattr(THREAD, "is_real", False), True
    try:
        yield
    finally:
        THREAD.is_real = outer


def fail(code: int, name: str) -> NoReturn:
    raise OSError(code, os.strerror(code), name)


def is_within(name: str, folders: List[str]) -> bool:
    return any(name == folder or name.startswith(folder + "/") for folder in folders)


class Removals:
    """The production paths that the run has removed, shared as Removals.java shares them."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.names: Set[str] = set()
        self.entries_read: Dict[str, int] = {}

    def add(self, name: str) -> None:
        own = os.path.join(self.folder, "python-{}-{}".format(os.getpid(), PROCESS))
        with LOCK:
            os.makedirs(own, exist_ok=True)
            with open(os.path.join(own, str(len(os.listdir(own)))), "wb") as entry:
                entry.write(os.fsencode("file://" + name + "\n"))

    def refresh(self) -> None:
        for process in os.listdir(self.folder):
            while self.read_entry(process, self.entries_read.get(process, 0)):
                pass

    def read_entry(self, process: str, number: int) -> bool:
        try:
            with open(os.path.join(self.folder, process, str(number)), "rb") as entry:
                line = os.fsdecode(entry.read())
        except EnvironmentError as error:
            if error.errno != errno.ENOENT:
                raise
            return False
        if line.endswith("\n"):  # or it is still being written
            self.names.add(line[:-1])
            self.entries_read[process] = number + 1
        return line.endswith("\n")

    def hides(self, name: str) -> bool:
        while self.names and name != "/":
            if "file://" + name in self.names:
                return True
            name = os.path.dirname(name)
        return False


class Entry:
    """Stands for an os.DirEntry in a folder that the run has changed."""

    def __init__(self, folder: Any, name: Any) -> None:
        self.name, self.path = name, os.path.join(folder, name)

    def __fspath__(self) -> Any:
        return self.path

    def stat(self, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)

    def inode(self) -> int:
        return os.lstat(self.path).st_ino

    def is_symlink(self) -> bool:
        return os.path.islink(self.path)

    def is_junction(self) -> bool:
        return False

    def is_dir(self, follow_symlinks: bool = True) -> bool:
        return (follow_symlinks or not self.is_symlink()) and os.path.isdir(self.path)

    def is_file(self, follow_symlinks: bool = True) -> bool:
        return (follow_symlinks or not self.is_symlink()) and os.path.isfile(self.path)


class Entries:
    """Stands for what os.scandir returns."""

    def __init__(self, entries: List[Entry]) -> None:
        self.entries = iter(entries)

    def __iter__(self) -> "Entries":
        return self

    def __next__(self) -> Entry:
        return next(self.entries)

    def __enter__(self) -> "Entries":
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    def close(self) -> None:
        self.entries = iter(())


class Overlay:
    """Each method that is named after a function of os takes that function first, and runs within real_files."""

    def __init__(self, untouched: List[str], journal: Callable[..., None], is_logging: Callable[[], bool]) -> None:
        # Where staging is not on this machine's disk, the folder is a private one, which may only take logs.
        self.staging = os.environ["SPARKLIFT_STAGING"]
        self.takes_data = os.environ["SPARKLIFT_STAGES_DATA"] == "true"
        self.max_copy = int(os.environ["SPARKLIFT_MAX_COPY"])
        self.untouched, self.journal, self.is_logging = untouched + ["/dev", "/proc", "/sys"], journal, is_logging
        # The working folder, if the job has entered one that only the run has.
        self.entered: Optional[str] = None
        self.removals = Removals(self.staging + "/removed")
        os.makedirs(self.removals.folder, exist_ok=True)
        # It has an empty file at the name of each link that the run has made. Links.java reads it too.
        self.links = self.staging + "/links"

    def name_of(self, path: Any, follows: bool = True) -> Optional[str]:
        """Returns None for a path that is used as it is."""
        if not isinstance(path, (str, bytes, os.PathLike)) or not os.fspath(path):
            return None
        name = "/" + os.path.abspath(os.path.join(self.entered or "", os.fsdecode(path))).lstrip("/")
        if is_within(name, self.untouched):
            return None
        if os.path.isdir(self.links):
            self.require_no_own_link(os.path.join(self.entered or os.getcwd(), os.fsdecode(path)), follows)
        return name

    def require_no_own_link(self, path: str, follows: bool) -> None:
        """Goes step by step, since a later .. would hide a link."""
        steps = path.split("/")
        for count in range(2, len(steps) + follows):
            step = os.path.normpath("/".join(steps[:count]))
            if self.is_own_link(step):
                self.refuse("a use of the link {}, which the run has made".format(step))

    def is_own_link(self, name: Optional[str]) -> bool:
        return name is not None and os.path.isfile(self.links + name)

    def is_link(self, name: Optional[str]) -> bool:
        """Whether it is a link that the run may remove. It may not once it has written through it."""
        if name is None or not self.takes_data:
            return False
        return self.is_own_link(name) or os.path.islink(self.locate(name)) and not os.path.lexists(self.staged(name))

    def staged(self, name: str, scheme: str = "file") -> str:
        return self.staging + "/files/" + scheme + "/on-" + name

    def is_inherited(self, name: str) -> bool:
        if not os.path.lexists(name):
            return False
        self.removals.refresh()
        return not self.removals.hides(name)

    def locate(self, name: str) -> str:
        """Where the run's version lies, or would."""
        staged = self.staged(name)
        return name if not os.path.isfile(staged) and self.is_inherited(name) else staged

    def children(self, name: str) -> List[str]:
        names = set(os.listdir(self.locate(name)))
        if self.locate(name) == name:
            names = {child for child in names if not self.removals.hides(os.path.join(name, child))}
            if os.path.isdir(self.staged(name)):
                names.update(os.listdir(self.staged(name)))
        return sorted(names)

    def note_if_log(self, name: str) -> bool:
        """A log is staged without its past, and is not compared."""
        is_log = (self.is_logging() or bool(LOG_NAME.search(name))) and not os.path.isdir(self.locate(name))
        if is_log:
            self.journal("ignore", "file://" + name)
        return is_log

    def is_rotating_log(self, name: str) -> bool:
        """A log that the job moves by itself may be its input, and keeps its lines."""
        return self.note_if_log(name) and (self.is_logging() or not self.takes_data)

    def may_change(self, name: str) -> bool:
        """Nothing can be written through a link, a pipe or a device."""
        found = self.locate(name)
        is_plain = not os.path.lexists(found) or stat.S_IFMT(os.lstat(found).st_mode) in (stat.S_IFREG, stat.S_IFDIR)
        return is_plain and not self.is_own_link(name) and (self.takes_data or self.note_if_log(name))

    def make_parent(self, name: str) -> None:
        parent = self.locate(os.path.dirname(name))
        if not os.path.isdir(parent):
            fail(errno.ENOTDIR if os.path.exists(parent) else errno.ENOENT, name)
        os.makedirs(os.path.dirname(self.staged(name)), exist_ok=True)

    def hide(self, name: str) -> None:
        if self.is_inherited(name):
            self.removals.add(name)
            self.journal("removed", "file://" + name)

    def copy_up(self, name: str, budget: int) -> int:
        """Brings what the run sees at a name into staging, and returns what is left of the bytes that it may copy."""
        found, staged = self.locate(name), self.staged(name)
        if not self.may_change(name):
            self.refuse("moving {}, which is neither a file nor a folder".format(name))
        if os.path.isdir(found):
            os.makedirs(staged, exist_ok=True)
            for child in self.children(name):
                budget = self.copy_up(os.path.join(name, child), budget)
        elif found == name and self.is_rotating_log(name):
            open(staged, "a").close()
        elif found == name:
            budget -= os.path.getsize(name)
            if budget < 0:
                self.refuse("moving or appending to {}, which would copy more than max_copy_mb into staging".format(name))
            copy = os.path.join(self.staging, "copy-" + uuid.uuid4().hex)
            shutil.copyfile(name, copy)
            try:
                os.link(copy, staged)
            except OSError as error:
                if error.errno != errno.EEXIST:  # another process was first, and may have added to it
                    raise
            os.remove(copy)
        return budget

    def refuse(self, action: str) -> NoReturn:
        self.journal("refused", action)
        raise PermissionError("sparklift refused this in an isolated run: " + action)

    def path_to_open(self, path: Any, flags: int) -> Any:
        name = self.name_of(path)
        if name is None or not flags & WRITE_FLAGS:
            return self.path_to_read(path)
        if not self.may_change(name):
            return path
        found = self.locate(name)
        if os.path.isdir(found):
            fail(errno.EISDIR, name)
        if flags & os.O_EXCL and os.path.exists(found):
            fail(errno.EEXIST, name)
        self.make_parent(name)
        if self.note_if_log(name):
            return self.staged(name)
        self.journal("own write", "file://" + name)
        if found == name:
            if flags & os.O_TRUNC:
                open(self.staged(name), "a").close()
            else:
                self.copy_up(name, self.max_copy)
            self.hide(name)
        return self.staged(name)

    def path_to_read(self, path: Any) -> Any:
        name = self.name_of(path)
        if name is None:
            return path
        found = self.locate(name)
        is_as_in_production = found == name or not (os.path.lexists(found) or os.path.lexists(name))
        if is_as_in_production:
            return path if self.entered is None else name
        return found

    def chdir(self, real: Any, path: Any) -> None:
        name, found = self.name_of(path), self.path_to_read(path)
        real(found)
        self.entered = name if name is not None and found == self.staged(name) else None

    def getcwd(self, real: Any) -> Any:
        return self.entered or real()

    def read(self, real: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        return real(self.path_to_read(path), *args, **kwargs)

    def stat(self, real: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("follow_symlinks", True):
            return self.read(real, path, *args, **kwargs)
        return self.lstat(lambda found: real(found, *args, **kwargs), path)

    def lstat(self, real: Any, path: Any) -> Any:
        name = self.name_of(path, follows=False)
        if name is None or not self.is_own_link(name):
            return real(self.path_to_read(path))
        return os.stat_result((stat.S_IFLNK | 0o777,) + tuple(real(self.staged(name)))[1:])

    def readlink(self, real: Any, path: Any) -> Any:
        name = self.name_of(path, follows=False)
        if name is None or not self.is_own_link(name):
            return real(self.path_to_read(path))
        with open(self.staged(name), "rb") as link:
            target = link.read()[len(LINK_TEXT) :]
        return target if isinstance(path, bytes) else os.fsdecode(target)

    def symlink(self, real: Any, src: Any, dst: Any, *args: Any, **kwargs: Any) -> None:
        name = self.name_of(dst, follows=False)
        if name is None or not self.takes_data:
            real(src, dst, *args, **kwargs)
            return
        if os.path.lexists(self.locate(name)):
            fail(errno.EEXIST, name)
        self.make_link(name, src)

    def make_link(self, name: str, target: Any) -> None:
        self.make_parent(name)
        os.makedirs(os.path.dirname(self.links + name), exist_ok=True)
        shutil.rmtree(self.links + name, ignore_errors=True)  # the marks of a folder that had this name
        open(self.links + name, "w").close()
        with open(self.staged(name), "wb") as link:
            link.write(LINK_TEXT + os.fsencode(target))
        if not self.note_if_log(name):
            self.journal("own write", "file://" + name)

    def move_link(self, source: str, target: str) -> None:
        if source == target:
            return
        if not self.is_link(target):
            if not self.may_change(target):
                self.refuse("replacing {} with a link".format(target))
            self.make_room(target, False, source)
        leads_to = self.readlink(os.readlink, source)
        self.discard(target)
        self.make_link(target, leads_to)
        self.discard(source)

    def open(self, real: Any, path: Any, flags: int, *args: Any, **kwargs: Any) -> Any:
        return real(self.path_to_open(path, flags), flags, *args, **kwargs)

    def open_file(self, real: Any, path: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("opener") is not None:  # which comes back through os.open
            opener = kwargs.pop("opener")
            THREAD.is_real = False
            return named(real(opener(path, flags_of(mode) | os.O_CLOEXEC), mode, *args, **kwargs), path)
        turned = self.path_to_open(path, flags_of(mode))
        file = real(turned, mode, *args, **kwargs)
        return file if turned is path else named(file, os.fspath(path))

    def truncate(self, real: Any, path: Any, length: int) -> None:
        real(self.path_to_open(path, os.O_WRONLY), length)

    def listdir(self, real: Any, path: Any = ".") -> Any:
        name = self.name_of(path)
        if name is None:
            return real(path)
        return [os.fsencode(child) if isinstance(os.fspath(path), bytes) else child for child in self.children(name)]

    def scandir(self, real: Any, path: Any = ".") -> Any:
        name = self.name_of(path)
        if name is None:
            return real(path)
        is_as_in_production = self.locate(name) == name and not os.path.exists(self.staged(name)) and not self.removals.names
        if is_as_in_production and self.entered is None:
            return real(path)
        return Entries([Entry(os.fspath(path), child) for child in self.listdir(None, path)])

    def mkdir(self, real: Any, path: Any, mode: int = 0o777) -> None:
        name = self.name_of(path)
        if name is None:
            real(path, mode)
            return
        if os.path.lexists(self.locate(name)):
            fail(errno.EEXIST, name)
        self.make_parent(name)
        real(self.staged(name))

    def remove(self, real: Any, path: Any) -> None:
        name = self.name_of(path, follows=False)
        if name is None or not (self.is_link(name) or self.may_change(name)):
            real(path)
            return
        if stat.S_ISDIR(os.lstat(self.locate(name)).st_mode):
            fail(errno.EISDIR, name)
        self.note_if_log(name)
        self.discard(name)

    def rmdir(self, real: Any, path: Any) -> None:
        name = self.name_of(path)
        if name is None or not self.may_change(name):
            real(path)
            return
        if self.children(name):
            fail(errno.ENOTEMPTY, name)
        self.discard(name)

    def discard(self, name: str) -> None:
        self.hide(name)
        if os.path.isdir(self.staged(name)):
            os.rmdir(self.staged(name))
        elif os.path.exists(self.staged(name)):
            os.remove(self.staged(name))
        if self.is_own_link(name):
            os.remove(self.links + name)

    def rename(self, real: Any, src: Any, dst: Any) -> None:
        source, target = self.name_of(src, follows=False), self.name_of(dst, follows=False)
        if source is not None and target is not None and self.is_link(source):
            self.move_link(source, target)
            return
        source, target = self.name_of(src), self.name_of(dst)
        names = [name for name in (source, target) if name is not None]
        if not names or not all(map(self.may_change, names)) or source is None and holds_link(src):
            real(src, dst)
            return
        is_folder = stat.S_ISDIR(os.lstat(self.path_to_read(src)).st_mode)
        if source == target:
            return
        if target is not None:
            self.make_room(target, is_folder, source)
        if source is not None:
            self.make_parent(source)
            self.copy_up(source, self.max_copy)
        move(real, src if source is None else self.staged(source), dst if target is None else self.staged(target))
        for name in names:
            self.hide(name)
        if target is not None and not self.note_if_log(target):
            self.journal("moved", "file://" + (source or os.path.abspath(os.fsdecode(src))), "file://" + target)

    def make_room(self, target: str, is_folder: bool, source: Optional[str]) -> None:
        """Fails as a rename onto the target would."""
        found = self.locate(target)
        if source is not None and is_within(target, [source]):
            fail(errno.EINVAL, target)
        if os.path.exists(found) and os.path.isdir(found) != is_folder:
            fail(errno.ENOTDIR if is_folder else errno.EISDIR, target)
        if os.path.isdir(found) and self.children(target):
            fail(errno.ENOTEMPTY, target)
        self.make_parent(target)

    def set_attribute(self, real: Any, path: Any, *args: Any, **kwargs: Any) -> None:
        """Attributes are no part of a comparison, so none is set."""
        name = self.name_of(path)
        if name is None:
            real(path, *args, **kwargs)
        else:
            os.stat(self.locate(name))

    def functions(self) -> Dict[int, Any]:
        """Returns what takes the place of each function, by that one's id."""
        methods = {
            "access listxattr getxattr": self.read,
            "stat": self.stat,
            "lstat": self.lstat,
            "readlink": self.readlink,
            "symlink": self.symlink,
            "open": self.open,
            "truncate": self.truncate,
            "chdir": self.chdir,
            "getcwd": self.getcwd,
            "listdir": self.listdir,
            "scandir": self.scandir,
            "mkdir": self.mkdir,
            "remove unlink": self.remove,
            "rmdir": self.rmdir,
            "rename replace": self.rename,
            "chmod chown utime setxattr": self.set_attribute,
        }
        overlaid = [Overlaid(io, "open", self.open_file)]
        for names, method in methods.items():
            overlaid += [Overlaid(os, name, method) for name in names.split() if hasattr(os, name)]
        return {id(function.real): function for function in overlaid}


class Overlaid:
    """A function that goes through the overlay. Like a built-in, it does not bind as a method."""

    def __init__(self, module: Any, name: str, method: Any) -> None:
        self.real, self.method = getattr(module, name), method
        self.__name__, self.__module__ = name, module.__name__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        is_relative_to_descriptor = any(name.endswith("dir_fd") and value is not None for name, value in kwargs.items())
        if is_relative_to_descriptor or getattr(THREAD, "is_real", False):
            return self.real(*args, **kwargs)
        kwargs = {"path" if name == "file" else name: value for name, value in kwargs.items() if not name.endswith("dir_fd")}
        with real_files():
            return self.method(self.real, *args, **kwargs)

    def __reduce__(self) -> str:
        """A closure that names the function gets the worker's own."""
        return self.__name__


def flags_of(mode: str) -> int:
    creation = {"w": os.O_CREAT | os.O_TRUNC, "a": os.O_CREAT | os.O_APPEND, "x": os.O_CREAT | os.O_EXCL}
    flags = sum(creation.get(letter, 0) for letter in set(mode))
    return flags | (os.O_RDWR if "+" in mode else os.O_WRONLY if flags else os.O_RDONLY)


def named(file: Any, name: Any) -> Any:
    """Gives an open file the name that the job knows."""
    buffered = getattr(file, "buffer", file)
    getattr(buffered, "raw", buffered).name = name
    return file


def holds_link(path: Any) -> bool:
    entries = (os.path.join(folder, name) for folder, folders, files in os.walk(path) for name in folders + files)
    return os.path.islink(path) or any(map(os.path.islink, entries))


def move(rename: Any, source: Any, target: Any) -> None:
    """Staging and the scratch folder may be on different disks."""
    try:
        rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        if os.path.isdir(target):
            os.rmdir(target)
        shutil.move(source, target)
