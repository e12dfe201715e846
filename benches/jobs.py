"""Print the seconds that the package takes for one job of bindings.py: jobs.py JOB TASK."""

import os
import sys
import time
from pathlib import Path

import textral
from tasks import read_rows

PARQUET_FILES = 16


def measure_python(job: str, task: Path) -> float:
    """Includes loading the library, as the command line's time does."""
    texts = [row["text"] for row in read_rows(task / "test.jsonl")]
    start = time.perf_counter()
    library = textral.Library.open(task / "library")
    verdicts = library.classify(texts) if job == "classify" else library.classify_files(task / "test.jsonl")
    assert len(verdicts) == len(texts)
    return time.perf_counter() - start


def measure_spark(task: Path) -> float:
    """Uses one executor per core, and excludes their start-up. Each row must equal the command line's."""
    from pyspark.sql import SparkSession
    from textral.spark import classify

    os.chdir(task)
    builder = SparkSession.builder.master(f"local-cluster[{os.cpu_count()},1,2048]")
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.executor.memory": "2g"}
    spark = builder.config(map=dict(settings)).getOrCreate()
    source, target = str(task / "many.parquet"), str(task / "verdicts.parquet")
    spark.read.json(str(task / "many.jsonl"), "id string, text string").coalesce(PARQUET_FILES).write.parquet(source)

    start = time.perf_counter()
    classify(spark.read.parquet(source), task / "library").drop("text").write.parquet(target)
    seconds = time.perf_counter() - start

    written = spark.read.parquet(target)
    printed = spark.read.json(str(task / "printed.jsonl"), written.schema)
    if not (written.exceptAll(printed).isEmpty() and printed.exceptAll(written).isEmpty()):
        sys.exit("Spark's rows differ from the command line's")
    spark.stop()
    return seconds


if __name__ == "__main__":
    job, task = sys.argv[1], Path(sys.argv[2])
    print(measure_spark(task) if job == "spark" else measure_python(job, task))
