"""The Hugging Face Trainer, with our batch order, dev metric and sparse updates."""

import dataclasses
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import create_branch
from torch.utils.data import DataLoader
from transformers import Trainer, TrainingArguments

from ..models.checkpoint_format import follow_umask
from ..settings import check_options
from .data.batches import Batches, Examples
from .optimizer import LazyAdamW
from .recipe import Recipe

_TIE_BREAK = 1e-12


def training_arguments(recipe: Recipe, state_folder: Path) -> TrainingArguments:
    known = [field.name for field in dataclasses.fields(TrainingArguments) if field.init]
    check_options(recipe.trainer, known, "trainer")
    for field in dataclasses.fields(TrainingArguments):
        if type(field.default) in (int, float, bool) and isinstance(recipe.trainer.get(field.name), str):
            raise ValueError(f"trainer.{field.name} must be like {field.default}, not {recipe.trainer[field.name]!r}.")
    has_accelerator = torch.accelerator.is_available()
    defaults = {
        "output_dir": str(state_folder),
        "eval_strategy": "epoch",
        "save_strategy": "epoch",
        "logging_strategy": "epoch",
        "save_total_limit": 1,
        "load_best_model_at_end": True,
        "metric_for_best_model": "f1",
        "max_grad_norm": 0.0,
        # bf16 and torchrun need to be told that the CPU is meant.
        "use_cpu": not has_accelerator,
        "disable_tqdm": False,
        "report_to": "none",
        "hub_private_repo": True,
        "hub_model_id": recipe.name,
    }
    unscored = {"eval_strategy": "no", "load_best_model_at_end": False, "metric_for_best_model": None}
    return TrainingArguments(**defaults | recipe.trainer | ({} if recipe.dev else unscored))


class SegmentationTrainer(Trainer):
    """Trains on `Examples`, and evaluates by calling `score_dev()`, which returns at least "f1"."""

    control: Any

    def __init__(
        self,
        model: torch.nn.Module,
        args: TrainingArguments,
        examples: Examples,
        batches: Batches,
        score_dev: Callable[[], dict[str, float]],
        **kwargs: Any,
    ) -> None:
        self.examples, self.batches, self.score_dev = examples, batches, score_dev
        self.has_sparse_gradients = any(getattr(module, "sparse", False) for module in model.modules())
        if self.has_sparse_gradients:
            betas = (args.adam_beta1, args.adam_beta2)
            settings = {"lr": args.learning_rate, "betas": betas, "eps": args.adam_epsilon}
            kwargs["optimizer_cls_and_kwargs"] = (LazyAdamW, settings)
        super().__init__(model, args, train_dataset=examples, eval_dataset=examples, **kwargs)
        self._clock = time.process_time()

    def get_train_dataloader(self) -> DataLoader:
        loader = DataLoader(self.examples, batch_sampler=self.batches, collate_fn=self.examples.collate)
        # `Batches` already gives whole rounds, and its batches differ in size.
        self.accelerator.even_batches = False
        return self.accelerator.prepare(loader)

    def _get_grad_norm(self, model: torch.nn.Module, grad_norm: Any = None) -> Any:
        return grad_norm  # The stock method measures it even when nothing is clipped, and fails if sparse.

    def _clip_grad_norm(self, model: torch.nn.Module) -> Any:
        dense = [weight for weight in model.parameters() if weight.grad is not None and not weight.grad.is_sparse]
        return self.accelerator.clip_grad_norm_(dense, self.args.max_grad_norm)

    def floating_point_ops(self, inputs: Any) -> int:
        return 0  # The stock estimate is for transformers, and walks every parameter at every step.

    def evaluate(self, *args: Any, metric_key_prefix: str = "eval", **kwargs: Any) -> dict[str, float]:
        # Logged here so that the time of a run survives an interruption.
        seconds = time.process_time() - self._clock
        self.model.eval()
        scores = self.score_dev()
        metrics = {f"{metric_key_prefix}_{name}": score for name, score in scores.items()}
        self.log(metrics | {"cpu_seconds": round(seconds, 1)})
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        self._clock = time.process_time()
        # Of equal scores the later wins, as it has learnt more of what a small dev set cannot show.
        return metrics | {f"{metric_key_prefix}_f1": scores["f1"] + _TIE_BREAK * self.state.global_step}

    def save_model(self, output_dir: str | None = None, *args: Any, **kwargs: Any) -> None:
        super().save_model(output_dir, *args, **kwargs)
        if self.args.should_save:
            follow_umask(Path(output_dir or self.args.output_dir))

    def init_hf_repo(self, *args: Any, **kwargs: Any) -> None:
        """Also make the branch, without which each epoch's push would fail unseen."""
        super().init_hf_repo(*args, **kwargs)
        branch = self.args.hub_revision
        if self.is_world_process_zero() and branch and not branch.startswith("refs/pr/"):
            create_branch(self.hub_model_id, branch=branch, token=self.args.hub_token, exist_ok=True)

    def train_from(self, checkpoint: Path | None) -> None:
        self.train(resume_from_checkpoint=checkpoint and str(checkpoint))
        self.state.log_history.append({"cpu_seconds": time.process_time() - self._clock})
