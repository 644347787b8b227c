"""The ACNN paper's random search over optimisation and architecture settings, on the dev data alone."""

import shutil
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState

from disfl_core.models.card import Card
from disfl_core.training.data import TrainingData
from disfl_core.training.loop import print_epoch
from disfl_core.training.run import Request, train
from disfl_core.training.run_files import state_file


def _convolutional(trial: optuna.Trial, kernels: list[int]) -> dict[str, Any]:
    reach = [
        (trial.suggest_int(f"left_{layer}", 2, 6), trial.suggest_int(f"right_{layer}", 2, 8)) for layer in (1, 2, 3)
    ]
    return {
        "learning_rate": trial.suggest_float("learning_rate", 5e-4, 4e-3, log=True),
        "weight_decay": trial.suggest_float("weight_decay", 0.03, 0.8, log=True),
        "dropout": trial.suggest_float("dropout", 0.2, 0.6),
        "embedding_size": trial.suggest_categorical("embedding_size", [100, 200, 290]),
        "kernels": trial.suggest_categorical("kernels", kernels),
        "contexts": [[[left, right], [left // 2, (right + 1) // 2]] for left, right in reach],
    }


def _pointer(trial: optuna.Trial) -> dict[str, Any]:
    return {
        "learning_rate": trial.suggest_float("learning_rate", 8e-4, 5e-3, log=True),
        "weight_decay": trial.suggest_float("weight_decay", 0.03, 0.5, log=True),
        "dropout": trial.suggest_float("dropout", 0.15, 0.5),
        "embedding_size": trial.suggest_categorical("embedding_size", [48, 96, 128]),
        "hidden_size": trial.suggest_categorical("hidden_size", [96, 128, 160]),
        "layers": trial.suggest_int("layers", 1, 3),
    }


SPACES: dict[str, Callable[[optuna.Trial], dict[str, Any]]] = {
    "acnn": lambda trial: _convolutional(trial, [60, 120, 180]),
    "cnn": lambda trial: _convolutional(trial, [240, 400, 570]),
    "pointer": _pointer,
    "crf": lambda trial: {name: trial.suggest_float(name, 0.05, 5, log=True) for name in ("l1", "l2")},
    "transformer": lambda trial: {
        "learning_rate": trial.suggest_float("learning_rate", 3e-5, 4e-4, log=True),
        "dropout": trial.suggest_float("dropout", 0.05, 0.2),
    },
}


def _stop_if_behind(trial: optuna.Trial, row: dict[str, float]) -> None:
    print_epoch(row)
    trial.report(row["f1"], int(row["epoch"]))
    if trial.should_prune():
        raise optuna.TrialPruned


def tune(
    architecture: str,
    data: TrainingData,
    folder: Path,
    trials: int,
    minutes: float | None,
    fixed: Mapping[str, Any],
    seed: int = 1,
) -> optuna.Study:
    """Run until the study in `folder` has `trials` finished trials. The best checkpoint is kept in `folder`/best."""
    folder.mkdir(parents=True, exist_ok=True)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    storage = JournalStorage(JournalFileBackend(str(folder / "study.log")))
    pruner = optuna.pruners.MedianPruner(n_startup_trials=2)
    study = optuna.create_study(
        storage=storage, pruner=pruner, study_name=architecture, direction="maximize", load_if_exists=True
    )
    # A resumed search must not draw its first trials again.
    study.sampler = optuna.samplers.RandomSampler(seed + len(study.trials))

    def objective(trial: optuna.Trial) -> float:
        settings = {**SPACES[architecture](trial), **fixed}
        trial.set_user_attr("settings", settings)
        output = folder / f"trial-{trial.number}"
        try:
            card: Card = train(
                Request(architecture, output, settings, seed), data, on_epoch=partial(_stop_if_behind, trial)
            )
            f1 = max(row["f1"] for row in card.curve)
            if all(f1 > (done.value or 0) for done in study.get_trials(states=[TrialState.COMPLETE])):
                shutil.rmtree(folder / "best", ignore_errors=True)
                output.rename(folder / "best")
            return f1
        finally:
            shutil.rmtree(output, ignore_errors=True)
            state_file(output).unlink(missing_ok=True)

    finished = len(study.get_trials(states=[TrialState.COMPLETE, TrialState.PRUNED]))
    study.optimize(objective, max(0, trials - finished), None if minutes is None else 60 * minutes)
    return study
