"""Stages the SQLite databases that a driver opens. It works on a copy, and the rows that it has changed are its output.

The files themselves cannot be compared, since they hold the library's version and the traces of earlier states.
"""

import atexit
import filecmp
import json
import os
import shutil
import tempfile
import urllib.parse
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any, Callable, Dict, Tuple

from sparklift_overlay import Overlay, real_files

# SQLite keeps committed changes in the first, and what undoes a crashed change in the second.
JOURNALS = ("-wal", "-journal")
SHARED_MEMORY = "-shm"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def spell_blob(blob: bytes) -> Dict[str, str]:
    return {"blob": blob.hex()}


def definitions_in(connection: Any) -> Dict[str, str]:
    entries = connection.execute("SELECT type || ' ' || name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite~_%' ESCAPE '~'")
    return dict(entries, user_version=str(connection.execute("PRAGMA user_version").fetchone()[0]))


def rows_in(connection: Any, table: str) -> "Counter[str]":
    rows = connection.execute("SELECT * FROM " + quoted(table))
    columns = [column[0] for column in rows.description]
    return Counter(json.dumps(dict(zip(columns, row)), default=spell_blob) for row in rows)


class Databases:
    def __init__(self, overlay: Overlay, connect: Callable[[str], Any]) -> None:
        self.overlay, self.connect = overlay, connect
        # Where a copy of production's version lies, by each database's name.
        self.originals: Dict[str, str] = {}
        self.driver = os.getpid()
        atexit.register(self.write_changes)

    @real_files()
    def turn(self, database: str) -> str:
        """Returns what to open in its place. What it cannot stage stays as it is, and meets the guard."""
        is_uri = database.startswith("file:")
        path, query = split_uri(database) if is_uri else (database, "")
        name = None if path == ":memory:" or "mode=memory" in query else self.overlay.name_of(path)
        if name is None or os.getpid() != self.driver or not self.overlay.takes_data or not self.overlay.may_change(name):
            return database
        if name not in self.originals:
            self.copy(name)
        staged = self.overlay.staged(name)
        return "file:{}?{}".format(urllib.parse.quote(staged), query) if is_uri else staged

    def copy(self, name: str) -> None:
        overlay, original = self.overlay, os.path.join(tempfile.mkdtemp(), "original")
        overlay.make_parent(name)
        is_productions = overlay.locate(name) == name
        for ending in ("", *JOURNALS):
            file = name + ending
            if is_productions and overlay.locate(file) == file:
                overlay.copy_up(file, overlay.max_copy)
                shutil.copyfile(overlay.staged(file), original + ending)
            elif os.path.isfile(file) and os.path.getsize(file) <= overlay.max_copy:
                shutil.copyfile(file, original + ending)
        for ending in ("", *JOURNALS, SHARED_MEMORY):
            overlay.journal("ignore", "file://" + name + ending)
        overlay.journal("own write", "file://" + name)
        overlay.journal("rows opened")  # the run counts only once they are closed
        self.originals[name] = original

    @real_files()
    def write_changes(self) -> None:
        for name, original in self.originals.items() if os.getpid() == self.driver else ():
            staged = self.overlay.staged(name)
            if not is_unchanged(original, staged):
                with closing(self.open(original)) as before, closing(self.open(staged)) as after:
                    self.compare(name, before, after)
            self.overlay.journal("rows closed")

    def open(self, path: str) -> Any:
        connection = self.connect(path if os.path.exists(path) else ":memory:")
        connection.text_factory = lambda text: text.decode("utf-8", "surrogateescape")
        return connection

    def compare(self, name: str, before: Any, after: Any) -> None:
        folder = self.overlay.staged(name, "sqlite")
        os.makedirs(folder, exist_ok=True)
        was, now = definitions_in(before), definitions_in(after)
        for entry in {*was, *now}:
            if was.get(entry) != now.get(entry):
                self.overlay.journal("catalog", "sqlite://" + name, entry, now.get(entry, "dropped"))
            kind, _, table = entry.partition(" ")
            if kind == "table":
                old, new = (rows_in(side, table) if entry in known else Counter() for side, known in ((before, was), (after, now)))
                file = urllib.parse.quote(table, safe="")
                write_rows(Path(folder, file + ".added.jsonl"), new - old)
                write_rows(Path(folder, file + ".removed.jsonl"), old - new)


def split_uri(uri: str) -> Tuple[str, str]:
    parts = urllib.parse.urlsplit(uri)
    return urllib.parse.unquote(parts.path), parts.query


def is_unchanged(original: str, staged: str) -> bool:
    has_journal = any(os.path.exists(staged + ending) for ending in JOURNALS)
    return not has_journal and os.path.exists(original) and os.path.exists(staged) and filecmp.cmp(original, staged, shallow=False)


def write_rows(path: Path, rows: "Counter[str]") -> None:
    """A file that an earlier run of a pipeline has left counts for this one only if it is touched."""
    text = "".join(row + "\n" for row in sorted(rows.elements()))
    if text != (path.read_text() if path.exists() else ""):
        path.write_text(text)
