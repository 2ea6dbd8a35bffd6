extends: teacher
summary: A BERT teacher for tagger-gsd and dcn-open, which learns from UD Chinese GSD alone.
model: {layers: 8, frozen_layers: 2}
train: [gsd-train]
dev: [gsdsimp-dev]
held_out: [gsd-dev, gsd-test, gsdsimp-test]
data: {max_length: 60, novelty: 0.0}
trainer: {num_train_epochs: 2, per_device_train_batch_size: 12, learning_rate: 1.5e-4}
