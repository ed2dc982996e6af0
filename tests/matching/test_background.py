import subprocess
import sys
import threading

import pytest

from satir.matching.background import begin


def test_the_caller_does_the_work_while_the_background_thread_is_busy():
    started, release = threading.Event(), threading.Event()
    busy = begin(lambda: (started.set(), release.wait(30))[1])
    assert started.wait(30)
    assert begin(threading.get_ident)() == threading.get_ident()
    release.set()
    assert busy()


def test_a_thread_that_outlives_the_main_one_still_gets_its_work_done():
    script = (
        "import threading; from satir.matching.background import begin; "
        "threading.Thread(target=lambda: (threading.main_thread().join(), print(begin(lambda: 7)()))).start()"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "7\n"


def test_an_error_on_the_background_thread_reaches_the_caller():
    started = threading.Event()
    finish = begin(lambda: (started.set(), 1 / 0))
    assert started.wait(30)
    with pytest.raises(ZeroDivisionError):
        finish()
