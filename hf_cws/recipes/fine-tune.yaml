# Continue from a checkpoint on a small corpus: hf-cws train fine-tune --train FILE --output FOLDER
init_from: dcn-small
vocabulary: {min_character_count: 2, min_bigram_count: 2, max_bigrams: 1000000}
data: {max_length: 120, min_sentences: 500, space_rate: 0.1}
trainer:
  num_train_epochs: 5
  per_device_train_batch_size: 16
  learning_rate: 0.003
  lr_scheduler_type: linear
  warmup_steps: 0.05
