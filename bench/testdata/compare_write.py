"""Writes the inputs of the comparison's benchmarks: spark-submit compare_write.py DIR SHAPE:ROWS:VARIANT..."""

import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()

for name in sys.argv[2:]:
    shape, count, variant = name.split(":")
    rows = int(count)
    # Each variant has the rows in another order, and in another number of files.
    step, files = (7919, 4) if variant == "old" else (104729, 3)
    ids = spark.range(0, rows, 1, files).selectExpr(f"id * {step} % {rows} + {rows if variant == 'other' else 0} as id")
    shift = 3600 if variant == "shifted" else 0
    change = {"some": "+ if(id % 100 = 0, 1, 0)", "all": "+ 1", "noise": "* 1.000000000001D"}.get(variant, "")
    amount = f"(abs(hash(id, 1) % 1000000) + 1) / 7D {change} as amount"
    columns = {
        "plain": [
            "int(abs(hash(id, 2) % 100000)) as customer", amount, "concat('country ', abs(hash(id, 3) % 200)) as country",
            "if(id % 10 = 0, null, concat('order ', hex(hash(id, 4)), '-', id)) as note", "date_add(date'2020-01-01', int(id % 1000)) as day",
            f"cast({1600000000 + shift} + id as timestamp) as at", "cast(hash(id, 5) % 100000 / 100 as decimal(12,2)) as price"],
        "wide": [amount] + [
            [f"hash(id, {i}) % 1000", f"hash(id, {i}) / 3D", f"concat('v', hash(id, {i}) % 50)"][i % 3] + f" as c{i}" for i in range(298)],
        "nested": [
            f"named_struct('amount', {amount.rsplit(' as ')[0]}, 'city', concat('city ', id % 500)) as detail",
            "slice(array(id, id % 7, null, hash(id), 5), 1, int(id % 6)) as numbers", "map('a', string(id % 100), concat('k', id % 3), 'x') as tags",
            "array(named_struct('sku', id % 5000, 'n', 1), named_struct('sku', id % 77, 'n', 2)) as items"],
    }[shape if shape in ("wide", "nested") else "plain"]
    frame = ids.selectExpr("id", *columns)
    writer = (frame.select("country", "amount") if shape == "keyless" else frame).write.mode("overwrite").option("header", "true")
    # Spark 2.4 and 3.5 would write null and timestamps in text differently.
    writer.option("nullValue", "-").option("timestampFormat", "yyyy-MM-dd HH:mm:ss")
    writer.format(shape if shape in ("csv", "json") else "parquet").save(sys.argv[1] + "/" + name.replace(":", "-"))
