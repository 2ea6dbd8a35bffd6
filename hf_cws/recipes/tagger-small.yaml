# docs/distillation.md gives the commands that make the model-labelled text and tagger-gold.
extends: tagger-gold
summary: A joint Chinese word segmenter and POS tagger with the PKU tags.
notes:
  - Open track. It uses a lexicon, word lists, a further corpus with model-labelled tags, and text labelled by a BERT teacher.
  - People's Daily of January 1998 stands in for the SIGHAN PKU training set.
model:
  hidden_size: 64
  num_hidden_layers: 4
  unigram_size: 96  # The engine folds these vectors into tables, so their size costs no time.
  bigram_dropout: 0.2
  lexicon_dropout: 0.02
  letter_tag: nx
  symbol_tag: w
# The gold text recurs within a pass, or the far larger model-labelled text would drown its tags.
train:
  - {id: model-labelled, standard: pku-whole-names, join_names: true, swaps: 36000}
  - {id: pd-train, standard: pku-whole-names, join_names: true, repeat: 2}
  - {id: pd-train, repeat: 6}
  - {id: pd-february, tag_with: ./runs/tagger-gold, repeat: 2}
dev: [pd-dev, zhuxian-whole-names]
test: [pd-test, pku-test, lcmc-test, cityu-test, medical-test, hk-test]
held_out: [msr-test, lcmc-dev, gsdsimp-test, gsd-test, as-test, medical-dev]
word_lists:
  - cc-cedict
  - {id: thuocl, categories: [IT, medical, caijing, law, food, car, animal, chengyu, lishimingren]}
  - mcbopomofo
swap_terms:
  - {id: cc-cedict, categories: ["common,both", "common,simplified"]}
  - {id: thuocl, categories: [IT, medical, caijing, food, car, animal]}
vocabulary: {min_character_count: 4, max_bigrams: 170000}
vectors: {characters: "encoder:google-bert/bert-base-chinese"}
trainer:
  num_train_epochs: 2
  weight_decay: 0.1
  per_device_train_batch_size: 48
  eval_strategy: steps
  save_strategy: steps
  eval_steps: 0.25
  save_steps: 0.25
