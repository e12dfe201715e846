"""On two executor processes on loopback. TEXTRAL_SPARK_ROWS sets the size of the job that loses one."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
import textral
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from textral.spark import classify

ROWS = int(os.environ.get("TEXTRAL_SPARK_ROWS", 60_000))
FILES = 24
FIELDS = ["domain", "nearest", "distance", "threshold", "confidence", "error"]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    temporary_directory = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(temporary_directory)
        for name, value in {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}.items():
            patch.setenv(name, value)
        settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.sql.shuffle.partitions": "2"}
        session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
        yield session
        session.stop()


def get_fields(verdicts):
    return [[getattr(verdict, name) for name in FIELDS] for verdict in verdicts]


def test_texts_get_the_librarys_verdicts_and_bad_ones_an_error(spark, library, inbox):
    rows = [
        (index, "mine", text)
        for index, text in enumerate([*(text.encode() for text in inbox), None, b"", b"goal \xff"])
    ]
    frame = (
        spark.createDataFrame(rows, "id int, Domain string, raw binary")
        .withColumn("body", F.col("raw").cast("string"))
        .drop("raw")
    )
    with pytest.raises(ValueError, match="prefix"):
        classify(frame, library, "body")
    with pytest.raises(TypeError, match="int"):
        classify(frame, library, "id")
    result = classify(frame, library, "body", prefix="new_")
    assert result.columns == [*frame.columns, *(f"new_{name}" for name in FIELDS)]
    actual = [list(row[2:]) for row in sorted(result.drop("body").collect())]
    assert actual == [*get_fields(library.classify([*inbox, None, ""])), [None] * 5 + ["the text is not valid UTF-8"]]


def test_files_are_read_and_a_bad_one_fails_no_task(spark, root):
    directory = root / "tests" / "fixtures" / "documents"
    rows = sorted(
        classify(spark.read.format("binaryFile").load(str(directory)), column="content").drop("content").collect()
    )
    assert get_fields(rows) == get_fields(textral.Library.starter().classify_files(directory))
    by_name = {os.path.basename(row.path): row for row in rows}
    assert (
        by_name["article.pdf"].nearest
        and by_name["article.doc"].nearest
        and "password" in by_name["password.pdf"].error
    )


def test_library_is_loaded_once_by_each_executor_and_not_by_each_task(spark, library, tmp_path):
    log, (restore, content) = str(tmp_path / "loads"), library.__reduce__()

    class Logged(textral.Library):
        def __reduce__(self):
            source = "print(file=open(log, 'a'), flush=True) or restore(*content)"
            return eval, (source, {"log": log, "restore": restore, "content": content})

    frame = spark.range(40, numPartitions=20).withColumn("text", F.lit("goal"))
    assert {row.nearest for row in classify(frame, Logged(library._model)).collect()} == {"sports"}
    # Spark may replace a Python process now and then.
    assert 1 <= len((tmp_path / "loads").read_text()) <= 4


def is_executor(process):
    with suppress(psutil.NoSuchProcess):
        return "--executor-id" in process.cmdline()


def test_rows_are_written_exactly_once_when_an_executor_is_killed(spark, library, inbox, tmp_path):
    source, target = str(tmp_path / "in"), str(tmp_path / "out")
    text = F.array(*map(F.lit, inbox))[(F.col("id") % len(inbox)).cast("int")]
    spark.range(ROWS, numPartitions=FILES).withColumn("text", text).write.parquet(source)
    tracker = spark.sparkContext.statusTracker()
    frame = classify(spark.read.parquet(source), library)
    spark.conf.set("spark.sql.files.minPartitionNum", FILES)

    executor = next(filter(is_executor, psutil.Process().children(recursive=True)))

    def find_active_stage():
        stages = filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()))
        return next((stage for stage in stages if stage.numCompletedTasks >= 4 and stage.numActiveTasks >= 2), None)

    with ThreadPoolExecutor() as pool:
        job = pool.submit(frame.write.parquet, target)
        while not (stage := find_active_stage()):
            assert not job.done(), job.result()
            time.sleep(0.01)
        executor.kill()
        job.result()
    assert tracker.getStageInfo(stage.stageId).numFailedTasks >= 1

    written = spark.read.parquet(target)
    assert tuple(written.agg(F.count("id"), F.count_distinct("id"), F.min("id"), F.max("id")).first()) == (
        ROWS,
        ROWS,
        0,
        ROWS - 1,
    )
    kinds = sorted(written.select(F.col("id") % len(inbox), *FIELDS).distinct().collect())
    assert get_fields(kinds) == get_fields(library.classify(inbox))


def test_columns_are_joined_and_rows_are_kept_by_any_of_their_domains(spark, corpus, inbox):
    texts, labels = corpus
    mixed = [(f"{texts[index]} {texts[-index]}", [labels[index], labels[-index]]) for index in range(1, 7)]
    library = textral.Library.build(texts + [text for text, _ in mixed], labels + [both for _, both in mixed])
    rows = [(0, inbox[1], inbox[3]), (1, None, inbox[2]), (2, "zyzzyva", None), (3, inbox[3], None)]
    frame = spark.createDataFrame(rows, "id int, subject string, body string")
    result = classify(frame, library, ["subject", "body"], precision=0.8, only=["Sports", "_none"])
    assert result.columns == [*frame.columns, *FIELDS, "domains"]
    assert {row.id: sorted(row.domains) for row in result.collect()} == {0: ["economy", "sports"], 2: []}


def test_spark_reads_its_parquet_back_with_the_verdicts(spark, library, tmp_path):
    frame = spark.sql("SELECT 'A late goal won the match' AS text, timestamp'9999-12-31 00:00:00' AS until")
    frame.write.parquet(str(tmp_path / "in"))
    library.classify_files(tmp_path / "in", keep_columns=True, output=tmp_path / "out.parquet")
    actual = spark.read.parquet(str(tmp_path / "out.parquet")).select(F.year("until"), "nearest")
    assert [tuple(row) for row in actual.collect()] == [(9999, "sports")]
