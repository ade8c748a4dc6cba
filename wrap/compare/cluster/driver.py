"""The Spark side of `sparklift compare`: it lists, loads and queries as it is told, and writes nothing.

Requests are JSON lines on one named pipe. On the other, each gets lines that start with "r", a row of
values between tabs, and then "d" for done or "e" with an error.
"""

from __future__ import annotations

import functools
import json
import os
import queue
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession, functions

Rows = Iterable[Sequence[object]]


def without_user_types(node: Any) -> Any:
    """Replaces each user-defined type in a schema, such as a vector, with the struct that stores it."""
    if isinstance(node, list):
        return [without_user_types(member) for member in node]
    if not isinstance(node, dict):
        return node
    if node.get("type") == "udt":
        return without_user_types(node["sqlType"])
    return {key: without_user_types(value) for key, value in node.items()}


class Driver:
    """Has one method for each kind of request."""

    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark
        self.jvm = spark._jvm
        self.conf = spark._jsparkSession.sessionState().newHadoopConf()

    def locate(self, path: str) -> tuple[Any, Any]:
        located = self.jvm.org.apache.hadoop.fs.Path(path)
        return located.getFileSystem(self.conf), located

    def entries(self, path: str, inside: bool) -> Rows:
        system, located = self.locate(path)
        for status in system.listStatus(located) if inside else [system.getFileStatus(located)]:
            yield [json.dumps({"Path": status.getPath().toString(), "IsDir": status.isDirectory(), "Size": status.getLen()})]

    def read(self, path: str, offset: int, size: int) -> Rows:
        system, located = self.locate(path)
        stream = system.open(located)
        try:
            stream.seek(offset)
            sink = self.jvm.java.io.ByteArrayOutputStream()
            self.jvm.org.apache.commons.io.IOUtils.copyLarge(stream, sink, 0, size)
            return [[sink.toByteArray().hex()]]
        finally:
            stream.close()

    def sql(self, query: str, stream: bool) -> Rows:
        result = self.spark.sql(query)
        rows: Rows = result.toLocalIterator() if stream else result.collect()
        return rows

    def cache(self, view: str, query: str) -> Rows:
        """Spark would plan a view in SQL anew for each query, and with lambdas or WITH not find it in the cache."""
        return self.publish(self.spark.sql(query).persist(StorageLevel.DISK_ONLY), view)

    def publish(self, frame: DataFrame, view: str) -> Rows:
        frame.createOrReplaceTempView(view)
        return [[frame._jdf.schema().json()]]

    def load_files(self, view: str, fmt: str, schema: str, groups: list[dict[str, Any]]) -> Rows:
        frames = []
        for group in groups:
            for paths in self.by_avro_schema(group["paths"]) if fmt == "avro" else [group["paths"]]:
                frame = self.read_files(fmt, schema, group["options"], paths)
                for name, value in group["constants"].items():
                    frame = frame.withColumn(name, functions.lit(value).cast("string"))
                frames.append(frame)
        return self.publish(functools.reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), frames), view)

    def read_files(self, fmt: str, schema: str, options: dict[str, str], paths: list[str]) -> DataFrame:
        reader = self.spark.read.format(fmt).options(**options)
        frame = (reader.schema(schema) if schema else reader).load(paths)
        found = json.loads(frame._jdf.schema().json())
        if without_user_types(found) != found:
            reader._jreader.schema(self.jvm.org.apache.spark.sql.types.DataType.fromJson(json.dumps(without_user_types(found))))
            frame = reader.load(paths)
        if len(frame.inputFiles()) != len(paths):
            raise ValueError(f"Spark finds {len(frame.inputFiles())} of the {len(paths)} files, such as {paths[0]}")
        return frame

    def by_avro_schema(self, paths: list[str]) -> Iterable[list[str]]:
        """Spark reads all Avro files with the schema of one, and so would drop the others' further fields."""
        avro = self.jvm.org.apache.avro
        groups: dict[str, list[str]] = {}
        for path in paths:
            system, located = self.locate(path)
            stream = avro.file.DataFileStream(system.open(located), avro.generic.GenericDatumReader())
            groups.setdefault(stream.getSchema().toString(), []).append(path)
            stream.close()
        return groups.values()

    def table(self, name: str, fmt: str, version: str, options: dict[str, str]) -> DataFrame:
        """Opens a table by its path if a format is given, and else by its name."""
        reader = self.spark.read.options(**options)
        if fmt:
            return (reader.option("versionAsOf", version) if version else reader).format(fmt).load(name)
        frame = reader.table(name)  # which takes nothing but a name
        return self.spark.sql(f"SELECT * FROM {name} VERSION AS OF {int(version)}") if version else frame

    def load_table(self, view: str, name: str, fmt: str, version: str, options: dict[str, str]) -> Rows:
        return self.publish(self.table(name, fmt, version, options), view)

    def partitions(self, name: str, fmt: str, version: str, options: dict[str, str]) -> Rows:
        """Counts a table's partitions from its metadata."""
        frame = self.table(name, fmt, version, options)
        about = {} if fmt else {row[0]: str(row[1]).lower() for row in self.spark.sql(f"DESCRIBE EXTENDED {name}").collect()}
        if "iceberg" in (fmt, about.get("Provider")):
            return [[self.table(name + ("#partitions" if fmt else ".partitions"), fmt, version, options).count()]]
        if about.get("Partition Provider") == "catalog":
            return [[self.spark.sql(f"SHOW PARTITIONS {name}").count()]]
        return [[len({file.rpartition("/")[0] for file in frame.inputFiles()})]]


def open_pipe(path: str, flags: int, mode: str) -> IO[bytes]:
    """Does not wait for the other end, which may have been killed while Spark started."""
    descriptor = os.open(path, flags | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return os.fdopen(descriptor, mode)


def watched(requests: IO[bytes], spark: SparkSession) -> Iterator[bytes]:
    """Gives the requests, and cancels a running query as soon as no one is waiting for it."""
    lines: queue.Queue[bytes] = queue.Queue()

    def watch() -> None:
        for line in requests:
            lines.put(line)
        lines.put(b"")  # first, since what follows fails if the JVM has ended
        spark.sparkContext.cancelAllJobs()

    threading.Thread(target=watch, daemon=True).start()
    return iter(lines.get, b"")


def describe(error: Exception) -> str:
    """Gives Spark's message and its causes', without the stack."""
    messages = []
    cause = getattr(error, "java_exception", None) or getattr(error, "_origin", None)
    while cause is not None:
        messages.append(cause.toString())
        cause = cause.getCause()
    return json.dumps([message.strip().partition("\n")[0] for message in messages or [str(error)]])


def main(request_path: str, reply_path: str) -> None:
    requests, replies = open_pipe(request_path, os.O_RDONLY, "rb"), open_pipe(reply_path, os.O_WRONLY, "wb")
    spark = SparkSession.builder.getOrCreate()
    try:
        driver = Driver(spark)
        for line in watched(requests, spark):
            request = json.loads(line)
            try:
                for row in getattr(driver, request.pop("do"))(**request):
                    replies.write(b"r" + b"\t".join(v if isinstance(v, (bytes, bytearray)) else str(v).encode() for v in row) + b"\n")
                replies.write(b"d\n")
            except Exception as error:  # one output's failure is not the others'
                replies.write(b"e" + describe(error).encode() + b"\n")
            replies.flush()
    finally:
        spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
