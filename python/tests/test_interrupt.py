import linecache
import signal
from contextlib import contextmanager

import pytest
from textral import Library

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="the signals come from a Unix timer")


@pytest.fixture(scope="module")
def large(corpus):
    texts, labels = corpus
    return [f"{text} copy{copy}" for copy in range(1000) for text in texts], labels * 1000


@contextmanager
def interrupt_during(call):
    """Raise on the second signal: a call that ignores signals still delivers one, when it returns."""
    received = []

    def handle(_, frame):
        if call in linecache.getline(frame.f_code.co_filename, frame.f_lineno or 0):
            received.append(call)
            if len(received) == 2:
                raise KeyboardInterrupt

    previous_handler = signal.signal(signal.SIGALRM, handle)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)


@pytest.mark.parametrize("threads", [1, 2])
def test_interrupted_build_prints_nothing_and_the_next_succeeds(large, corpus, library, inbox, threads, capfd):
    with interrupt_during("Model.build("):
        Library.build(*large, threads=threads)
    assert capfd.readouterr().err == ""
    assert Library.build(*corpus, threads=threads).classify(inbox) == library.classify(inbox)


def test_interrupted_indexing_restarts(large, inbox, tmp_path):
    Library.build(*large).save(path := tmp_path / "lib")
    library = Library.open(path)
    with interrupt_during("_model.similar("):
        library.similar(inbox[1])
    # If the indexing had completed, the next call would not read the file.
    moved_path = path.rename(tmp_path / "away")
    with pytest.raises(FileNotFoundError):
        library.similar(inbox[1])
    moved_path.rename(path)
    assert {neighbour.domain for neighbour in library.similar(inbox[1])} == {"sports"}
