# docs/distillation.md gives the commands that make the model-labelled text and tagger-gold.
extends: dcn-gold
summary: A narrow MT-DCN with lexicon features and a POS head, the default Chinese word segmenter and tagger of hf_cws.
notes:
  - Open track. It uses a lexicon, word lists, several corpora, and text labelled by a BERT teacher.
  - People's Daily of January 1998 stands in for the SIGHAN PKU training set, and only 16% of MSR's was available.
model:
  unigram_size: 96
  bigram_size: 4
  lexicon_size: 48
  exit_margin: 2.5
  crossing_weight: 8.0
  position_dropout: 0.04
  bigram_dropout: 0.25
  lexicon_dropout: 0.08
  word_vocab_size: 50000
  word_exit_margin: 4.0
  letter_tag: nx
  symbol_tag: w
train:
  # The default head learns from model-labelled text alone, which is closer to other domains than 1998's news is.
  # Only a part keeps its tags, or they would outweigh the gold ones.
  - {id: model-labelled, rows: [[0, 44000]], standard: pku-whole-names, join_names: true, swaps: 10000}
  - {id: model-labelled, rows: [[44000, 172000]], standard: pku-whole-names, join_names: true, swaps: 45000, keep_tags: false}
  - {id: pd-train, repeat: 3}
  - {id: pd-february, tag_with: ./runs/tagger-gold}
  - {id: model-labelled, rows: [[0, 56000]], keep_tags: false}
  - msr-part-train
  - {id: gsd-train, repeat: 3, keep_tags: false}
  - {id: lcmc-train, standard: lcmc}
dev: [pd-dev, zhuxian-whole-names, lcmc-dev, msr-part-dev, {id: gsdsimp-dev, keep_tags: false}]
test:
  - pku-test
  - pd-test
  - lcmc-test
  - msr-test
  - {id: gsdsimp-test, keep_tags: false}
  - {id: gsd-test, keep_tags: false}
  - cityu-test
  - as-test
  - medical-test
  - hk-test
held_out: [gsd-dev, medical-dev]
word_lists:
  - cc-cedict
  - {id: thuocl, categories: [IT, medical, caijing, law, food, car, animal, chengyu, lishimingren]}
  - mcbopomofo
swap_terms:
  - {id: cc-cedict, categories: ["common,both", "common,simplified"]}
  - {id: thuocl, categories: [IT, medical, caijing, food, car, animal]}
vocabulary: {max_bigrams: 280000}
vectors: {characters: "encoder:google-bert/bert-base-chinese"}
cut_bias: {pku: 0.65}
trainer: {num_train_epochs: 3}
