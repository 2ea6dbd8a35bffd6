import os
from contextlib import suppress

os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_PROGRESS_BARS="1", TOKENIZERS_PARALLELISM="false")

import pytest
from hypothesis import HealthCheck, settings

import hf_cws

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_caches(tmp_path_factory):
    """Set HF_CWS_TEST_CACHE to a folder to keep compiled kernels from one run to the next."""
    folder = tmp_path_factory.mktemp("cache")
    os.environ["HF_CWS_CACHE"] = os.environ.get("HF_CWS_TEST_CACHE", str(folder))
    with suppress(ImportError):
        import datasets

        datasets.config.HF_DATASETS_CACHE = folder
        datasets.config.DOWNLOADED_DATASETS_PATH = folder / "downloads"


@pytest.fixture(scope="session")
def segmenter():
    return hf_cws.Segmenter.from_pretrained()


@pytest.fixture(scope="session")
def tagger():
    return hf_cws.Segmenter.from_pretrained("tagger-small")


@pytest.fixture(scope="session", params=["dcn-small", "tagger-small"])
def name(request):
    return request.param


@pytest.fixture(scope="session")
def bundled(name, segmenter, tagger):
    return segmenter if name == "dcn-small" else tagger


@pytest.fixture(scope="session")
def pipe(name):
    from transformers import pipeline

    return pipeline("token-classification", model=hf_cws.checkpoint_path(name), aggregation_strategy="simple")
