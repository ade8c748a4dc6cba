"""Runs a PySpark driver or worker with its own writes, subprocesses and connections refused.

The agent starts it as `python guard.py SCRIPT ARGS...` or `python guard.py -m MODULE ARGS...`.
Python 3.7 has no audit hooks, so the functions are wrapped; later versions get a hook as well,
which also sees what C code opens through Python.
"""

import _posixsubprocess
import functools
import importlib.machinery
import io
import os
import runpy
import socket
import subprocess
import sys
import sysconfig
import types
from typing import Any, Callable, Dict, Iterator, List, NoReturn, Optional

JOURNAL = os.open(os.environ["SPARKLIFT_JOURNAL"], os.O_WRONLY | os.O_APPEND)
WRITABLE = os.environ["SPARKLIFT_WRITABLE"].split("\n")
ALLOWED = [entry for entry in os.environ["SPARKLIFT_ALLOWED"].split("\n") if entry]
STANDARD_LIBRARY = os.path.realpath(os.path.dirname(os.__file__))
STANDARD_EXTENSIONS = [os.path.join(STANDARD_LIBRARY, "lib-dynload"), sysconfig.get_config_var("DESTSHARED") or ""]
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
DEVICES = ("/dev/null", "/dev/stdout", "/dev/stderr")

# Native code that only computes, or that writes through Python's own files.
COMPUTING = """numpy pandas scipy sklearn numexpr bottleneck pyarrow.lib pyarrow._compute pyarrow._fs pyarrow._hdfsio
    yaml _yaml markupsafe simplejson ujson regex zstandard psutil google._upb google.protobuf""".split()
# The parts of the standard library that open files in C.
STANDARD_DATABASES = ("_dbm", "_gdbm")
# They start uname or ldconfig to learn about the machine.
PROBING = ("platform", "uuid", "ctypes.util", "numpy.testing")
# They start an interpreter that only removes multiprocessing's semaphores.
TRACKING = ("multiprocessing.resource_tracker", "multiprocessing.semaphore_tracker")

Check = Callable[..., None]
# The guarded form of each function, by the real one's id.
GUARDED: Dict[int, Any] = {}


def refuse(action: str, entry: str) -> NoReturn:
    """Journals the refusal first, since the job may catch the error."""
    text = '{} (allow: "{}")'.format(action, entry)
    escaped = text.replace("%", "%25").replace("\t", "%09").replace("\n", "%0A")
    os.write(JOURNAL, ("refused\t" + escaped + "\n").encode("utf-8", "replace"))
    raise PermissionError("sparklift refused this in an isolated run: " + text)


def is_inside(name: str, parents: Any, separator: str) -> bool:
    return any(name == parent or name.startswith(parent + separator) for parent in parents if parent)


def callers() -> Iterator[Dict[str, Any]]:
    """Yields the globals of each frame outside this file, innermost first."""
    frame: Any = sys._getframe()
    while frame is not None:
        if frame.f_globals is not globals():
            yield frame.f_globals
        frame = frame.f_back


def called_through(modules: Any) -> bool:
    return any(is_inside(str(caller.get("__name__")), modules, ".") for caller in callers())


def resolve(path: Any, dir_fd: Optional[int], follow: bool) -> str:
    name = os.fsdecode(path)
    if dir_fd is not None and not os.path.isabs(name):
        name = os.path.join(os.path.realpath("/dev/fd/{}".format(dir_fd)), name)
    folder, last = os.path.split(name)
    if follow or last in ("", ".", ".."):
        return str(os.path.realpath(name))
    return str(os.path.join(os.path.realpath(folder), last))


def check_write(path: Any, dir_fd: Optional[int] = None, follow: bool = True) -> None:
    if isinstance(path, int):
        path = "/dev/fd/{}".format(path)
    elif os.fsdecode(path) in DEVICES:
        return
    real = resolve(path, dir_fd, follow)
    if not is_inside(real, WRITABLE, "/"):
        refuse("a write to {} from Python".format(real), os.path.dirname(real))


