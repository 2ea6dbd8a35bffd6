# docs/distillation.md gives the commands that make the two earlier stages.
extends: tagger-gold
summary: A joint Chinese word segmenter and POS tagger with the PKU tags.
notes:
  - Open track. It uses a lexicon, further corpora with model-labelled tags, and text labelled by a BERT teacher.
  - People's Daily of January 1998 stands in for the SIGHAN PKU training set.
train:
  - {id: pd-train, repeat: 2}
  - {id: pd-february, tag_with: ./runs/tagger-gold}
  - {id: lcmc-train, tag_with: ./runs/tagger-gold, max_characters: 700000}
  - {id: model-labelled, rows: [[0, 48000]], tag_with: ./runs/tagger-gold}
dev: [pd-dev, zhuxian-pku]
test: [pd-test, pku-test, lcmc-test]
held_out: [msr-test, lcmc-dev, gsdsimp-test, gsd-test]
vocabulary: {min_character_count: 3, min_bigram_count: 4}
trainer: {num_train_epochs: 3, per_device_train_batch_size: 48}
