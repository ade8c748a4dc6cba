"""Written by sparklift install. Imports the PySpark of the Spark that this script is to run on.

The old Spark may run on Python 2, so this file has to as well.
"""

import glob
import importlib
import json
import os
import subprocess
import sys

stand_in = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
script = os.path.basename((getattr(sys, "argv", None) or [""])[0])
choice = json.loads(
    subprocess.check_output(
        [os.path.join(stand_in, "bin", "spark-submit"), "--name", script, "--version"],
        env=dict(os.environ, SPARKLIFT_DRY_RUN="json"),
    ).decode("utf-8")
)
# The JVM that this process starts must be of the same Spark.
os.environ["SPARKLIFT_PYSPARK"] = choice["side"]

python = os.path.join(choice["home"], "python")
unpacked = os.path.isfile(os.path.join(python, "pyspark", "__init__.py"))
package = python if unpacked else os.path.join(python, "lib", "pyspark.zip")
if not os.path.exists(package):
    raise ImportError(choice["home"] + " has no PySpark")
sys.path[:0] = [package] + glob.glob(os.path.join(python, "lib", "py4j-*.zip"))

# An import gives whatever stands under its name when the module has run.
this_module = sys.modules.pop(__name__)
importlib.import_module(__name__)