def check_open(file: Any, mode: str = "r", *_: Any, **__: Any) -> None:
    if not isinstance(file, int) and set(mode) & set("wax+"):
        check_write(file)


def check_os_open(path: Any, flags: int, *_: Any, dir_fd: Optional[int] = None, **__: Any) -> None:
    if flags & WRITE_FLAGS:
        check_write(path, dir_fd)


def check_change(path: Any, *_: Any, dir_fd: Optional[int] = None, **__: Any) -> None:
    check_write(path, dir_fd)


def check_entry(path: Any, *_: Any, dir_fd: Optional[int] = None, **__: Any) -> None:
    check_write(path, dir_fd, follow=False)


def check_mkdir(path: Any, *_: Any, dir_fd: Optional[int] = None, **__: Any) -> None:
    if not os.path.exists(resolve(path, dir_fd, follow=False)):
        check_entry(path, dir_fd=dir_fd)


def check_both(src: Any, dst: Any, *, src_dir_fd: Optional[int] = None, dst_dir_fd: Optional[int] = None, **_: Any) -> None:
    check_entry(src, dir_fd=src_dir_fd)
    check_entry(dst, dir_fd=dst_dir_fd)


def check_symlink(src: Any, dst: Any, *_: Any, dir_fd: Optional[int] = None, **__: Any) -> None:
    check_entry(dst, dir_fd=dir_fd)


def check_program(args: Any, *_: Any, **__: Any) -> None:
    words = os.fsdecode(args).split() if isinstance(args, (str, bytes, os.PathLike)) else list(args)
    name = os.path.basename(os.fsdecode(words[0])) if words else ""
    if "program:" + name not in ALLOWED and not called_through(PROBING):
        refuse("a subprocess, " + name, "program:" + name)


def check_fork_exec(args: Any, *_: Any) -> None:
    """multiprocessing and joblib start their interpreters past Popen."""
    if next(callers()).get("__name__") != "subprocess" and not called_through(TRACKING):
        check_program(args)


def check_database(database: Any, *_: Any, **__: Any) -> None:
    name = os.fsdecode(database)
    if name.startswith("file:"):
        name = name[len("file:") :].partition("?")[0]
    if name not in ("", ":memory:"):
        check_write(name)


def addresses_of(entry: str) -> List[str]:
    """Spells an entry of the form host:port with each address of the host."""
    host, _, port = entry.rpartition(":")
    try:
        return ["{}:{}".format(*found[4]) for found in socket.getaddrinfo(host, int(port))]
    except (OSError, ValueError):
        return []


def check_connection(address: Any) -> None:
    target = "{}:{}".format(*address) if isinstance(address, tuple) else str(address)
    if target in ALLOWED or called_through(ALLOWED) or any(target in addresses_of(entry) for entry in ALLOWED):
        return
    for caller in callers():
        module, file = str(caller.get("__name__")), str(caller.get("__file__"))
        if is_inside(module, ("py4j", "pyspark"), "."):
            return
        if "-packages" in file or not os.path.realpath(file).startswith(STANDARD_LIBRARY):
            break
    refuse("a connection to {} from Python".format(target), target)


class Checked:
    """A function with a check before it. Like a built-in, and unlike a closure, it does not bind as a method."""

    def __init__(self, function: Any, check: Check, module: str) -> None:
        self.function, self.check = function, check
        self.__name__, self.__module__ = function.__name__, module

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.check(*args, **kwargs)
        return self.function(*args, **kwargs)

    def __reduce__(self) -> str:
        """A closure that names the function gets the worker's own guarded one."""
        return str(self.__name__)


def guard(owner: Any, names: str, check: Check) -> None:
    for name in names.split():
        if hasattr(owner, name):
            function = getattr(owner, name)
            GUARDED[id(function)] = Checked(function, check, owner.__name__)


