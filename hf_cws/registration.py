"""Makes the Auto classes know our models. Importing this module imports torch."""

from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer

from .models.configuration import DCNConfig, JointTaggerConfig
from .models.modeling_dcn import DCNForTokenClassification
from .models.modeling_joint import JointTaggerForTokenClassification
from .models.tokenization import CharBigramTokenizer

for _config, _model in (
    (DCNConfig, DCNForTokenClassification),
    (JointTaggerConfig, JointTaggerForTokenClassification),
):
    AutoConfig.register(_config.model_type, _config, exist_ok=True)
    AutoModelForTokenClassification.register(_config, _model, exist_ok=True)
    AutoTokenizer.register(_config, CharBigramTokenizer, exist_ok=True)
