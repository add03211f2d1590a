"""Starts Spark for the tests and the benchmark: two executor processes, on loopback alone."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyspark
from pyspark.sql import SparkSession

import oddsmith


@contextmanager
def local_spark(executor_megabytes: int, java_options: str = "") -> Iterator[Any]:
    installed = Path(pyspark.__file__).parent
    with TemporaryDirectory() as folder:
        # A local cluster writes under its home, so it gets one of its own.
        home = Path(folder)
        for part in ("bin", "jars", "python"):
            (home / part).symlink_to(installed / part)
        (home / "RELEASE").touch()
        scala = next(installed.glob("jars/spark-core_*")).name.split("_")[1].split("-")[0]
        os.environ.update(
            SPARK_HOME=folder,
            SPARK_LOCAL_DIRS=folder,
            SPARK_LOCAL_IP="127.0.0.1",
            SPARK_LOCAL_HOSTNAME="127.0.0.1",
            SPARK_SCALA_VERSION=scala,
            PYSPARK_PYTHON=sys.executable,
        )
        settings = {
            "spark.master": f"local-cluster[2,1,{executor_megabytes}]",
            "spark.executor.memory": f"{executor_megabytes}m",
            "spark.executorEnv.PYTHONPATH": str(Path(oddsmith.__file__).parent.parent),
            "spark.driver.extraJavaOptions": java_options,
            "spark.executor.extraJavaOptions": java_options,
            "spark.log.level": "OFF",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.master.rest.enabled": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(home / "warehouse"),
            # Wait for both executors, however busy the machine is.
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime": "600s",
            "spark.cores.max": "2",
            "spark.network.timeout": "600s",
            "spark.worker.timeout": "600",
            "spark.python.authenticate.socketTimeout": "600s",
        }
        session = SparkSession.Builder().config(map=settings).getOrCreate()
        try:
            yield session
        finally:
            session.stop()
