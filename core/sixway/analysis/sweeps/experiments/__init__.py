"""The study's experiments. Each builds its pages, runs on them, and works out its own finding."""

from sixway.analysis.sweeps.experiments import (
    char_threshold,
    justext_cliff,
    main_content,
    precheck,
    sibling_gate,
    twins,
)
from sixway.analysis.sweeps.experiments.experiment import Experiment, latest_results, run_experiment
from sixway.errors import UserError

EXPERIMENTS: dict[str, Experiment] = {
    module.EXPERIMENT.name: module.EXPERIMENT
    for module in (justext_cliff, main_content, sibling_gate, char_threshold, precheck, twins)
}


def experiment_named(name: str) -> Experiment:
    if name not in EXPERIMENTS:
        raise UserError(f"There is no preset {name!r}. Choose from: {', '.join(EXPERIMENTS)}.")
    return EXPERIMENTS[name]


__all__ = ["EXPERIMENTS", "Experiment", "experiment_named", "latest_results", "run_experiment"]
