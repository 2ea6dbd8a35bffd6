"""Adam that accepts sparse gradients."""

from typing import Any

import torch


class LazyAdamW(torch.optim.AdamW):
    """AdamW that updates only the embedding rows in the batch, without weight decay on those tables.

    On a CPU, a dense update of the bigram table would cost more than the rest of a training step.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, fused=True, **kwargs)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for table in group["params"]:
                if table.grad is not None and table.grad.is_sparse:
                    self._update_rows(table, group)
                    table.grad = None
        return super().step(closure)

    def _update_rows(self, table: torch.Tensor, group: dict[str, Any]) -> None:
        state = self.state[table]
        if not state:
            state.update(step=torch.zeros(()), exp_avg=torch.zeros_like(table), exp_avg_sq=torch.zeros_like(table))
        state["step"] += 1
        assert table.grad is not None
        rows, slots = table.grad._indices()[0].unique(return_inverse=True)
        gradient = table.new_zeros(len(rows), table.shape[1]).index_add_(0, slots, table.grad._values())
        beta1, beta2 = group["betas"]
        mean = state["exp_avg"].index_select(0, rows).lerp_(gradient, 1 - beta1)
        square = state["exp_avg_sq"].index_select(0, rows).lerp_(gradient.square_(), 1 - beta2)
        state["exp_avg"].index_copy_(0, rows, mean)
        state["exp_avg_sq"].index_copy_(0, rows, square)
        step = state["step"].item()
        step_size = group["lr"] * (1 - beta2**step) ** 0.5 / (1 - beta1**step)
        table.index_add_(0, rows, mean.div_(square.sqrt_().add_(group["eps"])), alpha=-step_size)
