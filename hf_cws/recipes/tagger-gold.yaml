summary: A joint tagger trained on tagged gold text alone. It tags February's text for dcn-small and tagger-small.
model:
  type: joint
  unigram_size: 64
  topics: 0
  bigram_size: 16
  bigram_output_size: 32
  lexicon_size: 48
  hidden_size: 128
  num_hidden_layers: 3
  batch_norm: true
  attention_window: 0
  dropout: 0.0
  bigram_dropout: 0.15
  lexicon_dropout: 0.05
  crf: true
  language_model_weight: 0.0
  frequency_weight: 0.0
train: [pd-train]
dev: [pd-dev]
held_out: [pd-test, pku-test, lcmc-test, msr-test, zhuxian-pku, lcmc-dev]
vocabulary: {lexicon: jieba, min_character_count: 2, min_bigram_count: 2, max_bigrams: 200000}
data: {max_length: 100, space_rate: 0.1}
trainer:
  num_train_epochs: 4
  per_device_train_batch_size: 24
  learning_rate: 0.008
  lr_scheduler_type: linear
  warmup_steps: 0.02
half_precision: true
