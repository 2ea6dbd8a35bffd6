summary: A BERT teacher, and the first stage of the one that labels text for the bundled models.
model: {type: teacher, encoder: google-bert/bert-base-chinese, frozen_layers: 6}
train:
  - pd-train
  - {id: pd-february, max_characters: 400000}
  - {id: lcmc-train, max_characters: 800000}
dev:
  - {id: pd-dev, max_characters: 8000}
  - {id: zhuxian-pku, max_characters: 12000}
held_out: [pd-dev, pd-test, pku-test, msr-test, msr-part-dev, lcmc-dev, lcmc-test, zhuxian-pku, gsdsimp-dev, gsdsimp-test, gsd-dev, gsd-test]
data: {max_length: 64}
trainer:
  num_train_epochs: 1
  per_device_train_batch_size: 16
  learning_rate: 1.2e-4
  lr_scheduler_type: linear
  warmup_steps: 0.05
  max_grad_norm: 1.0
  eval_strategy: steps
  save_strategy: steps
  eval_steps: 0.5
  save_steps: 0.5
