# docs/distillation.md gives the commands that make the earlier stages.
extends: tagger-gsd-gold
summary: A joint Chinese word segmenter and POS tagger with the tags of UD Chinese GSD, trained on open data alone.
notes:
  - Open track. It uses a lexicon, and Wikipedia text and statutes labelled by a BERT teacher that learnt from GSD alone.
  - The training split is in its 2016 annotation. Tags are XPOS.
license: cc-by-sa-4.0
train: [{id: gsd-train, repeat: 3}, model-labelled-gsd]
test: [gsdsimp-test, gsd-test]
held_out: [gsd-dev]
vocabulary: {min_bigram_count: 2}
trainer: {num_train_epochs: 4}
