"""Time the tokenizer beside its bare backend, and the stock pipeline beside itself with a model that costs nothing."""

from collections.abc import Iterator
from typing import Any

from racing import Row, race

from hf_cws import checkpoint_path


def through_transformers(sentences: list[str]) -> Iterator[Row]:
    import torch
    from transformers import pipeline

    torch.set_num_threads(1)
    real, free = (pipeline("token-classification", checkpoint_path(), aggregation_strategy="simple") for _ in range(2))
    batch, some = sentences[::4], sentences[::60]
    jobs = (lambda: real.tokenizer(batch)), (lambda: real.tokenizer.backend_tokenizer.encode_batch(batch))
    yield race("CharBigramTokenizer, a batch", batch, jobs[0], "its bare backend", jobs[1])
    # The free model replays the real one's answers, so that the pipeline has as many words to build.
    for size in (1, 32):
        answers: list[Any] = []
        hook = real.model.register_forward_hook(lambda _, inputs, output, kept=answers: kept.append(output))
        real(some, batch_size=size)
        hook.remove()

        def replay(size: int = size, answers: list[Any] = answers) -> None:
            remaining = iter(answers)
            free.model.forward = lambda **_: next(remaining)
            free(some, batch_size=size)

        def run(size: int = size) -> None:
            real(some, batch_size=size)

        yield race(f"pipeline, batches of {size}", some, run, "the same with a free model", replay, 5)
