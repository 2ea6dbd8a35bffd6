"""The torch models on a GPU, against the same models on the CPU. Skipped where there is none."""

import copy

import pytest
import torch
from helpers import plain_texts, random_model, tiny_tokenizer
from transformers import AutoTokenizer, pipeline

import hf_cws

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")

TEXTS = ["我们在研究生命的起源。", "他说：“请写信到 help@example.org。”", "臺灣的經濟成長了3.5%", "好"]


@pytest.mark.parametrize("batch_size", [1, 3])
@pytest.mark.parametrize("user_words", [None, {"生命的起源": "nz", "经济": None}])
def test_the_pipeline_gives_the_same_words_and_tags(name, batch_size, user_words):
    def words_on(device):
        path = hf_cws.checkpoint_path(name)
        pipe = pipeline(
            "token-classification",
            model=path,
            tokenizer=AutoTokenizer.from_pretrained(path, user_words=user_words),
            aggregation_strategy="simple",
            model_kwargs={"with_tags": True} if name == "dcn-small" else {},
            device=device,
        )
        assert pipe.model.device.type == device
        return [[(word["word"], word["entity_group"]) for word in row] for row in pipe(TEXTS, batch_size=batch_size)]

    assert words_on("cuda") == words_on("cpu")


@pytest.mark.parametrize("kind", ["dcn", "joint"])
def test_the_loss_and_its_gradients_are_the_same(kind):
    tokenizer = tiny_tokenizer()
    model = random_model(kind, tokenizer, lexicon_size=4).double().eval()
    batch = tokenizer(plain_texts(4), padding=True, return_tensors="pt")
    labels = model(**batch).logits.argmax(-1).masked_fill(batch["attention_mask"] == 0, -100)

    def results_on(device):
        own = copy.deepcopy(model).to(device)
        loss = own(**batch.to(device), labels=labels.to(device)).loss
        loss.backward()
        return [loss.cpu(), *(weight.grad.cpu() for weight in own.parameters() if weight.grad is not None)]

    torch.testing.assert_close(results_on("cuda"), results_on("cpu"), rtol=1e-4, atol=1e-6)
