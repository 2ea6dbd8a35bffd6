summary: A narrow MT-DCN trained on gold text alone, which can pick the text that a teacher labels.
model:
  type: dcn
  unigram_size: 32
  bigram_size: 8
  bigram_output_size: 16
  lexicon_size: 16
  hidden_size: 32
  num_hidden_layers: 3
  exit_margin: 4.0
  dropout: 0.0
  position_dropout: 0.02
  bigram_dropout: 0.2
  lexicon_dropout: 0.15
train: [pd-train, pd-february, msr-part-train, {id: gsd-train, repeat: 2}]
dev: [pd-dev, zhuxian-pku, lcmc-dev, msr-part-dev, gsdsimp-dev]
held_out: [pku-test, pd-test, lcmc-test, msr-test, gsdsimp-test, gsd-test, cityu-test, as-test, gsd-dev]
vocabulary: {lexicon: jieba, min_character_count: 3, min_bigram_count: 3, max_bigrams: 300000}
data: {max_length: 120, space_rate: 0.1}
trainer:
  num_train_epochs: 2
  per_device_train_batch_size: 96
  learning_rate: 0.012
  lr_scheduler_type: linear
  warmup_steps: 0.02
half_precision: true
