# docs/distillation.md gives the commands that make the model-labelled text.
extends: dcn-gold
summary: A narrow MT-DCN with lexicon features, the default Chinese word segmenter of hf_cws.
notes:
  - Open track. It uses a lexicon, several corpora, and text labelled by a BERT teacher.
  - People's Daily of January 1998 stands in for the SIGHAN PKU training set, and only 16% of MSR's was available.
model: {unigram_size: 96, bigram_size: 4, exit_margin: 2.5, bigram_dropout: 0.3, position_dropout: 0.04}
train:
  - pd-train
  - pd-february
  - lcmc-train
  - model-labelled
  - msr-part-train
  - {id: gsd-train, repeat: 2}
  - {id: pd-train, standard: pku-whole-names, join_names: true}
  - {id: model-labelled, standard: pku-whole-names, join_names: true}
dev: [pd-dev, zhuxian-pku, zhuxian-whole-names, lcmc-dev, msr-part-dev, gsdsimp-dev]
test: [pku-test, pd-test, lcmc-test, msr-test, gsdsimp-test, gsd-test, cityu-test, as-test]
held_out: [gsd-dev]
vectors: {characters: "encoder:google-bert/bert-base-chinese"}
trainer: {num_train_epochs: 3}
