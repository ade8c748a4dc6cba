"""Calls run(spark) of each named fixture, and writes what it gives to results.json."""

import json
import os
import runpy
import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
spark.sparkContext.setLogLevel("OFF")
results = {}
settings = dict(spark.sql("SET").collect())
for name in sys.argv[1:]:
    try:
        if name.endswith(".py"):
            result = runpy.run_path(name)["run"](spark)
        else:
            package, main = os.path.splitext(name)[0].split("/")
            result = getattr(getattr(spark._jvm, package), main).run(spark._jsparkSession)
        results[name] = f"gives {result}"
    except Exception as error:
        results[name] = f"throws {type(error).__name__}: {str(error)[:400]}"
    for key, value in spark.sql("SET").collect():  # one fixture's settings are not the next one's
        if key not in settings:
            spark.conf.unset(key)
        elif value != settings[key]:
            spark.conf.set(key, settings[key])
with open("results.json", "w") as file:
    json.dump(results, file)
