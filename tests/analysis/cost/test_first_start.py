from sixway.analysis.cost import COST_JOB
from sixway.analysis.cost.measurement import the_turn_to_measure
from sixway.runs.jobs import find_job
from sixway.startup import on_start
from sixway.store.runs import list_runs


def test_the_first_measurement_can_be_followed_from_the_start_and_comes_after_the_run(
    store, monkeypatch
):
    monkeypatch.delenv("SIXWAY_MEASURE_COST", raising=False)
    with the_turn_to_measure(store):
        on_start(store)
        job = find_job(COST_JOB)
        while "another measurement" not in job.message:
            assert not job.wait(0.1)
        assert [(run.name, run.status) for run in list_runs(store)] == [("study", "finished")]
        job.cancel()
        assert job.wait(60)
