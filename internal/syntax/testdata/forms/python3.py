"""A docstring."""
from __future__ import annotations
from .. import sibling
from pyspark.sql import (functions as F,
                         Row,)
import os.path, sys as system


@decorate(1)
async def forms(df: DataFrame, /, *rest: int, key=lambda a, *b: a, **options) -> dict[str, int] | None:
    first, (second, *others) = df.a, df["b":, ::2] = rows = yield
    total: int = -2 ** -n // 3 if not a < b <= c or d is not e and f not in g else 0o17 + 1_0.e3j
    kept = df.filter(F.col("a") > 1) \
        .select(*columns, **{"a": 1, **more})
    text = f"{df.count()!r:>{width}} {{ {'a' if b else 'c'} {total=}" r'\'' """ "a" """
    async with open(a) as file, (lock): await file.read(x async for y in ys if y for x in y)
    with (open(a) as left, open(b) as right):
        if (size := len(left)) > 1: pass; del size
        elif match:
            match[0]: int = print(type(match), file=system.stderr)
    match command.split():
        case ["go", *places] | Row(name="a" as name) if places:
            return {a: b for a, b in places}
        case _:
            raise Failure() from None
    try:
	    pass
    except* (KeyError, OSError) as error:
        global state
    else: assert a, "b"
    finally:
        pass
