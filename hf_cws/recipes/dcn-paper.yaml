summary: DCN at its paper's size, on the SIGHAN PKU corpus.
model: {type: dcn}
train: [{path: "sighan:pku", scheme: interleaved, parts: [train, test]}]
dev: [{path: "sighan:pku", scheme: interleaved, parts: [dev]}]
test: [{path: "sighan:pku", split: test}]
# The paper pretrains on Chinese Wikipedia: add it with --unlabelled. The training text is always used.
# Its vectors are word2vec's, which score lower here: see docs/papers.md.
vectors: {bigrams: contexts, equal_lengths: true, mixout: 0.5}
vocabulary: {max_bigrams: 600000}
trainer:
  num_train_epochs: 50
  per_device_train_batch_size: 16
  learning_rate: 0.001
  lr_scheduler_type: constant
  weight_decay: 0.0
  max_grad_norm: 0.0
