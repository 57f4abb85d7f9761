import threading

import pytest
from PySide6.QtCore import QObject

from forensics_gui.workers.jobs import Jobs, LatestQuery


@pytest.fixture
def jobs(qapp):
    owner = QObject()
    queue = Jobs(owner)
    yield queue
    queue.close()
    queue.wait()


def test_work_runs_off_the_gui_thread_and_its_result_arrives_on_it(jobs, qtbot):
    threads = []
    jobs.submit(
        lambda job: threading.current_thread(),
        lambda worker: threads.extend([worker, threading.current_thread()]),
    )
    qtbot.waitUntil(lambda: not jobs.pending)
    assert [thread is threading.main_thread() for thread in threads] == [False, True]


def test_a_failure_is_reported_and_the_next_job_runs(jobs, qtbot):
    seen = []
    jobs.submit(lambda job: 1 / 0, seen.append, lambda error: seen.append(type(error)))
    jobs.submit(lambda job: "next", seen.append)
    qtbot.waitUntil(lambda: not jobs.pending)
    assert seen == [ZeroDivisionError, "next"]


def test_cancel_stops_the_running_job_and_those_that_wait(jobs, qtbot):
    seen = []

    def work(job):
        job.part(1, 4).report("Second")
        job.cancelled.wait(60)
        job.check()

    running = jobs.submit(work, seen.append, seen.append)
    jobs.submit(seen.append, seen.append)
    qtbot.waitUntil(lambda: jobs.pending[running].fraction == 0.25)
    jobs.cancel()
    qtbot.waitUntil(lambda: not jobs.pending)
    assert seen == []


def test_a_late_answer_to_an_earlier_question_is_dropped(jobs, qtbot):
    seen, latest, answered = [], LatestQuery(jobs), threading.Event()
    latest.ask(lambda: answered.set() or "old", seen.append)
    assert answered.wait(60)
    latest.ask(lambda: "new", seen.append)
    qtbot.waitUntil(lambda: not jobs.pending)
    assert seen == ["new"]
