# docs/open-model.md gives the commands that make the model-labelled text.
summary: tagger-gsd, continued on the text on which it was least sure. It labels the bulk of dcn-open's text.
license: cc-by-sa-4.0
init_from: tagger-gsd
train: [gsd-train, model-labelled-open]
dev: [gsdsimp-dev]
held_out: [pd-dev, pku-test, lcmc-dev, lcmc-test, zhuxian-pku, gsd-dev, gsd-test, gsdsimp-test]
vocabulary: {min_character_count: 2, min_bigram_count: 3, max_bigrams: 300000}
data: {max_length: 100, space_rate: 0.1}
trainer:
  num_train_epochs: 2
  per_device_train_batch_size: 48
  learning_rate: 0.004
  lr_scheduler_type: linear
  warmup_steps: 0.05
  load_best_model_at_end: false  # The dev set is Wikipedia, and the gain is elsewhere.
