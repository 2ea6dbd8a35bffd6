# docs/open-model.md gives the commands that make the earlier stages.
summary: A narrow MT-DCN with a POS head, trained on open data alone. It gives everyday words with whole names.
notes:
  - Open track. It uses a lexicon, and text labelled by a BERT teacher that learnt from UD Chinese GSD alone.
  - Its everyday standard is derived from GSD by rules. Other corpora served only as dev and test sets.
  - Tags are GSD's XPOS.
license: cc-by-sa-4.0
model:
  type: dcn
  unigram_size: 96
  bigram_size: 4
  bigram_output_size: 16
  lexicon_size: 48
  hidden_size: 32
  num_hidden_layers: 3
  exit_margin: 2.5
  crossing_weight: 16.0
  dropout: 0.0
  position_dropout: 0.04
  bigram_dropout: 0.25
  lexicon_dropout: 0.08
  word_vocab_size: 20000
  word_exit_margin: 4.0
  letter_tag: FW
train:
  - {id: gsd-train, standard: everyday, everyday_with: cc-cedict, repeat: 2}
  - {id: model-labelled-open, standard: everyday, everyday_with: cc-cedict, repeat: 2}
  - &tagged {id: fiction-early, segment_with: runs/tagger-open, standard: everyday, everyday_with: cc-cedict}
  - {<<: *tagged, id: wikipedia}
  - {<<: *tagged, id: cooking}
  - {<<: *tagged, id: science, max_characters: 1200000}
  - {<<: *tagged, id: taiwan, max_characters: 1300000}
  - {<<: *tagged, id: law, max_characters: 400000}
  - {id: gsd-train, repeat: 2}
  - model-labelled-open
  - &cantonese {id: hkcancor, standard: cantonese, keep_tags: false, scheme: interleaved, parts: [train, test], repeat: 3}
  # HKCanCor is all conversation. These essays add written words, in the standard of UD's Hong Kong treebanks.
  - {id: cfl, standard: cantonese, keep_tags: false, repeat: 3}
dev:
  - {id: pd-dev, join_names: true}
  - lcmc-dev
  - zhuxian-pku
  - gsdsimp-dev
  - {<<: *cantonese, parts: [dev], repeat: 1}
test:
  - pku-test
  - lcmc-test
  - medical-test
  - gsdsimp-test
  - gsd-test
  - {id: cantonese-hk-test, standard: cantonese, keep_tags: false}
held_out: [gsd-dev]
word_lists:
  - cc-cedict
  - {id: thuocl, categories: [IT, medical, caijing, law, food, car, animal, chengyu, lishimingren]}
  - rime-cantonese
vocabulary: {lexicon: jieba, min_character_count: 2, min_bigram_count: 3, max_bigrams: 160000}
vectors: {characters: "encoder:google-bert/bert-base-chinese"}
data: {max_length: 120, space_rate: 0.1}
trainer:
  num_train_epochs: 3
  per_device_train_batch_size: 96
  learning_rate: 0.012
  lr_scheduler_type: linear
  warmup_steps: 0.02
half_precision: true
