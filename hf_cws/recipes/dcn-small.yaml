# docs/distillation.md gives the commands that make the model-labelled text.
extends: dcn-gold
summary: A narrow MT-DCN with lexicon features, the default Chinese word segmenter of hf_cws.
notes:
  - Open track. It uses a lexicon, several corpora, and text labelled by a BERT teacher.
  - People's Daily of January 1998 stands in for the SIGHAN PKU training set, and only 16% of MSR's was available.
model: {bigram_size: 4, exit_margin: 2.5, bigram_dropout: 0.3, position_dropout: 0.04}
train: [pd-train, pd-february, lcmc-train, {id: model-labelled, repeat: 2}, msr-part-train, {id: gsd-train, repeat: 2}]
test: [pku-test, pd-test, lcmc-test, msr-test, gsdsimp-test, gsd-test, cityu-test, as-test]
held_out: [gsd-dev]
trainer: {num_train_epochs: 3}
