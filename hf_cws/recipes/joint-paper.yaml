summary: The joint segmentation and POS tagger with every part of its paper, and no lexicon.
model: {type: joint, bigram_dropout: 0.3}
train: [pd-train]
dev: [pd-dev]
test: [pd-test]
unlabelled: [wikipedia, {id: news-tv, max_characters: 3100000}, {id: news-web, max_characters: 3100000}]
vectors: {characters: word2vec, bigrams: word2vec, epochs: 3}
vocabulary: {min_bigram_count: 3, max_bigrams: 200000}
data: {max_length: 100, unlabelled_share: 0.1}
trainer:
  num_train_epochs: 30
  per_device_train_batch_size: 32
  learning_rate: 0.004
  lr_scheduler_type: linear
  warmup_steps: 0.02
  max_grad_norm: 1.0