def replace_guarded() -> None:
    """Also reaches the modules that took a function before this one ran, as pathlib does when a .pth file imports it."""
    modules = [module for module in sys.modules.values() if isinstance(module, types.ModuleType)]
    classes = [value for module in modules for value in vars(module).values() if isinstance(value, type)]
    for holder in (*modules, *classes):
        for name, value in list(vars(holder).items()):
            if id(value) in GUARDED:
                setattr(holder, name, GUARDED[id(value)])


def guard_method(owner: Any, name: str, check: Check) -> None:
    method = getattr(owner, name)

    def checked(self: Any, *args: Any, **kwargs: Any) -> Any:
        check(*args, **kwargs)
        return method(self, *args, **kwargs)

    setattr(owner, name, checked)


class GuardedFileIO(io.FileIO):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        check_open(*args, **kwargs)
        super().__init__(*args, **kwargs)


def guard_native_modules() -> None:
    create = importlib.machinery.ExtensionFileLoader.create_module

    def checked(loader: Any, spec: Any) -> Any:
        is_standard = is_inside(os.path.realpath(spec.origin), STANDARD_EXTENSIONS, "/") and spec.name not in STANDARD_DATABASES
        if not is_standard and not is_inside(spec.name, COMPUTING + ALLOWED, "."):
            refuse("the native library " + spec.name, spec.name.partition(".")[0])
        return create(loader, spec)

    setattr(importlib.machinery.ExtensionFileLoader, "create_module", checked)  # noqa: B010


def guard_sqlite() -> None:
    try:
        import _sqlite3
    except ImportError:
        return

    def authorize(action: int, database: Optional[str], *_: Any) -> int:
        if action == _sqlite3.SQLITE_ATTACH:  # an error here denies it
            check_database("/a computed name" if database is None else database)
        return _sqlite3.SQLITE_OK

    class Connection(_sqlite3.Connection):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            check_database(*args, **kwargs)
            super().__init__(*args, **kwargs)
            self.set_authorizer(authorize)

    GUARDED[id(_sqlite3.Connection)] = Connection
    GUARDED[id(_sqlite3.connect)] = functools.partial(_sqlite3.connect, factory=Connection)


def audit(event: str, args: Any) -> None:
    if event == "open" and not isinstance(args[0], int) and args[2] & WRITE_FLAGS and args[1] is not None:
        check_write(args[0])


def install() -> None:
    guard(io, "open", check_open)
    guard(os, "open", check_os_open)
    guard(os, "chmod chown truncate utime setxattr removexattr fchmod fchown", check_change)
    guard(os, "remove unlink rmdir mkfifo mknod lchown", check_entry)
    guard(os, "mkdir", check_mkdir)
    guard(os, "rename replace link", check_both)
    guard(os, "symlink", check_symlink)
    guard(os, "system execv execve posix_spawn posix_spawnp", check_program)
    guard(_posixsubprocess, "fork_exec", check_fork_exec)
    guard_method(subprocess.Popen, "__init__", check_program)
    guard_method(socket.socket, "connect", check_connection)
    guard_method(socket.socket, "connect_ex", check_connection)
    guard_method(socket.socket, "sendto", lambda *args: check_connection(args[-1]))
    guard_sqlite()
    guard_native_modules()
    if sys.version_info >= (3, 8):
        sys.addaudithook(audit)
    else:
        setattr(io, "FileIO", GuardedFileIO)  # noqa: B010
    replace_guarded()


def main(args: List[str]) -> None:
    install()
    if args[0] == "-m":
        sys.argv, sys.path[0] = args[1:], os.getcwd()
        runpy.run_module(args[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv, sys.path[0] = args, os.path.dirname(os.path.realpath(args[0]))
        runpy.run_path(args[0], run_name="__main__")


if __name__ == "__main__":
    main(sys.argv[1:])
