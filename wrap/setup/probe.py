"""Says which Spark, Java and Python really run a job. The old Spark may run it on Python 2."""

import json
import platform
import sys

from pyspark import SparkContext

sc = SparkContext.getOrCreate()
jvm = sc._jvm
assert jvm is not None
ran = {
    "spark": sc.version,
    "scala": jvm.scala.util.Properties.versionNumberString(),
    "java": jvm.System.getProperty("java.version"),
    "java_home": jvm.System.getProperty("java.home"),
    "python": platform.python_version(),
    "python_path": sys.executable,
    "worker_python": sc.parallelize([0], 1).map(lambda _: platform.python_version()).collect()[0],
}
sc.stop()
sys.stdout.write("\nsparklift-probe " + json.dumps(ran) + "\n")
