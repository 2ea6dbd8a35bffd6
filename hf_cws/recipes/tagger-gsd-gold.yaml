extends: tagger-gold
summary: The first stage of tagger-gsd, trained on UD Chinese GSD alone. It picks the text that the teacher labels.
model: {unigram_size: 96, bigram_dropout: 0.3, dropout: 0.1}
train: [gsd-train]
dev: [gsdsimp-dev]
held_out: [gsd-dev, gsd-test, gsdsimp-test]
vectors: {characters: "encoder:google-bert/bert-base-chinese"}
trainer: {num_train_epochs: 6}
